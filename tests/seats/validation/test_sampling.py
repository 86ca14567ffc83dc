"""The Monte Carlo method's own error, and the draws that a decision needs."""

import numpy as np
import pytest
from experiments import EXACT, run

from council.seats.validation.experiment import Experiment
from council.seats.validation.sampling import spread


def square(folder, limit, **changes):
    """The sag is the square of a standard normal input, in mm: its mean is 1, and its u is √2."""
    (folder / "square.csv").write_text("case,sag\none,1.0\n")
    tether = {"stiffness": 100, "damping": 4}
    node = {"mass": 1, "force": ["0.1 * a**2", 0, 0], "tether": tether}
    experiment = Experiment(
        table="square.csv",
        scene={"duration": 4, "dt": 2**-5, "nodes": [node]},
        inputs={"a": {"value": 0, "uncertainty": 1}},
        measurands={"sag": {"kind": "deflection", "unit": "mm", "uncertainty": 0.01}},
        cases={"one": {"role": "validation"}},
        requirement={"absolute": limit},
        **changes,
    )
    return run(EXACT, square=experiment.within(folder)).experiments[0]


def test_the_square_of_an_input_is_drawn_until_it_is_decided(tmp_path):
    [sag] = square(tmp_path, 4).comparisons
    drawn = sag.sampling
    assert (sag.conformity.decision, drawn.stable) == ("conform", True)
    assert abs(sag.u_input - 2**0.5) < 2 * drawn.u_input_error < 0.08
    assert abs(drawn.mean - 1) < 2 * drawn.mean_error < 0.02
    [loose] = square(tmp_path, 40).comparisons
    assert loose.sampling.draws < drawn.draws


def test_a_decision_that_the_draws_cannot_settle_is_undecided(tmp_path):
    found = square(tmp_path, 1 + 2 * 2**0.5 + 0.03, draws=32)
    [sag] = found.comparisons
    assert (sag.conformity.decision, sag.sampling.draws) == ("undecided", 32 * 64)
    assert any("before it was stable" in note for note in found.notes)


def test_the_sampling_errors_are_those_of_independent_draws():
    rng = np.random.default_rng(0)
    found = np.array([spread(rng.normal(5, 2, (512, 1))) for _ in range(200)])
    assert found.mean(axis=0) == pytest.approx([2, 2 / 1024**0.5, 2 / 512**0.5], rel=0.08)
