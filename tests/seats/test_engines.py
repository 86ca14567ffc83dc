"""Engines as they are run: stiff, constrained, on a floor, and at their own step."""

from types import SimpleNamespace

import engines
import numpy as np
import pytest
import zoo
from engines import CLOTH, HELD, engine, faulty
from hypothesis import given, settings
from hypothesis import strategies as st

from council import Plane, Scene, Signal
from council.contract.particles.card import ParticleCard
from council.contract.seat import VERIFICATION
from council.domains.particles import twins
from council.domains.particles.controls import CONTROLS
from council.domains.particles.solver import ParticleSolver
from council.jobs.voters import open_seat
from council.mutation.records import LARGE
from council.transports.load import bundled_card, open_solver

RIGGING = ["gravity", "pins", "links", "plane"]
BOUNDED, STATIC = "conservation.own-step-bounded", "conservation.own-step-static"
SCHEME, LINKED = "manufactured.own-step-scheme", "manufactured.linked-motion"
SLIDING, SLOPE = "manufactured.plane-sliding", "manufactured.plane-slope"
PINS, GAIN = "conservation.pins-hold", "conservation.plane-energy"
REST = "conservation.comes-to-rest"
CAUGHT_BY = {
    "jacobian-sign": [BOUNDED, STATIC],
    "jacobian-missing": [BOUNDED, STATIC],
    "jacobian-a-third": [BOUNDED, STATIC],
    "jacobian-diagonal": ["conservation.own-step-momentum"],
    "jacobian-unsigned": [BOUNDED],
    "jacobian-not-across": [BOUNDED],
    "jacobian-across-sign": [BOUNDED],
    "jacobian-stale": [BOUNDED],
    "jacobian-halved": [SCHEME],
    "jacobian-doubled": [SCHEME],
    "jacobian-no-dampers": [SCHEME],
    "jacobian-dampers-sign": [SCHEME],
    "link-ignores-masses": [LINKED, "conservation.linear-momentum", "differential.scipy-links"],
    "link-ignores-pins": [LINKED, "metamorphic.pinned-mass", PINS],
    "link-is-long": [LINKED, "conservation.link-lengths"],
    "pin-falls": ["manufactured.free-flight", PINS, "differential.mujoco"],
    "pin-is-heavy": [PINS],
    "gravity-by-mass": ["manufactured.free-flight", "metamorphic.free-fall", "conservation.energy"],
    "bounce-gains": ["manufactured.plane-rebound", GAIN, "differential.scipy-plane"],
    "bounce-returns-gravity": [GAIN],
    "friction-by-heading": [SLIDING, "metamorphic.plane-heading", "differential.scipy-plane"],
    "friction-by-mass": [SLIDING, "metamorphic.plane-mass"],
    "friction-by-step": [SLIDING, SLOPE],
    "friction-never-holds": [SLOPE],
    "offset-ignored": ["metamorphic.plane-placement"],
}


def not_passed(found):
    fine = ("pass", "not-applicable")
    return {id: check.message for id, check in found.items() if check.outcome not in fine}


def only(checks, solver, *ids, effort="short"):
    found = checks(solver, effort, {id.split(".")[0] for id in ids}, ids)
    return {id: found[id].outcome for id in ids}


@pytest.mark.parametrize("name", [name for name in engines.SOURCES if name != "implicit"])
def test_a_sound_engine_passes(checks, name):
    found = checks(engine(name))
    assert not_passed(found) == {}
    assert (BOUNDED in found) == (name not in ("ball", "leapfrog"))


@pytest.mark.parametrize("fault", engines.FAULTS)
def test_the_fault_is_flagged(checks, fault):
    wanted = CAUGHT_BY[fault]
    assert only(checks, faulty(fault), *wanted) == dict.fromkeys(wanted, "fail")


def test_a_wrong_jacobian_passes_where_the_card_claims_no_long_step(checks):
    solver = faulty("jacobian-missing", operating_point={})
    assert not_passed(checks(solver, seats=["manufactured", "conservation"])) == {}


def test_backward_euler_may_take_a_fixed_number_of_substeps(checks):
    plain = engine("named")

    def simulate(scene, dt, steps):
        return [part[::3] for part in plain.simulate(scene, dt / 3, 3 * steps)]

    solver = ParticleSolver(SimpleNamespace(simulate=simulate), plain.card)
    assert only(checks, solver, SCHEME) == {SCHEME: "pass"}


def test_a_body_that_hangs_from_pins_must_come_to_rest(checks):
    sleep = "        x[t + 1] = ", "        v[t + 1] *= abs(v[t + 1]) > 1e-6\n        x[t + 1] = "
    assert only(checks, engine("implicit"), REST) == {REST: "pass"}
    assert only(checks, engine("implicit", *sleep), REST) == {REST: "fail"}


def test_a_sweep_may_rest_off_equilibrium_but_not_in_a_dead_zone(checks):
    card = {"features": HELD, "operating_point": {}}
    found = checks(engine("xpbd", **card), seats=["conservation"], only=[REST])[REST]
    assert found.outcome == "pass" and "nearer at a shorter step" in found.message
    slack = "K * (length - rest)", "K * (round(length / 1e-6) * 1e-6 - rest)"
    assert only(checks, engine("xpbd", *slack, **card), REST) == {REST: "fail"}


@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        (("sweeps=3", "sweeps=1"), "pass"),
        (("b[u] -= w[j] * step", "b[u] -= w[j] * (1 + 1e-3 * (j == 0)) * step"), "fail"),
        (("K * (length - rest)", "K * (length - rest - (q == 0) * moved)"), "fail"),
    ],
    ids=["Gauss-Seidel", "a small index error under it", "one spring a step ahead"],
)
def test_renumbering_is_judged_in_the_limit(checks, edit, outcome):
    id = "metamorphic.index-permutation"
    solver = engine("xpbd", *edit, features=["springs"], operating_point={})
    assert only(checks, solver, id) == {id: outcome}


def test_one_axis_may_not_treat_its_dampers_differently_even_at_first_order(checks):
    id, step = "metamorphic.axis-permutation", "        x = x + dt * v\n"
    slip = "(dt * scene.tethers.damping) ** 2 * (v - scene.tethers.anchor.rate(t))[:, 2]"
    text = zoo.source(1).replace(step, f"{step}        v = v + np.outer({slip}, [0, 0, 1])\n")
    assert only(checks, zoo.solver_from(text, 1), id) == {id: "fail"}


def test_a_promise_of_every_bit_is_not_judged_in_the_limit(checks):
    id = "metamorphic.index-permutation"
    card = {"features": ["springs"], "operating_point": {}, "exact": ["index-permutation"]}
    assert only(checks, engine("xpbd", **card), id) == {id: "fail"}


def test_lost_increments_in_singles_are_rounding_and_a_wrong_force_is_not(checks):
    lossy = (
        "x[t + 1], v[t + 1] = p, (p - x[t]) / dt",
        "x[t + 1] = np.float32(np.float32(x[t] + dt * v[t]) + (p - x[t] - dt * v[t]))\n"
        "        v[t + 1] = (x[t + 1] - x[t]) / dt",
        "scene.position, scene.velocity",
        "np.float32(scene.position), scene.velocity",
    )
    card = {"numbers": "float32", "operating_point": {"damping": 0}}
    assert not_passed(checks(engine("projective", *lossy, **card))) == {}
    stiffer = "B.T * s.stiffness", "B.T * s.stiffness * 1.05"
    id = "differential.scipy"
    assert only(checks, engine("projective", *lossy, *stiffer, **card), id) == {id: "fail"}


def test_old_velocities_must_be_declared_and_absent_ones_may_be(checks):
    order = "manufactured.order-of-positions"
    assert only(checks, engine("leapfrog", velocities="synchronous"), order) == {order: "fail"}
    bare = "    return x, v", "    return x, None"
    assert not_passed(checks(engine("leapfrog", *bare, velocities="none", order=1))) == {}
    heavy = "dt * a(", "1.01 * dt * a("
    for kind in ("none", "half-step"):
        assert only(checks, engine("leapfrog", *heavy, velocities=kind), order) == {order: "fail"}


def test_links_are_held_to_the_order_that_the_card_claims_for_them(checks):
    order = "manufactured.order-of-positions"
    assert only(checks, engine("rope", order=2, link_order=2), order) == {order: "fail"}


@settings(max_examples=10, derandomize=True, deadline=None)
@given(
    features=st.sets(st.sampled_from(["springs", "tethers", "force", *RIGGING]), min_size=1),
    mass=st.floats(0.001, 100),
    frequency=st.floats(1, 1000),
    ratio=st.sampled_from([0, 0.03, 0.4, 1.5]),
    phase=st.floats(0.003, 30),
    length=st.floats(0.01, 5),
    planar=st.booleans(),
    choice=st.integers(0, 99),
)
def test_no_card_makes_a_twin_fail(
    checks, features, mass, frequency, ratio, phase, length, planar, choice
):
    point = {
        "mass": mass,
        "stiffness": mass * frequency**2,
        "damping": 2 * ratio * mass * frequency,
        "dt": phase / frequency,
        "length": length,
    }
    fields = {"features": sorted(features), "operating_point": point, "planar": planar}
    card = ParticleCard(python="mine.py", order=1, **fields)
    doubles = [twin for twin in twins.textbook_twins(card) if twin.family == "scheme"]
    chosen = doubles[choice % (4 if card.is_stiff else len(doubles))]
    assert not_passed(checks(chosen.make(None))) == {}


FLOOR_CARD = ParticleCard(python="mine.py", order=1, features=RIGGING)


def test_a_gain_that_cancels_a_links_loss_is_no_alarm(checks):
    id = "conservation.energy"
    eulers = [twin for twin in twins.textbook_twins(FLOOR_CARD) if twin.name.startswith("Euler")]
    singles = [twin.make(None) for twin in eulers if twin.card.has_few_digits]
    assert {only(checks, twin, id)[id] for twin in singles} == {"pass"}


NEW_FAULTS = [fault for fault in CONTROLS.faults(FLOOR_CARD) if fault.feature in RIGGING]


@pytest.mark.parametrize("fault", NEW_FAULTS, ids=lambda fault: f"{fault.family}/{fault.name}")
def test_a_planted_fault_is_labelled_and_caught_by_the_seats_that_claim_it(checks, fault):
    parent = twins.stand_in(FLOOR_CARD)
    planted = fault.make(FLOOR_CARD, LARGE).around(parent, parent.card)
    labels = []
    for probe in CONTROLS.probes(FLOOR_CARD):
        compare = probe.against([parent.solve(run) for run in probe.runs])
        labels.append(compare([planted.solve(run) for run in probe.runs]).faulty)
    assert any(labels)
    found = checks(planted)
    catchers = {id.split(".")[0] for id, check in found.items() if check.outcome == "fail"}
    claims = {
        name for name in VERIFICATION if fault.family in open_seat(name, "particles").families
    }
    assert catchers >= claims != set()


@pytest.mark.parametrize(
    ("limits", "outcome"),
    [
        ({"energy": 0.9}, "pass"),
        ({"energy": 0.5}, "fail"),
        ({"period": 0.1}, "fail"),
        ({"stiffness": 100}, "pass"),
        ({"stiffness": 0.1}, "fail"),
    ],
)
def test_the_cost_of_a_step_fails_only_against_a_stated_limit(checks, limits, outcome):
    [id] = (f"conservation.step-{kind}" for kind in limits)
    solver = engine("xpbd", features=HELD, step_limits=limits)
    check = checks(solver, seats=["conservation"], only=[id])[id]
    assert (check.outcome, check.limit_origin) == (outcome, "user")


@pytest.mark.parametrize(("step", "outcome"), [(0.19, "pass"), (0.21, "fail")])
def test_a_stated_stable_step_is_tested(checks, step, outcome):
    id = "conservation.step-stability"  # leapfrog is stable up to 2/ω = 0.2 s
    solver = engine("leapfrog", step_limits={"stable_step": step})
    assert only(checks, solver, id) == {id: outcome}


def test_pymunk_passes_with_its_own_joints_and_floor(checks):
    pytest.importorskip("pymunk")
    found = checks(open_solver(bundled_card("pymunk-constrained")))
    assert not_passed(found) == {}
    assert found[GAIN].outcome == found[LINKED].outcome == "pass"


def test_mujoco_holds_its_links_and_leaps_when_it_should_slide(checks):
    found = checks(open_solver(bundled_card("mujoco-constrained")))
    assert set(not_passed(found)) == {SLIDING, "differential.scipy-plane"}
    assert "leap" in found[SLIDING].message


def test_the_reference_stops_sticks_and_comes_loose_as_coulomb_says():
    # It slides to a stop at 0.2 s. The pull along y passes the friction of 5 N at 1 s.
    pull = Signal([0, 0.5], [[[[0, 0, 0]], [[0, 0, 0]]], [[[0, 0, 0]], [[0, 10, 0]]]])
    floor = Plane([0, 0, 1], friction=0.5)
    scene = Scene(1, [[0, 0, 0]], [[1, 0, 0]], force=pull, gravity=[0, 0, -10], plane=floor)
    x, _ = open_solver(bundled_card("scipy")).simulate(scene, 0.5, 3)
    assert x[1:, 0] == pytest.approx(np.array([[0.1, 0, 0]] * 2 + [[0.1, 10 / 48, 0]]), abs=1e-5)


def test_the_reference_ends_an_endless_series_of_bounces():
    scene = Scene(1, [[0, 0, 5]], gravity=[0, 0, -10], plane=Plane([0, 0, 1], restitution=0.5))
    x, v = open_solver(bundled_card("scipy")).simulate(scene, 0.5, 8)
    assert x[[2, 3, 8], 0, 2] == pytest.approx([0, 1.25, 0], abs=1e-6)
    assert not v[-1].any()


def test_a_stiff_card_keeps_its_step_where_the_envelope_allows_no_other():
    envelope = {"min_dt": CLOTH["dt"] / 64}
    point = engine("implicit", envelope=envelope).card.resolved.operating_point
    assert point.dt == CLOTH["dt"] and point.frequency * point.dt == pytest.approx(1 / 16)
