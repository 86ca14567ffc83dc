"""Probes of what the card claims: its number format, and its speed envelope."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, decisive
from council.contract.particles.card import ParticleCard
from council.contract.particles.scales import axes
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.contract.transforms import rescaled
from council.domains.particles.selftest import scales

GAP_RATIO = 8  # convention: between one gap and the next
SMALLEST_GAP = 4  # rounding bounds: two errors of one bound each then stay under half of it
TOP_SPEED = 0.99  # convention: the share of the envelope's speed at which a clamp is sought
SLOWER, SAME_SHARE = 2, 1e-3  # conventions: a loss that scales down with the speed is no clamp
TOLL_ERRORS = 5  # the toll holds the first speed three times and the second twice, each rounded


def resolution(card: ParticleCard) -> Trial:
    """Nodes that differ by rising gaps must still differ by them a step later."""
    dt, mass = card.operating_point.dt, card.operating_point.mass
    along = scales.direction(card)
    # Irrational values, which lie on no grid.
    x = scales.length(card) / math.sqrt(3) * along
    v = scales.speed(card) / math.sqrt(3) * along
    lone = Run(Scene(mass, [x], [v]), dt, 1)
    bound = rounding_bound(card, lone, Trajectory(2 * x, 2 * v))
    x_gaps = _gaps(SMALLEST_GAP * bound.position, x[0])
    v_gaps = _gaps(SMALLEST_GAP * bound.velocity, v[0])
    resting = Scene(mass, x + np.outer(x_gaps, (1, 0, 0)))
    moving = Scene(mass, np.tile(x, (len(v_gaps), 1)), v + np.outer(v_gaps, (1, 0, 0)))

    def judge(answers: Sequence[Trajectory]) -> Check:
        kept = math.exp(-card.drag * dt)
        return decisive(
            [
                _resolved("positions", "m", x_gaps, answers[0].positions[1, :, 0]),
                _resolved("velocities", "m/s", v_gaps, answers[1].velocities[1, :, 0] / kept),
            ]
        )

    runs = [Run(scene, dt, 1, alone=True) for scene in (resting, moving)]
    cause = "coarser numbers than the card's `numbers` declares"
    return Trial("resolution", "free masses that differ by tiny amounts", runs, judge, cause)


def _gaps(least: float, most: float) -> Array:
    """Zero, then rising gaps."""
    powers = np.arange(math.log(most / least, GAP_RATIO))
    return np.append(0, least * float(GAP_RATIO) ** powers)


def _resolved(name: str, unit: str, gaps: Array, seen: Array) -> Check:
    if len(gaps) == 1:
        message = f"The card's numbers are too coarse to resolve its operating point's {name}."
        return Check(outcome="inconclusive", message=message)
    misread = np.abs(seen - seen[0] - gaps) > gaps / 2
    lost = gaps[misread].max(initial=0)
    if lost:
        message = (
            f"Two {name} {lost:.2g} {unit} apart are not told apart, though the card's "
            f"numbers resolve {gaps[1]:.2g} {unit}."
        )
    else:
        message = (
            f"Two {name} {gaps[1]:.2g} {unit} apart stay apart, as the card's numbers promise."
        )
    return Check(
        outcome="fail" if lost else "pass",
        measured=lost,
        limit=gaps[1] / 2,
        unit=unit,
        limit_origin="derived",
        message=message,
    )


def speed_clamp(card: ParticleCard) -> Trial:
    """A clamp takes its whole toll in the first step. Drag takes about as much in the second."""
    dt = card.operating_point.dt
    units = np.eye(3)[: axes(card)]
    directions = np.vstack([units, -units, scales.direction(card)])
    top = TOP_SPEED * min(card.envelope.speed, card.envelope.position / dt)
    scene = Scene(card.operating_point.mass, -top * dt * directions, top * directions)
    run = Run(scene, dt, 2, alone=True)
    slower = Run(rescaled(scene, length=1 / SLOWER), dt, 2, alone=True)

    def speeds_of(motion: Trajectory) -> Array:
        """In the first step and the second. A clamp may cut the velocity, or only the distance."""
        x, v = motion
        speeds = np.einsum("stnk,nk->tsn", [v[1:], np.diff(x, axis=0) / dt], directions)
        return speeds.reshape(2, -1)

    def judge(answers: Sequence[Trajectory]) -> Check:
        first, second = speeds_of(answers[1])
        toll = top - first - 2 * np.maximum(first - second, 0)
        bound = rounding_bound(card, run, answers[1])
        limit = TOLL_ERRORS * (bound.velocity + bound.position / dt) + top * (card.drag * dt) ** 2
        loss = f"free mass at {top:.4g} m/s loses {{}} to a clamp"
        what = f"A {loss}"
        if toll.max() > limit:
            scaled_up = SLOWER * speeds_of(answers[0])[0]
            if np.abs(scaled_up - first).max() < SAME_SHARE * first.min():
                message = "A slow mass loses the same share of its speed, so no clamp can be seen."
                return Check(outcome="inconclusive", message=message)
            reported = slice(len(directions))  # the rest come from the distance covered
            held = first[reported] if toll[reported].max() > limit else first
            what = f"Speed is clamped at {held.min():.4g} m/s: a {loss}"
        return Check.against(max(toll.max(), 0), limit, "m/s", "derived", what, signal=top)

    cause = "a hidden speed limit or an overflow; remove it, or lower the card's `envelope.speed`"
    return Trial("speed-clamp", "free masses at the envelope's speed", [slower, run], judge, cause)
