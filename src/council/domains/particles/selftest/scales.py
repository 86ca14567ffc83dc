"""The sizes of the probes, taken from the card."""

from __future__ import annotations

import math

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.seat import Run

MOST_STEPS = 4000  # convention: bounds the cost of a probe
STEPS_A_RADIAN = 256  # convention: the most, which makes about 1,600 steps a swing


def length(card: ParticleCard) -> float:
    return min(card.operating_point.length, card.envelope.position / 4)


def speed(card: ParticleCard) -> float:
    """A gentle speed: it covers `length` while a tether turns through ten radians."""
    return min(length(card) * card.operating_point.frequency / 10, card.envelope.speed / 4)


def direction(card: ParticleCard) -> Array:
    """A unit vector with components of unlike sizes and both signs."""
    return np.array([0.6, -0.8, 0]) if card.planar else np.array([0.48, -0.64, 0.6])


def step(card: ParticleCard) -> float:
    """The card's dt, or a longer one where a swing would take over 1,600 steps."""
    point = card.operating_point
    rate = max(point.frequency, point.damping / point.mass, card.drag)
    dt = max(point.dt, 1 / (STEPS_A_RADIAN * rate))
    return min(dt, card.envelope.max_dt or math.inf)


def run_for(card: ParticleCard, scene: Scene, duration: float) -> Run:
    dt = step(card)
    return Run(scene, dt, min(math.ceil(duration / dt), MOST_STEPS), alone=True)
