"""How a body at rest answers no drive, opposite drives and a doubled drive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic.compare import Relation, gap_figure
from council.seats.shared.bodies import calm, describe, loaded
from council.seats.shared.stage import Stage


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
    lone, drive = calm(stage, 28, 4, {"tethers"}), _drive(stage, 4, 0.7 * stage.swing)
    yield Relation(
        id,
        "With the drive doubled and the answer halved",
        _driven(stage, lone, drive),
        _driven(stage, lone, 2 * drive),
        lambda t: ((t.positions + lone.position) / 2, t.velocities / 2),
        gain=(0.5, 0.5),
    ).trial(stage.card, describe(lone), cause)
