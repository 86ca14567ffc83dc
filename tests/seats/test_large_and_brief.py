"""The scenes that `envelope.nodes` and a fine grid bring, and those on the timing of inputs."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import zoo

from council import Trajectory, Unsupported
from council.contract.examine import examine
from council.domains.particles import twins
from council.domains.particles.seats.conservation.light_damping import rests_when_lightly_damped
from council.domains.particles.seats.metamorphic import brief, large, repeats, timing
from council.domains.particles.solver import ParticleSolver
from council.seats.shared.scales import SceneScales
from council.transports.load import bundled_card, open_solver

FINE_GRID = {"numbers": {"position": 2**-42, "velocity": 2**-36}, "envelope": {"speed": 100}}
WITH_SEARCH = """
from scipy.spatial import KDTree

def acceleration(scene, t, dt, x, v):
    radius = scene.contact.radius
    i, j = KDTree(x).query_pairs({reach}, output_type="ndarray").T
    d = x[j] - x[i]
    length = np.linalg.norm(d, axis=1, keepdims=True)
    push = scene.contact.stiffness * np.maximum((radius[i] + radius[j])[:, None] - length, 0)
    f = np.zeros_like(x)
    np.add.at(f, j, push * d / length)
    np.add.at(f, i, -push * d / length)
    return f / scene.mass[:, None]
"""


def outcomes(plan, solver):
    """Of each trial apart, so that a pass hides no doubt."""
    trials = plan(SceneScales(solver.card.resolved, "short"))
    numbered = [replace(trial, id=str(number)) for number, trial in enumerate(trials)]
    return [check.outcome for check in examine(numbered, solver)]


def edited(old, new, **card):
    text = zoo.source(1)
    assert old in text
    return zoo.solver_from(text.replace(old, new), 1, **card)


def test_a_card_without_nodes_has_no_large_scene():
    assert outcomes(large.large_scenes, zoo.solver(1)) == []


@pytest.mark.parametrize(("index", "expected"), [("int32", "pass"), ("int16", "fail")])
def test_the_largest_scene_shows_a_narrow_index(index, expected):
    pairs = f"springs.pairs.astype(np.{index}).T"
    solver = edited("springs.pairs.T", pairs, envelope={"nodes": 33_000})
    *smaller, largest = outcomes(large.large_scenes, solver)
    assert set(smaller) == {"pass"} and largest == expected


def test_a_refusal_of_the_declared_size_is_no_pass():
    def simulate(scene, dt, steps):
        if len(scene.mass) > 512:
            raise Unsupported("over 512 nodes")
        return zoo.solver(1).simulate(scene, dt, steps)

    card = zoo.card(1, envelope={"nodes": 1000})
    solver = ParticleSolver(SimpleNamespace(simulate=simulate), card)
    assert outcomes(large.large_scenes, solver)[-1] in ("fail", "inconclusive")


def searching(reach, **card):
    text = zoo.source(1) + WITH_SEARCH.format(reach=reach)
    return zoo.solver_from(text, 1, features=["contact"], envelope={"nodes": 1000}, **card)


@pytest.mark.parametrize("planar", [False, True])
def test_a_sound_search_passes_in_a_gas(planar):
    solver = searching("2 * radius.max()", planar=planar)
    assert set(outcomes(large.large_scenes, solver)) == {"pass"}


def test_a_gas_shows_a_search_whose_reach_is_fixed():
    def in_other_units(scales):
        return [trial for trial in large.large_scenes(scales) if trial.id == "unit-rescale"]

    assert outcomes(in_other_units, searching("2.0")) == ["fail"] * 3


def test_no_textbook_scheme_fails_a_rising_force_or_a_batch():
    for twin in list(twins.textbook_twins(zoo.card(1), every=False))[::3]:
        solver = twin.make(None)
        found = outcomes(timing.input_timing, solver) + outcomes(repeats.unlike_batch, solver)
        found += outcomes(timing.stepped_inputs, solver) + outcomes(repeats.plain_batch, solver)
        assert set(found) <= {"pass", "not-applicable"}, twin.name


def test_a_rising_force_shows_a_late_clock_whose_pieces_change_on_time():
    late = "scene.force(t) - dt * scene.force.rate(t)"
    assert outcomes(timing.input_timing, edited("scene.force(t)", late)) == ["pass", "pass", "fail"]


def test_a_node_that_sleeps_on_its_anchor_must_wake():
    asleep = "return f / scene.mass[:, None] * ((k == 0) | v.any())"
    solver = edited("return f / scene.mass[:, None]", asleep)
    assert outcomes(timing.input_timing, solver) == ["pass", "fail", "pass"]


def test_each_scene_of_a_batch_must_follow_its_own_pieces():
    sound = zoo.solver(1)

    def simulate_batch(scenes, dt, steps, stride):
        motions = []
        for scene in scenes:
            if len(scene.force.breaks) != len(scenes[0].force.breaks):
                scene = replace(scene, force=scenes[0].force)
            motions.append(sound.simulate(scene, dt, steps).every(stride))
        return Trajectory.stack(motions)

    adapter = SimpleNamespace(simulate=sound.simulate, simulate_batch=simulate_batch)
    assert "fail" in outcomes(repeats.unlike_batch, ParticleSolver(adapter, sound.card))


def test_a_shortcut_for_batches_of_plain_springs_must_agree_with_single_runs():
    sound, undamped = zoo.solver(1), edited("springs.damping * closing", "0")

    def simulate_batch(scenes, dt, steps, stride):
        is_plain = len(scenes) > 1 and scenes[0].features == {"springs"}
        return (undamped if is_plain else sound).simulate_batch(scenes, dt, steps, stride)

    adapter = SimpleNamespace(simulate=sound.simulate, simulate_batch=simulate_batch)
    solver = ParticleSolver(adapter, sound.card)
    assert set(outcomes(repeats.unlike_batch, solver)) == {"pass"}
    assert set(outcomes(repeats.plain_batch, solver)) == {"fail"}


def test_a_brief_run_shows_a_term_in_singles_on_a_fine_grid_only():
    damper = "springs.damping * closing"
    in_singles = f"({damper}).astype(np.float32)"
    assert set(outcomes(brief.brief_runs, zoo.solver(1, **FINE_GRID))) == {"pass"}
    assert "fail" in outcomes(brief.brief_runs, edited(damper, in_singles, **FINE_GRID))
    assert outcomes(brief.brief_runs, zoo.solver(1)) == []


def test_an_anchor_that_jumps_is_no_constant():
    anchor = "tethers.anchor"
    solver = edited(f"{anchor}(t)", f"{anchor}(t * ({anchor}.coefficients.shape[1] > 1))")
    assert outcomes(timing.stepped_inputs, solver) == ["fail"]


def test_a_damper_that_rounds_to_nothing_leaves_a_lightly_damped_body_circling():
    quantum = 2.0**-30

    def rounded(values):
        return np.rint(values / quantum) * quantum

    def simulate(scene, dt, steps):
        tethers, gain = scene.tethers, dt / scene.mass[:, None]
        anchor = tethers.anchor(0.0)
        x, v = [rounded(scene.position)], [rounded(scene.velocity)]
        for _ in range(steps):
            pull = rounded(gain * tethers.stiffness[:, None] * (anchor - x[-1]))
            v.append(v[-1] + pull - rounded(gain * tethers.damping[:, None] * v[-1]))
            x.append(x[-1] + rounded(dt * v[-1]))
        return np.array(x), np.array(v)

    numbers = {"position": quantum, "velocity": quantum}
    card = zoo.card(1, features=["tethers"], numbers=numbers, envelope={"nodes": 1000})
    solver = ParticleSolver(SimpleNamespace(simulate=simulate), card)
    assert outcomes(rests_when_lightly_damped, solver) == ["fail"]


@pytest.mark.parametrize("name", ["tissue", "tissue-32"])
def test_a_rule_for_rest_stops_a_lightly_damped_body(name):
    assert outcomes(rests_when_lightly_damped, open_solver(bundled_card(name))) == ["pass"] * 3


def test_no_textbook_scheme_is_blamed_for_feeding_a_lightly_damped_body():
    found = []
    for twin in twins.textbook_twins(bundled_card("tissue"), every=False):
        solver = twin.make(None)
        trials = rests_when_lightly_damped(SceneScales(twin.card.resolved, "thorough"))
        found += [check.outcome for check in examine(trials, solver)]
    assert set(found) == {"pass", "not-applicable"}
