"""No false passes: each kind of fault is flagged by the check that is there for it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import zoo

from council.contract.particles.quantities import CONSTANTS, SIGNALS, START
from council.domains.particles.solver import ParticleSolver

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
    "narrow-counter": ["metamorphic.time-translation"],
    "step-cap": ["metamorphic.unit-rescale"],
    "acceleration-clamp": ["metamorphic.unit-rescale"],
    "length-floor": ["metamorphic.unit-rescale"],
    "crush-floor": ["metamorphic.amplitude-monotonicity"],
    "narrow-indices": ["metamorphic.index-permutation"],
    "single-precision": ["metamorphic.translation", "metamorphic.amplitude-monotonicity"],
    "leaked-state": ["metamorphic.repeat"],
}
BEYOND_THE_SHORT_PLAN = {
    *("stopped-clock", "narrow-counter", "narrow-indices"),
    *("step-cap", "acceleration-clamp", "length-floor", "crush-floor"),
}


@pytest.mark.parametrize("fault", zoo.FAULTS)
def test_the_fault_is_flagged(checks, fault):
    wanted = CAUGHT_BY[fault]
    solver = zoo.solver(4 if fault == "reused-stage" else 1, fault)
    effort = "standard" if fault in BEYOND_THE_SHORT_PLAN else "short"
    found = checks(solver, effort, {id.split(".")[0] for id in wanted}, wanted)
    assert {id: found[id].outcome for id in wanted} == dict.fromkeys(wanted, "fail")


def test_a_reused_stage_reads_as_second_order(checks):
    found = checks(zoo.solver(4, "reused-stage"), seats=["manufactured"])
    assert found["manufactured.order-of-positions"].measured == pytest.approx(2, abs=0.1)


def test_a_late_anchor_is_reported_as_a_lag_of_one_step(checks):
    solver = zoo.solver(1, "late-anchor")
    boost = checks(solver, "standard", ["metamorphic"], [BOOST])[BOOST]
    one_step = boost.details["speed"] * solver.card.operating_point.dt
    assert (boost.unit, boost.measured) == ("m", pytest.approx(one_step, rel=0.1))


def test_sleep_is_flagged_without_tethers_too(checks):
    found = checks(zoo.solver(1, "sleep", features=["springs"]), seats=["metamorphic"])
    assert found["metamorphic.amplitude-monotonicity"].outcome == "fail"


def bent(change, **card):
    """A correct solver whose answers go through `change`."""
    sound = zoo.solver(1, **card)
    return ParticleSolver(
        SimpleNamespace(simulate=lambda *run: change(sound.simulate(*run))), sound.card
    )


def test_a_frozen_body_is_not_credited_with_conserving(checks):
    def freeze(t):
        return [part[:1].repeat(len(part), axis=0) for part in t]

    found = checks(bent(freeze, features=["springs"]), seats=["conservation"])
    assert {check.outcome for check in found.values()} == {"inconclusive", "not-applicable"}


@pytest.mark.parametrize("mass", [0, np.nan])
def test_reported_masses_cannot_make_momentum_exact(checks, mass):
    def report(t):
        return replace(t, realised={"mass": np.full(t.positions.shape[1], mass)})

    id = "conservation.linear-momentum"
    found = checks(bent(report, exact=["linear-momentum"]), seats=["conservation"], only=[id])
    assert found[id].outcome != "pass"


def test_noise_does_not_widen_its_own_limit(checks):
    def shake(t):
        return t.positions, t.velocities + np.random.default_rng(0).normal(0, 0.2, t[1].shape)

    found = checks(bent(shake), seats=["differential"], only=["differential.mujoco"])
    assert found["differential.mujoco"].outcome == "fail"


def test_a_fixed_step_cannot_claim_a_tolerance(checks):
    solver = zoo.solver(1, adaptive=True, tolerance=1e-9)
    assert checks(solver, seats=["manufactured"])[LIMIT].outcome == "fail"


CACHED = """
import operator
plain, seen = simulate, {{}}

def simulate(scene, dt, steps):
    parts = [operator.attrgetter(path)(scene) for path in {paths}]
    key = repr([getattr(part, "coefficients", part).tobytes() for part in parts])
    key += repr([part.breaks.tobytes() for part in parts if hasattr(part, "breaks")])
    return plain(seen.setdefault(key, scene), dt, steps)
"""
QUANTITIES = START | CONSTANTS | SIGNALS
KEYS = [path for path, needs in QUANTITIES.items() if needs in (None, *zoo.card(1).features)]


@pytest.mark.parametrize("forgotten", [None, *KEYS])
def test_a_cache_whose_key_leaves_a_quantity_out_is_flagged(checks, forgotten):
    text = zoo.source(1) + CACHED.format(paths=[path for path in KEYS if path != forgotten])
    found = checks(zoo.solver_from(text, 1), "standard", ["metamorphic"], ["metamorphic.repeat"])
    check = found["metamorphic.repeat"]
    assert check.outcome == ("fail" if forgotten else "pass")
    assert not forgotten or f"`scene.{forgotten}`" in check.cause
