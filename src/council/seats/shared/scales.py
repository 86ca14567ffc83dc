"""The scales on which scenes are built, taken from the card."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array
from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.envelope import allows_step
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Scene
from council.contract.seat import Effort

SMOOTH: frozenset[Feature] = frozenset({"springs", "cubic", "tethers", "force", "area"})
# Conventions that bound the cost of a scene.
FINEST_PHASE = 1 / 64  # ω·dt: a finer step is doubled
MOST_STEP_PAIRS = 512
# Convention: a start keeps this share of its scale, so that sums are exact in a single's 24 bits.
GRID_SHARE = 2.0**-18
_NO_QUANTUM = 2.0**-100  # for floats: a power of two far under any scene's scale


def power_of_two(at_most: float) -> float:
    return 2.0 ** math.floor(math.log2(at_most))


@dataclass(frozen=True)
class SceneScales:
    card: ParticleCard
    effort: Effort

    @cached_property
    def features(self) -> frozenset[Feature]:
        return frozenset(self.card.features)

    @property
    def full(self) -> bool:
        return self.effort != "short"

    @property
    def axes(self) -> int:
        return axes(self.card)

    @property
    def frequency(self) -> float:
        """rad/s"""
        return self.card.operating_point.frequency

    @property
    def damping(self) -> float:
        """The operating point's, up to a damping ratio of ½, so that scenes swing. N·s/m"""
        point = self.card.operating_point
        return min(point.damping, point.mass * self.frequency)

    @cached_property
    def swing(self) -> float:
        """How far a node typically moves, m."""
        return swing(self.card)

    @property
    def length(self) -> float:
        """How far neighbours stand apart, m."""
        return 4 * self.swing

    @property
    def speed(self) -> float:
        """How fast a node typically moves, m/s."""
        return speed(self.card)

    @cached_property
    def dt(self) -> float:
        """The operating point's step, doubled until a few hundred steps show a swing."""
        dt = self.card.operating_point.dt
        while self.frequency * dt < FINEST_PHASE and self.allows(2 * dt):
            dt *= 2
        return dt

    def for_scene(self, scene: Scene) -> SceneScales:
        """With the order that the card claims for this scene."""
        if not scene.features & {"links", "plane"}:
            return self
        order = 1 if "plane" in scene.features else self.card.link_order
        return SceneScales(self.card.model_copy(update={"order": order}), self.effort)

    def step_for(self, phase: float) -> float:
        """The operating point's step times a power of two, nearest to `phase` radians."""
        dt = self.card.operating_point.dt
        return dt * 2.0 ** round(math.log2(phase / (self.frequency * dt)))

    def steps_for(self, phase: float) -> int:
        """The even number of steps of `dt` that covers about `phase` radians."""
        pairs = round(phase / (2 * self.frequency * self.dt))
        return 2 * max(1, min(MOST_STEP_PAIRS, pairs))

    def allows(self, dt: float) -> bool:
        return allows_step(self.card, dt)

    def vectors(self, rng: np.random.Generator, count: int, size: float) -> Array:
        """(count, 3) vectors in random directions, from 0.6 to 1 times `size` long."""
        vectors = rng.normal(size=(count, 3))
        vectors[:, self.axes :] = 0
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors / lengths * size * rng.uniform(0.6, 1, (count, 1))

    def rotation(self, rng: np.random.Generator) -> Array:
        """A random rotation, about z where the solver is planar."""
        q, r = np.linalg.qr(rng.normal(size=(self.axes, self.axes)))
        q *= np.sign(np.diag(r))
        q[:, 0] *= np.sign(np.linalg.det(q))
        matrix = np.eye(3)
        matrix[: self.axes, : self.axes] = q
        return matrix

    def on_position_grid(self, value: ArrayLike) -> Array:
        grid = self.card.grid
        quantum = grid.position if grid else _NO_QUANTUM
        return _snap(value, quantum, self.swing)

    def on_velocity_grid(self, value: ArrayLike) -> Array:
        grid = self.card.grid
        quantum = grid.velocity_quantum(self.dt) if grid else _NO_QUANTUM
        return _snap(value, quantum, self.speed)


def _snap(value: ArrayLike, quantum: float, scale: float) -> Array:
    """To an even number of quanta, and to about 18 bits of `scale`, so that sums are exact."""
    grid = quantum * max(2.0, power_of_two(scale * GRID_SHARE / quantum))
    return np.round(np.asarray(value) / grid) * grid
