"""No false passes: each kind of fault is flagged by the check that is there for it."""

import pytest
import zoo

LIMIT, BOOST, REST = (
    "manufactured.limit",
    "metamorphic.galilean-boost",
    "conservation.comes-to-rest",
)
WRONG_TERM = [LIMIT, "differential.scipy", "differential.mujoco"]
CAUGHT_BY = {
    "drag": [*WRONG_TERM, BOOST, "metamorphic.time-reversal", "conservation.linear-momentum"],
    "swapped": [*WRONG_TERM, REST],
    "no-damping": [*WRONG_TERM, REST],
    "wrong-frame": [*WRONG_TERM, "metamorphic.rotation", "conservation.angular-momentum"],
    "negative-rounding": [LIMIT, "metamorphic.reflection", "metamorphic.impulse-reflection", REST],
    "reused-stage": ["manufactured.order-of-positions", "conservation.energy"],
    "sleep": [REST],
    "late-anchor": [BOOST],
    "late-force": ["metamorphic.input-timing"],
    "speed-limit": [BOOST],
    "world-limit": ["metamorphic.translation"],
    "world-damping": [*WRONG_TERM, BOOST],
    "first-mass": [*WRONG_TERM, "metamorphic.index-permutation"],
    "lost-scatter": [*WRONG_TERM, "conservation.linear-momentum"],
    "few-springs": ["differential.scipy", "metamorphic.index-permutation"],
    "truncated-time": ["metamorphic.unit-rescale"],
    "damper-needs-spring": ["differential.scipy"],
    "force-clamp": ["metamorphic.amplitude-monotonicity"],
    "strain-clamp": ["metamorphic.amplitude-monotonicity"],
    "long-spring": ["metamorphic.amplitude-monotonicity"],
    "mass-floor": ["metamorphic.unit-rescale"],
    "stopped-clock": ["metamorphic.time-translation"],
    "narrow-indices": ["metamorphic.index-permutation"],
    "single-precision": ["metamorphic.translation", "metamorphic.amplitude-monotonicity"],
    "leaked-state": ["metamorphic.repeat"],
}


@pytest.mark.parametrize("fault", zoo.FAULTS)
def test_the_fault_is_flagged(checks, fault):
    wanted = CAUGHT_BY[fault]
    solver = zoo.solver(4 if fault == "reused-stage" else 1, fault)
    effort = "standard" if fault in ("stopped-clock", "narrow-indices") else "short"
    found = checks(solver, effort, {id.split(".")[0] for id in wanted})
    assert {id: found[id].outcome for id in wanted} == dict.fromkeys(wanted, "fail")


def test_a_reused_stage_reads_as_second_order(checks):
    found = checks(zoo.solver(4, "reused-stage"), seats=["manufactured"])
    assert found["manufactured.order-of-positions"].measured == pytest.approx(2, abs=0.1)


def test_a_late_anchor_is_reported_as_a_lag_of_one_step(checks):
    solver = zoo.solver(1, "late-anchor")
    boost = checks(solver, "standard", ["metamorphic"])[BOOST]
    one_step = boost.details["speed"] * solver.card.operating_point.dt
    assert (boost.unit, boost.measured) == ("m", pytest.approx(one_step, rel=0.1))


def test_sleep_is_flagged_without_tethers_too(checks):
    found = checks(zoo.solver(1, "sleep", features=["springs"]), seats=["metamorphic"])
    assert found["metamorphic.amplitude-monotonicity"].outcome == "fail"
