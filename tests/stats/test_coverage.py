"""Intervals cover, and flags fire, as often as they claim: a few of the benchmark's cases."""

import runpy
from pathlib import Path

import numpy as np
import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "benchmarks" / "interval_coverage.py"
SIMULATIONS = runpy.run_path(str(SCRIPT))["SIMULATIONS"]


def simulated(statistic, studies, *setting):
    simulate, _ = SIMULATIONS[statistic]
    return simulate(np.random.default_rng(0), studies, *setting)


@pytest.mark.parametrize(
    ("statistic", "studies", "setting"),
    [
        ("condorcet", 400, (80, 4, 5, 0.25, 0.3)),
        ("condorcet", 400, (45, 1, 9, 0.12, 0.45)),
        ("rate", 500, (10, 0.5, False)),
        ("knight-leveson", 600, (30, 1, 7, 0.05)),
        ("knight-leveson", 600, (400, 4, 7, 0.2)),
        ("n_eff", 400, (30, 1, 5, 0.3)),
        ("bland-altman", 400, (20, 4, 0.7, 0)),
        ("bland-altman", 300, (20, 4, 5, 0.3)),
        ("bland-altman", 500, (5, 1, 0, 0)),
        ("mandel", 3000, ((2, 2, 2, 10, 10, 10), 1)),
        ("youden", 2000, (3,)),
        ("youden", 2000, (4,)),
    ],
)
def test_a_share_is_within_three_standard_errors_of_its_claim(statistic, studies, setting):
    for share in simulated(statistic, studies, *setting):
        if share.figure == "left out" and setting == (3,):
            assert share.found == 0  # three labs are too few to lose one
            continue
        error = np.sqrt(share.claim * (1 - share.claim) / studies)
        assert share.found == pytest.approx(share.claim, abs=3 * error), share.figure


@pytest.mark.parametrize(
    ("statistic", "setting"),
    [
        ("condorcet", (30, 1, 5, 0.05, 0.3)),
        ("rate", (30, 0.95, False)),
        ("rate", (10, 0.8, True)),
        ("band", (3, 1.3, 0.02, False)),
        ("band", (4, 2.0, 0.02, False)),
    ],
)
def test_a_cautious_interval_covers_at_least_as_claimed(statistic, setting):
    assert all(share.found >= 0.94 for share in simulated(statistic, 500, *setting))
