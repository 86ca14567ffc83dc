"""Faults that set in only late, in a large scene or in a short spring, with any features."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st

from council import Unsupported
from council.contract.examine import examine
from council.contract.particles.card import FORCE_TERMS
from council.contract.particles.envelope import excess
from council.domains.particles import textbook, twins
from council.domains.particles.seats.metamorphic import crowds, far, late
from council.domains.particles.solver import ParticleSolver
from council.domains.particles.threshold_faults import threshold_faults
from council.seats.shared.refinement import Ladder
from council.seats.shared.scales import SceneScales
from council.transports.load import bundled_card, open_solver

EULER = np.array([[0], [1.0]]), np.array([[0], [1.0]])
RESTART, COPIES = "metamorphic.restart", "metamorphic.copies"
WITH_CONTACT = """
def acceleration(scene, t, dt, x, v, smooth=acceleration):
    radius = scene.contact.radius
    if scene.contact.stiffness and (t == 0 or {rebuilds}):
        apart = np.linalg.norm(x[:, None] - x, axis=2) - radius[:, None] - radius
        near[:] = np.nonzero(np.triu(apart < 0.3, 1))
    f = np.zeros_like(x)
    if scene.contact.stiffness:
        i, j = near
        d = x[j] - x[i]
        length = np.linalg.norm(d, axis=1, keepdims=True)
        overlap = np.maximum((radius[i] + radius[j])[:, None] - length, 0)
        np.add.at(f, j, scene.contact.stiffness * overlap * d / length)
        np.add.at(f, i, -scene.contact.stiffness * overlap * d / length)
    return smooth(scene, t, dt, x, v) + f / scene.mass[:, None]

near = []
"""


def outcome(checks, solver, id, effort="short"):
    return checks(solver, effort, ["metamorphic"], [id])[id].outcome


def sound(scene, dt, steps):
    return textbook.simulate(scene, dt, steps, *EULER, False, 1)


def solver_of(simulate, features):
    return ParticleSolver(SimpleNamespace(simulate=simulate), zoo.card(1, features=features))


@pytest.mark.parametrize("features", [["contact"], ["springs", "tethers", "contact"]])
@pytest.mark.parametrize(
    ("rebuilds", "id", "expected"),
    [("True", COPIES, "pass"), ("len(x) <= 100", COPIES, "fail"), ("False", RESTART, "fail")],
)
def test_a_neighbour_list_must_be_rebuilt(checks, features, rebuilds, id, expected):
    text = zoo.source(1) + WITH_CONTACT.format(rebuilds=rebuilds)
    assert outcome(checks, zoo.solver_from(text, 1, features=features), id) == expected


@pytest.mark.parametrize("numbers", ["float64", "float32"])
@pytest.mark.parametrize("features", [["springs"], ["springs", "tethers", "force"]])
def test_a_guard_that_drops_springs_under_a_centimetre_is_flagged(checks, features, numbers):
    text = zoo.source(1).replace("tension[:, None]", "(tension * (length > 0.01))[:, None]")
    solver = zoo.solver_from(text, 1, features=features, numbers=numbers)
    assert outcome(checks, solver, "metamorphic.unit-rescale") == "fail"


@pytest.mark.parametrize(
    "features",
    [[term] for term in ("springs", "tethers", "force", "area", "contact", "gravity")]
    + [["springs", "force"], FORCE_TERMS],
    ids="+".join,
)
def test_forces_that_double_from_step_5000_are_flagged(checks, features):
    def simulate(scene, dt, steps):
        x, v = sound(scene, dt, steps)
        extra = np.zeros_like(v)
        extra[5000:] = v[5000:] - v[5000:5001]
        return x + dt * extra.cumsum(axis=0), v + extra

    assert outcome(checks, solver_of(simulate, features), RESTART, "standard") == "fail"
    assert outcome(checks, solver_of(sound, features), RESTART, "standard") == "pass"


def test_a_solver_may_refuse_the_larger_crowd(checks):
    def simulate(scene, dt, steps):
        if len(scene.mass) > 512:
            raise Unsupported("over 512 nodes")
        return sound(scene, dt, steps)

    assert outcome(checks, solver_of(simulate, ["springs"]), COPIES) == "pass"


def new_trials(card):
    scales = SceneScales(card.resolved, "short")
    trials = [*crowds.among_copies(card, scales), late.restarted_late(scales)]
    return [*trials, *far.short_spring(scales)]


@pytest.mark.parametrize("fault", list(threshold_faults()), ids=lambda fault: fault.name)
def test_the_short_plan_catches_the_farthest_large_rung(fault):
    parent = solver_of(sound, FORCE_TERMS)
    size = min(size for size in fault.sizes if size >= 1e-3)
    planted = fault.make(parent.card, size).around(parent, parent.card)
    assert "fail" in [check.outcome for check in examine(new_trials(parent.card), planted)]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    features=st.sets(
        st.sampled_from(["springs", "tethers", "force", "area", "contact"]), min_size=1
    ),
    planar=st.booleans(),
    position=st.floats(0.5, 1000),
    phase=st.floats(0.002, 0.3),
    number=st.integers(0, 109),
)
def test_no_twin_fails_them_or_is_left_undecided(features, planar, position, phase, number):
    card = zoo.card(
        1,
        features=sorted(features),
        planar=planar,
        envelope={"position": position, "speed": 20, "displacement": 0.3},
        operating_point={"dt": phase / 10},
    )
    twin = list(twins.textbook_twins(card, every=False))[number]
    trials = [replace(trial, id=str(n)) for n, trial in enumerate(new_trials(twin.card))]
    found = examine(trials, twin.make(None))
    assert [c.message for c in found if c.outcome not in ("pass", "not-applicable")] == []


@pytest.mark.parametrize("effort", ["short", "standard"])
def test_the_late_restart_stays_within_a_clamped_solvers_envelope(effort):
    card = bundled_card("dead-zone")
    (run,) = late.restarted_late(SceneScales(card, effort)).runs
    assert excess(card, run, open_solver(card).solve(run)) == ""


def test_a_coarse_grid_keeps_the_whole_time_of_a_short_ladder():
    for name, is_halved in ("tissue", True), ("tissue-32", False), ("dead-zone", False):
        ladder = Ladder.of(SceneScales(bundled_card(name), "short"))
        assert (ladder.halved_if_short().rows < ladder.rows) == is_halved
