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
from council.domains.particles.seats.metamorphic.compare import Relation, States, gap_figure
from council.seats.shared.bodies import calm, describe, loaded
from council.seats.shared.scales import SceneScales

LIVE_MARGIN = 2  # a peak must be this many limits, as for any check to be live


def _driven(scales: SceneScales, body: Scene, drive: Array) -> Run:
    """A kick that would swing each node by `drive` metres, and a push along with it."""
    stiffness = scales.card.operating_point.stiffness if "force" in scales.features else 0.0
    push = drive * stiffness / 4
    scene = replace(body, velocity=drive * scales.frequency, force=Signal.polynomial(push))
    return Run(scene, scales.dt, scales.steps_for(2))


def _drive(scales: SceneScales, nodes: int, swing: float) -> Array:
    velocity = scales.vectors(np.random.default_rng(nodes), nodes, swing * scales.frequency)
    return scales.on_velocity_grid(velocity) / scales.frequency


def _peak(trajectory: Trajectory) -> float:
    return float(np.abs(trajectory.positions - trajectory.positions[0]).max())


def quiescence(scales: SceneScales) -> Iterator[Trial]:
    """A body in equilibrium stays there; the same body, kicked, moves."""
    body = loaded(scales, calm(scales, 26, 5, scales.features))
    still = Run(body, scales.dt, scales.steps_for(2))
    kicked = replace(
        still, scene=replace(body, velocity=_drive(scales, 5, scales.swing) * scales.frequency)
    )

    cause = "a force where there should be none: built-in gravity, a wrong rest length or area"

    def at_rest(motion: Trajectory) -> States:
        return np.broadcast_to(body.position, motion.positions.shape), 0 * motion.velocities

    # A sweep meets the load before the tether that bears it, and so moves the body a little.
    stays = Relation(
        "quiescence", "Left in equilibrium under a load", still, still, at_rest, gain=(0, 0)
    )

    def judge(trajectories: Sequence[Trajectory]) -> Check | Trial:
        moved, left = trajectories
        limit = rounding_bound(scales.card, still, left).position
        gaps = np.abs(left.positions - body.position)
        what = "A body left in equilibrium moves by {}"
        check = Check.against(float(gaps.max()), limit, "m", "derived", what, signal=_peak(moved))
        if check.outcome != "fail":
            return check
        check = check.showing(gap_figure(still, gaps, limit, "m"))
        if "force" not in body.features:
            return check
        return stays.gap(scales.card, check).retrial("quiescence", describe(body), cause)

    yield Trial("quiescence", describe(body), [kicked, still], judge, cause)


def impulse_reflection(scales: SceneScales) -> Iterator[Trial]:
    """A flat body, struck from either side, answers in mirror image."""
    body = calm(scales, 27, 5 if scales.axes == 3 else 2, scales.features, flat=True)
    normal = np.eye(3)[scales.axes - 1]
    if scales.card.planar:
        line = scales.on_position_grid(np.outer([0.3, 1.3], [scales.length, 0, 0]))
        body = replace(
            body, position=line, tethers=replace(body.tethers, anchor=Signal.polynomial(line))
        )
    sizes = np.linspace(-0.6, 0.9, len(body.mass))[:, None]
    drive = scales.on_velocity_grid(sizes * normal * scales.speed) / scales.frequency
    mirror = 1 - 2 * normal
    yield Relation(
        "impulse-reflection",
        "Struck from the other side",
        _driven(scales, body, drive),
        _driven(scales, body, -drive),
        lambda motion: (motion.positions * mirror, motion.velocities * mirror),
    ).trial(scales.card, describe(body), "a bias, or rounding that treats negatives differently")


def amplitude_monotonicity(scales: SceneScales) -> Iterator[Trial]:
    """Twice the drive gives more motion; where the scene is linear, exactly twice as much."""
    id, cause = "amplitude-monotonicity", "a hidden clamp, a dead zone or an overflow"
    body = calm(scales, 28, 5, scales.features)
    runs = [_driven(scales, body, _drive(scales, 5, scales.swing / 2) * gain) for gain in (1, 2)]

    def grows(trajectories: Sequence[Trajectory]) -> Check:
        single, double = map(_peak, trajectories)
        limit = 0.0
        for run, motion in zip(runs, trajectories, strict=True):
            limit += rounding_bound(scales.card, run, motion).position
        if single < LIVE_MARGIN * limit and double <= single + limit:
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
    lone = calm(scales, 28, 4, {"tethers"})
    drive = _drive(scales, 4, 0.7 * scales.swing)
    yield Relation(
        id,
        "With the drive doubled and the answer halved",
        _driven(scales, lone, drive),
        _driven(scales, lone, 2 * drive),
        lambda motion: ((motion.positions + lone.position) / 2, motion.velocities / 2),
        gain=(0.5, 0.5),
    ).trial(scales.card, describe(lone), cause)
