"""No unsound run may become a pass, whatever the judge would have said."""

from types import SimpleNamespace

import numpy as np
import pytest
import zoo

from council import Check, Run, Scene, Tethers, Trajectory, Trial, Unsupported
from council.contract.examine import examine
from council.domains.particles.solver import ParticleSolver
from council.errors import InputError, Runaway

SCENE = Scene(1, [[0, 0, 0]], [[1, 0, 0]])


def lenient(_):
    return Check(outcome="pass", message="fine")


def rows(steps, value=0.0):
    return np.full((steps + 1, 1, 3), value)


def solver_of(simulate, **more):
    return ParticleSolver(SimpleNamespace(simulate=simulate, **more), zoo.card(1))


def raising(error):
    def simulate(*_):
        raise error

    return simulate


@pytest.mark.parametrize(
    ("simulate", "outcome", "words"),
    [
        (lambda s, dt, n: (rows(n), rows(n)), "pass", "fine"),
        (lambda s, dt, n: (rows(n), rows(n, np.nan)), "fail", "NaN"),
        (lambda s, dt, n: (rows(n - 1), rows(n - 1)), "fail", "row 0"),
        (lambda s, dt, n: None, "fail", "two arrays"),
        (lambda s, dt, n: Trajectory(rows(n), rows(n), clamp_hits=2), "inconclusive", "clamp"),
        (lambda s, dt, n: (rows(n, 2e4), rows(n)), "inconclusive", "envelope"),
        (lambda s, dt, n: (rows(n), rows(n, 300)), "inconclusive", "envelope"),
        (raising(Unsupported("too big")), "inconclusive", "too big"),
        (raising(Runaway("out of time")), "inconclusive", "out of time"),
        (raising(KeyError("oops")), "fail", "KeyError at test_examine.py"),
        (raising(SystemExit(0)), "fail", "SystemExit"),
    ],
)
def test_only_a_sound_run_reaches_the_judge(simulate, outcome, words):
    [check] = examine([Trial("id", "coasting", [Run(SCENE, 0.1, 3)], lenient)], solver_of(simulate))
    assert (check.id, check.scene, check.outcome) == ("id", "coasting", outcome)
    assert words in check.message


@pytest.mark.parametrize(
    ("simulate", "outcome"),
    [
        (lambda s, dt, n: (rows(n), rows(n, np.inf)), "pass"),
        (raising(Unsupported("unstable")), "pass"),
        (raising(Runaway("out of time")), "inconclusive"),
        (raising(KeyError("oops")), "inconclusive"),
    ],
)
def test_an_optional_run_may_be_unstable_but_not_crash_or_hang(simulate, outcome):
    trial = Trial("id", "", [Run(SCENE, 0.1, 3, optional=True)], lenient)
    assert examine([trial], solver_of(simulate))[0].outcome == outcome


@pytest.mark.parametrize(
    ("simulate", "outcome"),
    [
        (raising(Unsupported("too fast")), "not-applicable"),
        (lambda s, dt, n: Trajectory(rows(n), rows(n), clamp_hits=1), "not-applicable"),
        (lambda s, dt, n: Trajectory(rows(n), rows(n, np.nan), clamp_hits=1), "fail"),
        (raising(KeyError("oops")), "fail"),
        (raising(Runaway("out of time")), "inconclusive"),
    ],
)
def test_a_refusable_scene_excuses_only_a_refusal_or_a_reported_clamp(simulate, outcome):
    trial = Trial("id", "", [Run(SCENE, 0.1, 3)], lenient, refusable=True)
    assert examine([trial], solver_of(simulate))[0].outcome == outcome


@pytest.mark.parametrize("limit", ["displacement", "max_dt"])
def test_every_limit_of_the_envelope_bounds_a_pass(limit):
    run = Run(Scene(1, [[0, 0, 0]], [[1, 0, 0]], tethers=Tethers(1)), 0.1, 3)
    [check] = examine([Trial("id", "", [run], lenient)], zoo.solver(1, envelope={limit: 0.05}))
    assert check.outcome == "inconclusive" and limit in check.message


def test_the_first_failing_trial_speaks_for_its_check_and_can_be_replayed():
    def trial(name, outcome):
        check = Check(outcome=outcome, message="")
        return Trial("id", name, [Run(SCENE, 0.1, 3)], lambda _: check, cause="why")

    outcomes = {"a": "pass", "b": "inconclusive", "c": "fail", "d": "fail"}
    [check] = examine([trial(*pair) for pair in outcomes.items()], zoo.solver(1))
    assert (check.scene, check.cause, check.replay["steps"]) == ("c", "why", 3)
    assert [other.scene for other in check.others] == ["b", "d"]


def test_a_batch_that_breaks_is_not_excused_by_sound_single_runs():
    def simulate_batch(scenes, dt, steps, stride):
        assert len(scenes) == 1
        return rows(steps)[None], rows(steps)[None]

    solver = solver_of(lambda s, dt, n: (rows(n), rows(n)), simulate_batch=simulate_batch)
    runs = [Run(SCENE, 0.1, 3), Run(SCENE, 0.1, 3)]
    assert examine([Trial("id", "", runs, lenient)], solver)[0].outcome == "fail"


def test_a_refused_batch_is_halved_so_that_batches_are_still_examined():
    sizes = []

    def simulate_batch(scenes, dt, steps, stride):
        if len(scenes) > 2:
            raise Unsupported("too many")
        sizes.append(len(scenes))
        return np.zeros((2, len(scenes), steps + 1, 1, 3))

    runs = [Run(SCENE, 0.1, 3) for _ in range(4)]
    examine([Trial("id", "", runs, lenient)], solver_of(None, simulate_batch=simulate_batch))
    assert sizes == [2, 2]


def test_an_adapter_may_reuse_its_buffers():
    buffer = rows(3)

    def simulate(scene, dt, steps):
        buffer[:] = dt
        return buffer, buffer

    solver = solver_of(simulate)
    first = solver.simulate(SCENE, 1, 3)
    solver.simulate(SCENE, 2, 3)
    assert (first.positions == 1).all()


@pytest.mark.parametrize(
    ("measured", "limit", "outcome"),
    [
        (1, 2, "pass"),
        (3, 2, "fail"),
        (np.nan, 2, "fail"),
        (1, np.nan, "fail"),
        (1, 5, "inconclusive"),
    ],
)
def test_a_limit_passes_only_while_the_effect_stands_clear_of_it(measured, limit, outcome):
    assert Check.against(measured, limit, "m", "derived", "{}", signal=10).outcome == outcome


@pytest.mark.parametrize(("dt", "steps"), [(0, 1), (np.nan, 1), (0.1, -1), (0.1, 2.5)])
def test_a_bad_step_is_refused(dt, steps):
    with pytest.raises(InputError):
        zoo.solver(1).simulate(SCENE, dt, steps)


def test_a_further_trial_is_told_under_the_planned_scene_so_that_a_replay_finds_it():
    runs = [Run(SCENE, 0.1, 3)]
    further = Trial("id", "further", runs, lambda _: Check(outcome="fail", message=""))
    [check] = examine([Trial("id", "planned", runs, lambda _: further)], zoo.solver(1))
    assert (check.outcome, check.scene) == ("fail", "planned")
