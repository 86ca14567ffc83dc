from dataclasses import replace

import numpy as np
import pytest
import zoo

from council.contract.particles.trajectory import Trajectory
from council.domains.particles.seats import differential
from council.domains.particles.seats.manufactured.order import observed_order
from council.seats.shared.refinement import Ladder, Refined
from council.seats.shared.richardson import extrapolate
from council.seats.shared.scales import SceneScales
from council.transports.load import reference


def study(order, error, rounding=1e-15):
    ladder = Ladder.of(SceneScales(zoo.card(order), "standard"))
    phase = 10 * np.array(ladder.dts)
    return Refined(ladder, error(phase)[:, None], rounding + 0 * phase, "m", signal=1.0)


@pytest.mark.parametrize(
    ("order", "error", "rounding", "outcome"),
    [
        (2, lambda h: h**2 + h**3, 1e-15, "pass"),
        (2, lambda h: np.where(h > 0.1, np.nan, h**2), 1e-15, "pass"),  # unstable when coarse
        (4, lambda h: h**4 + 1e-8, 1e-7, "pass"),  # a plateau that the format explains
        (4, lambda h: h**4 + 1e-8, 1e-15, "fail"),  # the same plateau, unexplained
        (4, lambda h: h**3.5, 1e-15, "fail"),
        (1, lambda h: 1e-6 / h, 1e-15, "fail"),  # the sign of the order is kept
        (1, lambda h: 0.01 + 0 * h, 0.1, "inconclusive"),  # nothing above a coarse rounding bound
        (1, lambda h: np.nan * h, 1e-15, "inconclusive"),
    ],
)
def test_the_window_tells_rounding_from_model_error(order, error, rounding, outcome):
    assert observed_order(study(order, error, rounding), "positions").outcome == outcome


def test_extrapolation_finds_a_limit_far_under_the_finest_error():
    small = study(1, lambda h: 1e-7 + np.expm1(h))
    limit = extrapolate(small.errors, small.rounding, 1)
    assert abs(limit.value[0] - 1e-7) <= limit.uncertainty < 1e-10
    assert small.limit_is_zero("{}").outcome == "fail"


def test_a_drift_whose_leading_terms_cancel_at_one_step_still_vanishes():
    assert study(2, lambda h: h**2 * (1 - h / 0.0026)).vanishes("{}").outcome != "fail"


def test_a_ragged_drift_may_be_small_by_luck_at_the_first_step():
    lucky = study(2, lambda h: np.where(h == h[0], 1e-9, h**2))
    assert replace(lucky, smooth=False).vanishes("{}").outcome == "pass"


@pytest.mark.parametrize(
    ("error", "hinted"),
    [
        (lambda h: np.minimum(h, 0.04) / 10, True),
        (lambda h: 0.5 + 0 * h, False),  # more than any inner step explains
        (lambda h: 1e-4 + h**6, False),  # flat only since it has converged
    ],
)
def test_levels_that_may_share_an_inner_step_fail_with_a_hint(error, hinted):
    check = study(1, error).limit_is_zero("{}")
    assert (check.outcome, "`substep`" in check.message) == ("fail", hinted)


def test_a_coarse_format_that_freezes_at_fine_steps_is_judged_at_the_coarse_ones():
    frozen = study(1, lambda h: np.where(h > 0.05, 0.01, 0.3))
    rounding = np.where(10 * np.array(frozen.ladder.dts) > 0.05, 1e-3, 1.0)
    assert replace(frozen, floor=rounding).limit_is_zero("{}").outcome == "fail"


def test_an_error_in_velocities_alone_fails():
    trial = next(t for t in differential.SEAT.plan(zoo.card(1), "short") if t.id == "scipy")
    theirs = [reference(run) for run in trial.runs if run.engine]
    ours = Trajectory(theirs[-1].positions, theirs[-1].velocities + 1e-4)
    check = trial.judge([*theirs, *[ours] * (len(trial.runs) - len(theirs))])
    assert check.outcome == "fail"
