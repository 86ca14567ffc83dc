"""How a body at rest answers no drive, opposite drives and a doubled drive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check
from council.contract.rounding import resolution, rounding_bound
from council.contract.scene import Scene, Springs
from council.contract.seat import Run, Trial
from council.contract.signal import Array, Signal
from council.contract.solver import Trajectory
from council.seats.metamorphic.compare import Relation, gap_figure
from council.seats.shared.bodies import calm, describe, loaded
from council.seats.shared.stage import Stage, power_of_two


def _driven(stage: Stage, body: Scene, drive: Array) -> Run:
    """A kick that would swing each node by `drive` metres, and a push along with it."""
    push = drive * stage.card.operating_point.stiffness / 4 * ("force" in stage.features)
    scene = replace(body, velocity=drive * stage.frequency, force=Signal.polynomial(push))
    return Run(scene, stage.dt, stage.steps_for(2))


def _drive(stage: Stage, nodes: int, swing: float) -> Array:
    velocity = stage.vectors(np.random.default_rng(nodes), nodes, swing * stage.frequency)
    return stage.on_velocity_grid(velocity) / stage.frequency


def _peak(trajectory: Trajectory) -> float:
    return float(np.abs(trajectory.positions - trajectory.positions[0]).max())


def quiescence(stage: Stage) -> Iterator[Trial]:
    """A body in equilibrium stays there; the same body, kicked, moves."""
    body = loaded(stage, calm(stage, 26, 5, stage.features))
    still = Run(body, stage.dt, stage.steps_for(2))
    kicked = replace(
        still, scene=replace(body, velocity=_drive(stage, 5, stage.swing) * stage.frequency)
    )

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        moved, left = trajectories
        limit = rounding_bound(stage.card, still, left).position
        gaps = np.abs(left.positions - body.position)
        what = "A body left in equilibrium moves by {}"
        check = Check.against(float(gaps.max()), limit, "m", "derived", what, signal=_peak(moved))
        return (
            check.showing(gap_figure(still, gaps, limit, "m")) if check.outcome == "fail" else check
        )

    cause = "a force where there should be none: built-in gravity, a wrong rest length or area"
    yield Trial("quiescence", describe(body), [kicked, still], judge, cause)


def impulse_reflection(stage: Stage) -> Iterator[Trial]:
    """A flat body, struck from either side, answers in mirror image."""
    body = calm(stage, 27, 5 if stage.axes == 3 else 2, stage.features, flat=True)
    normal = np.eye(3)[stage.axes - 1]
    if stage.card.planar:
        line = stage.on_position_grid(np.outer([0.3, 1.3], [stage.length, 0, 0]))
        body = replace(
            body, position=line, tethers=replace(body.tethers, anchor=Signal.polynomial(line))
        )
    sizes = np.linspace(-0.6, 0.9, len(body.mass))[:, None]
    drive = stage.on_velocity_grid(sizes * normal * stage.speed) / stage.frequency
    mirror = 1 - 2 * normal
    yield Relation(
        "impulse-reflection",
        "Struck from the other side",
        _driven(stage, body, drive),
        _driven(stage, body, -drive),
        lambda t: (t.positions * mirror, t.velocities * mirror),
    ).trial(stage.card, describe(body), "a bias, or rounding that treats negatives differently")


def amplitude_monotonicity(stage: Stage) -> Iterator[Trial]:
    """Twice the drive gives more motion; where the scene is linear, exactly twice as much."""
    id, cause = "amplitude-monotonicity", "a hidden clamp, a dead zone or an overflow"
    body = calm(stage, 28, 5, stage.features)
    runs = [_driven(stage, body, _drive(stage, 5, stage.swing / 2) * gain) for gain in (1, 2)]

    def grows(trajectories: Sequence[Trajectory]) -> Check:
        single, double = map(_peak, trajectories)
        limit = sum(
            rounding_bound(stage.card, *pair).position
            for pair in zip(runs, trajectories, strict=True)
        )
        if single < 2 * limit and double <= single + limit:
            return Check(outcome="inconclusive", message="The drive moved the body too little.")
        return Check(
            outcome="pass" if double > single + limit else "fail",
            measured=double - single,
            limit=limit,
            bound="at least",
            unit="m",
            limit_origin="derived",
            message=f"Doubling the drive takes the peak from {single:.3g} m to {double:.3g} m.",
        )

    yield Trial(id, describe(body), runs, grows, cause)
    lone = calm(stage, 28, 4, {"tethers"})
    for swing in sorted({stage.swing, stage.widest_swing}):
        drive = _drive(stage, 4, 0.7 * swing)
        yield Relation(
            id,
            f"With a drive of {0.7 * swing:.3g} m doubled and the answer halved",
            _driven(stage, lone, drive),
            _driven(stage, lone, 2 * drive),
            lambda t: ((t.positions + lone.position) / 2, t.velocities / 2),
            gain=(0.5, 0.5),
        ).trial(stage.card, describe(lone), cause)
    if "springs" in stage.features and "tethers" not in stage.features:
        # With no place to rest, only this shows a body that falls asleep.
        yield _faint_drive(stage).trial(stage.card, "two nodes on a spring", cause)


def _faint_drive(stage: Stage) -> Relation:
    """A pair that swings along its own line is linear, down to near the format's quantum."""
    point, line = stage.card.operating_point, np.array([[-0.5, 0, 0], [0.5, 0, 0]])
    x = stage.on_position_grid(line * stage.length)
    pair = Scene(
        point.mass,
        x,
        springs=Springs([[0, 1]], point.stiffness / 2, stage.damping / 4, x[1, 0] - x[0, 0]),
    )
    loud = Run(replace(pair, velocity=line * stage.speed), stage.dt, stage.steps_for(2))
    quantum = resolution(stage.card, stage.dt, stage.length, stage.speed)
    noise = loud.steps * (quantum.position + quantum.velocity / stage.frequency)
    gain = max(2, power_of_two(stage.swing / (1000 * noise)))
    return Relation(
        "amplitude-monotonicity",
        f"With the drive divided by {gain:.3g} and the answer multiplied",
        loud,
        replace(loud, scene=replace(pair, velocity=line * stage.speed / gain)),
        lambda t: (x + (t.positions - x) * gain, t.velocities * gain),
        gain=(gain, gain),
    )
