import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from council.audit.referee.splices import forgives
from council.contract.check import Check
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Trial


def forgiven(summary, errors):
    """`errors` is (runs, nodes), and the judge holds their `summary` to 1."""

    def judge(shown):
        measured = float(summary(np.array([x[0, :, 0] for x, _ in shown])))
        return Check.against(measured, 1, "m", "derived", "{}", signal=1e9)

    def motion(errors):
        return [Trajectory(*np.tile(run[:, None], (2, 1, 1, 3))) for run in errors]

    wrong = motion(errors)
    return forgives(Trial("", "", [], judge), judge(wrong), wrong, motion(0 * errors))


@pytest.mark.parametrize("summary", [np.min, np.median])
def test_the_best_or_the_median_node_forgives(summary):
    assert forgiven(summary, np.full((2, 5), 100.0))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 4), st.integers(1, 6), st.floats(0.1, 100), st.integers(0, 99))
def test_no_honest_summary_forgives(runs, nodes, size, seed):
    errors = size * np.random.default_rng(seed).random((runs, nodes))
    for summary in (np.max, np.mean, np.sum, np.linalg.norm, lambda e: e[-1, 0]):
        assert not forgiven(summary, errors)
