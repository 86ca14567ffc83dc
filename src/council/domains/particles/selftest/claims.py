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
from council.domains.particles.selftest import scales

RUNG = 8  # the ratio between the gaps on a ladder


def resolution(card: ParticleCard) -> Trial:
    """Nodes that differ by a ladder of gaps must still differ by them a step later."""
    dt, mass, along = card.operating_point.dt, card.operating_point.mass, scales.direction(card)
    # Irrational values, which lie on no grid.
    x, v = scales.length(card) / math.sqrt(3) * along, scales.speed(card) / math.sqrt(3) * along
    lone = Run(Scene(mass, [x], [v]), dt, 1)
    bound = rounding_bound(card, lone, Trajectory(2 * x, 2 * v))
    # Two errors of one bound each stay under half of the smallest gap.
    x_gaps, v_gaps = _ladder(4 * bound.position, x[0]), _ladder(4 * bound.velocity, v[0])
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


def _ladder(least: float, most: float) -> Array:
    """Zero, then rising gaps."""
    return np.append(0, least * float(RUNG) ** np.arange(math.log(most / least, RUNG)))


def _resolved(name: str, unit: str, gaps: Array, seen: Array) -> Check:
    if len(gaps) == 1:
        message = f"The card's numbers are too coarse to resolve its operating point's {name}."
        return Check(outcome="inconclusive", message=message)
    lost = gaps[np.abs(seen - seen[0] - gaps) > gaps / 2].max(initial=0)
    return Check(
        outcome="fail" if lost else "pass",
        measured=lost,
        limit=gaps[1] / 2,
        unit=unit,
        limit_origin="derived",
        message=f"Two {name} {lost:.2g} {unit} apart are not told apart, though the card's "
        f"numbers resolve {gaps[1]:.2g} {unit}."
        if lost
        else f"Two {name} {gaps[1]:.2g} {unit} apart stay apart, as the card's numbers promise.",
    )


def speed_clamp(card: ParticleCard) -> Trial:
    """A clamp takes its whole toll in the first step. Drag takes about as much in the second."""
    dt, units = card.operating_point.dt, np.eye(3)[: axes(card)]
    directions = np.vstack([units, -units, scales.direction(card)])
    top = 0.99 * min(card.envelope.speed, card.envelope.position / dt)
    scene = Scene(card.operating_point.mass, -top * dt * directions, top * directions)
    run = Run(scene, dt, 2, alone=True)

    def judge(answers: Sequence[Trajectory]) -> Check:
        x, v = answers[0]
        # A clamp may cut the velocity, or only the distance covered.
        speeds = np.einsum("stnk,nk->tsn", [v[1:], np.diff(x, axis=0) / dt], directions)
        first, second = speeds.reshape(2, -1)
        toll = top - first - 2 * np.maximum(first - second, 0)
        bound = rounding_bound(card, run, answers[0])
        limit = 5 * (bound.velocity + bound.position / dt) + top * (card.drag * dt) ** 2
        what = f"A free mass at {top:.4g} m/s loses {{}} to a clamp"
        if toll.max() > limit:
            held = first[: len(directions)] if toll[: len(directions)].max() > limit else first
            what = f"Speed is clamped at {held.min():.4g} m/s: a{what[1:]}"
        return Check.against(max(toll.max(), 0), limit, "m/s", "derived", what, signal=top)

    cause = "a hidden speed limit or an overflow; remove it, or lower the card's `envelope.speed`"
    return Trial("speed-clamp", "free masses at the envelope's speed", [run], judge, cause)
