"""Relations in time: translation, reversal, input timing, repeat and restart."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, decisive
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.contract.transforms import resumed
from council.domains.particles.seats.metamorphic.compare import Relation
from council.seats.shared.bodies import calm, describe, lively, undamped
from council.seats.shared.refinement import Ladder, Refined, floors, too_few_steps
from council.seats.shared.stage import SMOOTH, Stage

LONG_WAIT = {"standard": 66_000, "thorough": 132_000}  # steps: past 2¹⁶ and 2¹⁷


def time_translation(stage: Stage) -> Iterator[Trial]:
    """A body at rest answers the same inputs in the same way, whenever they begin."""
    if not stage.features & {"force", "tethers"}:
        yield Trial.not_applicable("time-translation", "The solver takes no input in time.")
        return
    yield _begun_later(stage, calm(stage, 22, 4, stage.features), 2 * stage.steps_for(2) + 1)
    if stage.full:
        # No springs, whose rounding errors would pile up over so long a wait.
        yield _begun_later(stage, calm(stage, 22, 4, {"tethers"}), LONG_WAIT[stage.effort])


def _begun_later(stage: Stage, body: Scene, extra: int) -> Trial:
    steps = stage.steps_for(2)

    def after(wait: int) -> Run:
        rng = np.random.default_rng(22)

        def onset(start: Array, size: float) -> Signal:
            """Still until the wait is over, then from zero value and zero rate."""
            terms = np.zeros((2, 4, *start.shape))
            terms[:, 0] = start
            terms[1, 2:] = stage.vectors(rng, 8, size).reshape(2, 4, 3)
            return Signal([-1, 0], terms).slowed(steps * stage.dt).delayed(wait * stage.dt)

        scene = body
        if "tethers" in stage.features:
            anchor = onset(body.position, 0.8 * stage.swing)
            scene = replace(scene, tethers=replace(body.tethers, anchor=anchor))
        if "force" in stage.features:
            size = stage.card.operating_point.stiffness * stage.swing
            scene = replace(scene, force=onset(0 * body.position, size))
        return Run(scene, stage.dt, wait + steps)

    # The base waits too, so that a multistep scheme's start-up plays no part.
    # A clock kept as a running sum of doubles may be off by half its last bit at each step.
    # A solver in singles may round the time to one.
    late = extra * stage.dt
    single = np.spacing(np.float32(late)) * (stage.card.numbers == "float32")
    slip = float(extra * np.spacing(late) + single) / 2 * stage.speed * 4
    return Relation(
        "time-translation",
        f"With the inputs {late:.3g} s later",
        after(4),
        after(4 + extra),
        lambda t: (t.positions[extra:], t.velocities[extra:]),
        slack=(slip, slip * stage.frequency),
    ).trial(stage.card, describe(body), "a dependence on the clock or on the step count")


def input_timing(stage: Stage) -> Iterator[Trial]:
    """A force that covers one whole step must act by that step's end, and not two steps early."""
    if "force" not in stage.features or stage.card.adaptive:
        yield Trial.not_applicable("input-timing", "It needs a force and a fixed step.")
        return
    mass, dt, kick = stage.card.operating_point.mass, stage.dt, stage.speed / 2
    pulse = np.zeros((3, 1, 1, 3))
    pulse[1, ..., 0] = mass * kick / dt
    run = Run(
        Scene(mass, np.zeros((1, 3)), force=Signal(dt * np.array([0, 4.75, 6.25]), pulse)), dt, 8
    )

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        speed = trajectories[0].velocities[:, 0, 0]
        measured = max(kick - speed[6], abs(speed[4]), 0.0)
        what = "Around a one-step pulse of force, {} of speed arrives in the wrong step"
        # An implicit multistep scheme passes on only part of a kick at first: BDF2 two thirds.
        return Check.against(measured, 0.45 * kick, "m/s", "convention", what, signal=kick)

    yield Trial("input-timing", "one free node", [run], judge, "a force read a step late or early")


def time_reversal(stage: Stage) -> Iterator[Trial]:
    """Undamped motion, sent back, retraces its path: to rounding, or to the scheme's order."""
    if stage.card.drag:
        yield Trial.not_applicable("time-reversal", "The card declares drag against the world.")
        return
    ladder = Ladder.of(stage, rows=4, coarsest=0.6, finest=0.005 if stage.full else 0.02)
    yield _there_and_back(ladder, undamped(lively(stage, 23, 4, SMOOTH, 0)))
    if stage.full and "contact" in stage.features:
        yield _there_and_back(ladder, undamped(lively(stage, 23, 4, stage.features, 0)))


def _there_and_back(ladder: Ladder, scene: Scene) -> Trial:
    def turn_back(run: Run, t: Trajectory) -> Scene:
        return replace(scene, position=t.positions[-1], velocity=-t.velocities[-1])

    return _two_legs("time-reversal", ladder, scene, turn_back, slice(None, None, -1))


def _two_legs(
    id: str, ladder: Ladder, scene: Scene, second: Callable[[Run, Trajectory], Scene], rows: slice
) -> Trial:
    """At each step size, a second run made from the first must repeat those rows of it."""
    card, first_runs = ladder.stage.card, ladder.runs(scene)
    name, cause = describe(scene), "hidden damping, or a state that the output does not show"
    what = {"time-reversal": "the way back", "restart": "a restarted run"}[
        id
    ] + " is {} off the path"

    def go_on(all_first: Sequence[Trajectory]) -> Trial | Check:
        start = 1 + max(
            (i for i, t in enumerate(all_first) if np.isnan(t.positions).any()), default=-1
        )
        runs, first = first_runs[start:], all_first[start:]
        if len(runs) < 2:
            return too_few_steps()
        paths = np.array([t.positions[rows] for t in first])
        second_runs = [
            replace(run, scene=second(run, t), steps=run.stride * (paths.shape[1] - 1))
            for run, t in zip(runs, first, strict=True)
        ]

        def judge(later: Sequence[Trajectory]) -> Check:
            return Refined(
                replace(ladder, dts=ladder.dts[start:]),
                np.array([t.positions for t in later]) - paths,
                floors(card, runs, first)[0] + floors(card, second_runs, later)[0],
                "m",
                signal=float(np.linalg.norm(np.ptp(paths[0], axis=0), axis=1).max()),
                smooth="contact" not in scene.features,
            ).vanishes(what)

        return Trial(id, name, second_runs, judge, cause)

    return Trial(id, name, first_runs, go_on, cause)


def restart(stage: Stage, base: Run) -> Iterator[Trial]:
    """A run resumed from its own middle goes on as before."""
    if stage.card.hidden_state:
        ladder = Ladder.of(stage, rows=4, coarsest=0.6, finest=0.02)
        scene = lively(stage, 24, 4, SMOOTH, ladder.duration)

        def resume(run: Run, t: Trajectory) -> Scene:
            return resumed(scene, ladder.times[1], t.positions[1], t.velocities[1])

        yield _two_legs("restart", ladder, scene, resume, slice(1, None))
        return
    middle, name = base.steps // 2 - 1, describe(base.scene)
    cause = "state kept between steps (if that is meant, declare `hidden_state: true`)"

    def go_on(trajectories: Sequence[Trajectory]) -> Trial:
        x, v = trajectories[0]
        rest = Run(
            resumed(base.scene, middle * base.dt, x[middle], v[middle]),
            base.dt,
            base.steps - middle,
        )
        return Relation("restart", "Restarted from mid-run", base, rest).trial(
            stage.card, name, cause
        )

    yield Trial("restart", name, [base], go_on, cause)


def repeat(stage: Stage, base: Run) -> Iterator[Trial]:
    """The same call gives the same answer, with another run between, and a batch agrees with it."""
    once, again = replace(base, alone=True), replace(base, alone=True)
    other = Run(lively(stage, 25, 3, stage.features, 0), stage.dt, 7, alone=True)
    same = Relation("repeat", "Run a second time", once, again)
    batched = Relation("batch", "Run alone and among others", base, once)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        first, _, second, among = trajectories
        checks = [same.judge(stage.card, first, second), batched.judge(stage.card, among, first)]
        return checks[0] if checks[1].outcome == "pass" else decisive(checks)

    cause = "state that leaks between runs, uninitialised memory, or unseeded randomness"
    yield Trial("repeat", describe(base.scene), [once, other, again, base], judge, cause)
