"""How far a run of point masses goes, and whether that is inside what the card declares."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from council.contract.particles.card import ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.run import Span

if TYPE_CHECKING:
    from council.contract.seat import Run

_SLACK = 1 + 1e-9  # a limit may be met exactly, and then be passed by rounding


def allows_step(card: ParticleCard, dt: float) -> bool:
    envelope = card.envelope
    return (envelope.min_dt or 0) / _SLACK <= dt <= (envelope.max_dt or math.inf) * _SLACK


def displacement(run: Run, motion: Trajectory) -> float:
    """The farthest that a tethered node gets from its anchor, in any coordinate. m"""
    tethers, x = run.scene.tethers, motion.positions
    stretch = x - tethers.anchor(run.dt * run.stride * np.arange(len(x)))
    return float(np.abs(stretch[:, tethers.stiffness > 0]).max(initial=0))


def excess(card: ParticleCard, run: Run, motion: Trajectory) -> str:
    """How a run leaves the card's envelope, as a phrase; empty where it stays inside."""
    envelope, v = card.envelope, motion.velocities
    sizes = {"position": motion.extent[0]}
    if not math.sqrt(3) * motion.extent[1] <= envelope.speed:
        sizes["speed"] = np.sqrt((v * v).sum(-1).max())
    if envelope.displacement:
        sizes["displacement"] = displacement(run, motion)
    for name, size in sizes.items():
        limit = getattr(envelope, name)
        if not size <= limit * _SLACK:
            return f"{size:.3g} where the envelope's {name} is {limit:.3g}"
    if not allows_step(card, run.dt):
        name = "min_dt" if run.dt < card.operating_point.dt else "max_dt"
        return f"{run.dt:.3g} where the envelope's {name} is {getattr(envelope, name):.3g}"
    return ""


def reach(run: Run, motion: Trajectory) -> dict[str, Span]:
    scene = run.scene
    sizes = {
        "steps": run.steps,
        "nodes": len(scene.mass),
        "position": motion.extent[0],  # m, in any coordinate
        "speed": np.sqrt((motion.velocities**2).sum(-1).max()),
        "displacement": displacement(run, motion),
        "dt": run.dt,
    }
    spans = {name: (size, size) for name, size in sizes.items()}
    spans["mass"] = scene.mass.min(), scene.mass.max()
    ends = scene.position[scene.springs.pairs]
    if len(ends):
        lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)  # at the start
        spans["spring"] = lengths.min(), lengths.max()
        spans["steps with springs"] = spans["steps"]
    if scene.contact.stiffness:
        spans["nodes in contact"] = spans["nodes"]
    return spans
