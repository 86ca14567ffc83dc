"""Whether a run stays inside what the card declares."""

from __future__ import annotations

import math

import numpy as np

from council.contract.card import Card
from council.contract.seat import Run
from council.contract.solver import Trajectory

_SLACK = 1 + 1e-9  # a limit may be met exactly, and then be passed by rounding


def allows_step(card: Card, dt: float) -> bool:
    envelope = card.envelope
    return (envelope.min_dt or 0) / _SLACK <= dt <= (envelope.max_dt or math.inf) * _SLACK


def displacement(run: Run, motion: Trajectory) -> float:
    """The farthest that a tethered node gets from its anchor, in any coordinate. m"""
    tethers, x = run.scene.tethers, motion.positions
    stretch = x - tethers.anchor(run.dt * run.stride * np.arange(len(x)))
    return float(np.abs(stretch[:, tethers.stiffness > 0]).max(initial=0))


def excess(card: Card, run: Run, motion: Trajectory) -> str:
    """How a run leaves the card's envelope, as a phrase; empty where it stays inside."""
    envelope, v = card.envelope, motion.velocities
    sizes = {"position": motion.extent[0]}
    if not math.sqrt(3) * motion.extent[1] <= envelope.speed:
        sizes["speed"] = np.sqrt((v * v).sum(-1).max())
    if envelope.displacement:
        sizes["displacement"] = displacement(run, motion)
    for name, size in sizes.items():
        if not size <= (limit := getattr(envelope, name)) * _SLACK:
            return f"{size:.3g} where the envelope's {name} is {limit:.3g}"
    if not allows_step(card, run.dt):
        name = "min_dt" if run.dt < card.operating_point.dt else "max_dt"
        return f"{run.dt:.3g} where the envelope's {name} is {getattr(envelope, name):.3g}"
    return ""
