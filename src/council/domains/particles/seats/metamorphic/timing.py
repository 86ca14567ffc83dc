"""Relations in time: translation, reversal, the timing of inputs, and restart."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.scene import Scene, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.contract.transforms import resumed
from council.domains.particles.seats.metamorphic.compare import Relation
from council.seats.shared.bodies import calm, describe, lively, undamped
from council.seats.shared.refinement import Ladder, Refined, rounding_bounds, too_few_steps
from council.seats.shared.scales import SMOOTH, SceneScales

LONG_WAIT = {"standard": 66_000, "thorough": 132_000}  # steps: past 2¹⁶ and 2¹⁷
SLIP_SPEEDS = 4  # convention: the usual speeds at which an error of the clock becomes a distance
# Convention: the share of a kick that may come late. An implicit multistep scheme passes on only
# part of a kick at first: BDF2 two thirds.
LATE_SHARE = 0.45
SLACK_PHASE = 1 / 8  # convention: the most ω·dt of a tether that takes nothing from a kick
MISTIMED = "a force read a step late or early"
JUMP_AT, JUMP_STEPS = 1.3, 6  # in steps: where an input jumps, and where its run ends


def time_translation(scales: SceneScales) -> Iterator[Trial]:
    """A body at rest answers the same inputs in the same way, whenever they begin."""
    if not scales.features & {"force", "tethers"}:
        yield Trial.not_applicable("time-translation", "The solver takes no input in time.")
        return
    yield _begun_later(scales, calm(scales, 22, 4, scales.features), 2 * scales.steps_for(2) + 1)
    if scales.full:
        # No springs, whose rounding errors would pile up over so long a wait.
        yield _begun_later(scales, calm(scales, 22, 4, {"tethers"}), LONG_WAIT[scales.effort])


def _begun_later(scales: SceneScales, body: Scene, extra: int) -> Trial:
    steps = scales.steps_for(2)

    def after(wait: int) -> Run:
        rng = np.random.default_rng(22)

        def onset(start: Array, size: float) -> Signal:
            """Still until the wait is over, then from zero value and zero rate."""
            terms = np.zeros((2, 4, *start.shape))
            terms[:, 0] = start
            terms[1, 2:] = scales.vectors(rng, 8, size).reshape(2, 4, 3)
            return Signal([-1, 0], terms).slowed(steps * scales.dt).delayed(wait * scales.dt)

        scene = body
        if "tethers" in scales.features:
            anchor = onset(body.position, 0.8 * scales.swing)
            scene = replace(scene, tethers=replace(body.tethers, anchor=anchor))
        if "force" in scales.features:
            size = scales.card.operating_point.stiffness * scales.swing
            scene = replace(scene, force=onset(0 * body.position, size))
        return Run(scene, scales.dt, wait + steps)

    late = extra * scales.dt
    slip = clock_slip(scales, extra)
    # The base waits too, so that a multistep scheme's start-up plays no part.
    return Relation(
        "time-translation",
        f"With the inputs {late:.3g} s later",
        after(4),
        after(4 + extra),
        lambda motion: (motion.positions[extra:], motion.velocities[extra:]),
        slack=(slip, slip * scales.frequency),
        padded=True,
        idle=0 if body.features else extra,
    ).trial(scales.card, describe(body), "a dependence on the clock or on the step count")


def clock_slip(scales: SceneScales, steps: int) -> float:
    """How far the error of a sound clock may move a node after so many steps, m."""
    late = steps * scales.dt
    # A clock kept as a running sum of doubles may be off by half its last bit at each step.
    clock_error = float(steps * np.spacing(late) + scales.card.clock_quantum(late)) / 2
    return clock_error * scales.speed * SLIP_SPEEDS


def input_timing(scales: SceneScales) -> Iterator[Trial]:
    """A force that covers one whole step must act by that step's end, and not two steps early."""
    if "force" not in scales.features or scales.card.adaptive:
        yield Trial.not_applicable("input-timing", "It needs a force and a fixed step.")
        return
    mass = scales.card.operating_point.mass
    dt = scales.dt
    kick = scales.speed / 2
    pulse = np.zeros((3, 1, 1, 3))
    pulse[1, ..., 0] = mass * kick / dt
    free = Scene(mass, np.zeros((1, 3)), force=Signal(dt * np.array([0, 4.75, 6.25]), pulse))

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        speed = trajectories[0].velocities[:, 0, 0]
        measured = max(kick - speed[6], abs(speed[4]), 0.0)
        what = "Around a one-step pulse of force, {} of speed arrives in the wrong step"
        return Check.against(measured, LATE_SHARE * kick, "m/s", "convention", what, signal=kick)

    yield Trial("input-timing", "one free node", [Run(free, dt, 8)], judge, MISTIMED)
    if "tethers" in scales.features:
        stiffness = min(scales.card.operating_point.stiffness, mass * (SLACK_PHASE / dt) ** 2)
        held = Run(replace(free, tethers=Tethers(stiffness, 0)), dt, 8)
        cause = f"a resting node that does not wake, or {MISTIMED}"
        yield Trial("input-timing", "one node at rest on its anchor", [held], judge, cause)
    if not (scales.card.derives_velocities or scales.card.drag):
        yield _on_a_ramp(scales)


def _on_a_ramp(scales: SceneScales) -> Trial:
    """A rising force shows when it is read, even where its pieces change on time."""
    mass, dt, steps = scales.card.operating_point.mass, scales.dt, 8
    rise = scales.speed / 32  # by which each step's gain in speed exceeds the last one's
    ramp = Signal.polynomial(np.zeros((1, 3)), [[mass * rise / dt**2, 0, 0]])
    run = Run(Scene(mass, np.zeros((1, 3)), force=ramp), dt, steps)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        speed = trajectories[0].velocities[:, 0, 0]
        read_at = (speed[-1] - speed[-2]) / rise - (steps - 1)  # in steps, from the step's start
        rounding = 2 * rounding_bound(scales.card, run, trajectories[0]).velocity / rise
        if rounding > 1 / 2 - LATE_SHARE:
            return Check(outcome="not-applicable", message="Rounding hides when a force is read.")
        outside = max(-read_at, read_at - 1, 0.0)
        what = "A rising force is read {} outside its own step"
        return Check.against(outside * dt, LATE_SHARE * dt, "s", "convention", what, signal=dt)

    return Trial("input-timing", "one free node under a rising force", [run], judge, MISTIMED)


def stepped_inputs(scales: SceneScales) -> Iterator[Trial]:
    """An input whose pieces are constants is no constant. Terms of zero must change nothing."""
    if not scales.features & {"force", "tethers"} or scales.card.adaptive:
        return
    body = calm(scales, 30, 2, {"tethers"})
    jump = scales.on_position_grid(scales.vectors(np.random.default_rng(30), 2, scales.swing))

    def with_terms(terms: int) -> Run:
        def stepped(start: Array, change: Array) -> Signal:
            coefficients = np.zeros((2, terms, *start.shape))
            coefficients[:, 0] = start, start + change
            return Signal([0, JUMP_AT * scales.dt], coefficients)

        scene = body
        if "tethers" in scales.features:
            anchor = stepped(body.position, jump)
            scene = replace(scene, tethers=replace(body.tethers, anchor=anchor))
        if "force" in scales.features:
            push = scales.card.operating_point.stiffness * jump / 2
            scene = replace(scene, force=stepped(0 * push, push))
        return Run(scene, scales.dt, JUMP_STEPS, alone=True)

    how = "With a rate of zero written into inputs that jump"
    relation = Relation("zero-terms", how, with_terms(2), with_terms(1), dispensable=True)
    cause = "an input that is taken for a constant because each of its pieces is one"
    trial = relation.trial(scales.card, describe(body), cause)
    yield replace(trial, id="repeat", refusable=True)


def time_reversal(scales: SceneScales) -> Iterator[Trial]:
    """Undamped motion, sent back, retraces its path: to rounding, or to the scheme's order."""
    if scales.card.drag:
        yield Trial.not_applicable("time-reversal", "The card declares drag against the world.")
        return
    ladder = Ladder.of(scales, rows=4, coarsest=0.6, finest=0.005 if scales.full else 0.02)
    yield _there_and_back(ladder, undamped(lively(scales, 23, 4, SMOOTH, 0)))
    if scales.full and "contact" in scales.features:
        yield _there_and_back(ladder, undamped(lively(scales, 23, 4, scales.features, 0)))


def _there_and_back(ladder: Ladder, scene: Scene) -> Trial:
    def turn_back(motion: Trajectory) -> Scene:
        return replace(scene, position=motion.positions[-1], velocity=-motion.velocities[-1])

    backwards = slice(None, None, -1)
    return _two_legs("time-reversal", "the way back", ladder, scene, turn_back, backwards)


def _first_stable_level(motions: Sequence[Trajectory]) -> int:
    """The level after the last one that came back as NaN."""
    first = 0
    for level, motion in enumerate(motions):
        if np.isnan(motion.positions).any():
            first = level + 1
    return first


def _two_legs(
    id: str,
    second_name: str,
    ladder: Ladder,
    scene: Scene,
    second_scene: Callable[[Trajectory], Scene],
    rows: slice,
) -> Trial:
    """At each step size, a second run made from the first must repeat those rows of it."""
    card = ladder.scales.card
    first_runs = ladder.runs(scene)
    name = describe(scene)
    cause = "hidden damping, or a state that the output does not show"

    def go_on(all_first: Sequence[Trajectory]) -> Trial | Check:
        start = _first_stable_level(all_first)
        runs, first = first_runs[start:], all_first[start:]
        if len(runs) < 2:
            return too_few_steps()
        paths = np.array([motion.positions[rows] for motion in first])
        intervals = paths.shape[1] - 1
        second_runs = [
            replace(run, scene=second_scene(motion), steps=run.stride * intervals)
            for run, motion in zip(runs, first, strict=True)
        ]

        def judge(later: Sequence[Trajectory]) -> Check:
            errors = np.array([motion.positions for motion in later]) - paths
            first_bounds = rounding_bounds(card, runs, first)
            second_bounds = rounding_bounds(card, second_runs, later)
            rounding = first_bounds[0] + second_bounds[0]
            travel = float(np.linalg.norm(np.ptp(paths[0], axis=0), axis=1).max())
            stable = replace(ladder, dts=ladder.dts[start:])
            smooth = "contact" not in scene.features
            study = Refined(stable, errors, rounding, "m", travel, smooth)
            return study.vanishes(f"{second_name} is {{}} off the path")

        return Trial(id, name, second_runs, judge, cause)

    return Trial(id, name, first_runs, go_on, cause)


def restart(scales: SceneScales, base: Run) -> Iterator[Trial]:
    """A run resumed from its own middle goes on as before."""
    if scales.card.hidden_state:
        ladder = Ladder.of(scales, rows=4, coarsest=0.6, finest=0.02)
        scene = lively(scales, 24, 4, SMOOTH, ladder.duration)

        def resume(motion: Trajectory) -> Scene:
            return resumed(scene, ladder.times[1], motion.positions[1], motion.velocities[1])

        yield _two_legs("restart", "a restarted run", ladder, scene, resume, slice(1, None))
        return
    middle = base.steps // 2 - 1
    name = describe(base.scene)
    cause = "state kept between steps (if that is meant, declare `hidden_state: true`)"

    def go_on(trajectories: Sequence[Trajectory]) -> Trial:
        x, v = trajectories[0]
        scene = resumed(base.scene, middle * base.dt, x[middle], v[middle])
        rest = Run(scene, base.dt, base.steps - middle)
        relation = Relation("restart", "Restarted from mid-run", base, rest)
        return relation.trial(scales.card, name, cause)

    yield Trial("restart", name, [base], go_on, cause)
