"""Scenes at the step, the stiffness and the damping that the card states, however stiff."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import OperatingPoint, ParticleCard
from council.contract.particles.scene import Scene, Springs, Tethers
from council.contract.particles.signal import Signal

Mount = Literal["springs", "tethers"]
# Conventions: how many times each limit of the envelope holds what these scenes start with.
LENGTHS_IN_POSITION = 16
SPEEDS_IN_SPEED = 8
ALONG, ACROSS = np.eye(3)[:2]


@dataclass(frozen=True)
class OwnStep:
    card: ParticleCard

    @property
    def point(self) -> OperatingPoint:
        return self.card.operating_point

    @property
    def dt(self) -> float:
        return self.point.dt

    @property
    def length(self) -> float:
        """Of a spring, m."""
        return min(self.point.length, self.card.envelope.position / LENGTHS_IN_POSITION)

    @property
    def speed(self) -> float:
        """The most that a scene starts with, m/s."""
        return self.card.envelope.speed / SPEEDS_IN_SPEED

    @property
    def stretch(self) -> float:
        """The most that a spring or a tether starts with, m."""
        room = (self.card.envelope.displacement or math.inf) / 4
        return min(self.length / 8, self.speed / self.point.frequency, room)

    @property
    def mounts(self) -> list[Mount]:
        every: tuple[Mount, ...] = ("springs", "tethers")
        return [mount for mount in every if mount in self.card.features]

    def oscillators(
        self, mount: Mount, stretch: Sequence[float], rate: Sequence[float], damping: float
    ) -> Oscillators:
        """One for each `stretch` and `rate`, side by side, with the operating point's k and m."""
        point = self.point
        q = np.outer(np.array(stretch), ALONG)
        v = np.outer(np.array(rate), ALONG)
        places = np.outer(np.arange(len(q)), ACROSS) * self.length
        if mount == "tethers":
            tethers = Tethers(point.stiffness, damping, places)
            return Oscillators(Scene(point.mass, places + q, v, tethers=tethers), 0.0)
        arms = (q + self.length * ALONG) / 2
        pairs = np.arange(2 * len(q)).reshape(2, -1).T
        springs = Springs(pairs, point.stiffness, damping, self.length)
        x = np.vstack([places + arms, places - arms])
        # Two masses of 2m have the reduced mass m.
        return Oscillators(Scene(2 * point.mass, x, np.vstack([v, -v]) / 2, springs), self.length)

    def loaded(self, lone: Oscillators, load: float) -> Scene | None:
        """One oscillator, pulled along x by `load` newtons. None if the card has no way to."""
        scene, features = lone.scene, self.card.features
        is_pair = len(scene.mass) == 2
        if "force" in features:
            ends = np.array([1, -1])[: len(scene.mass)]
            return replace(scene, force=Signal.polynomial(np.outer(ends * load, ALONG)))
        if "gravity" not in features or (is_pair and "pins" not in features):
            return None
        pinned = np.arange(len(scene.mass)) == 1
        gravity = load / self.point.mass * ALONG
        mass = np.full_like(scene.mass, self.point.mass)
        return replace(scene, mass=mass, pinned=pinned, gravity=gravity)


@dataclass(frozen=True)
class Oscillators:
    """Lone tethered nodes, or pairs on springs, that lie along x."""

    scene: Scene
    rest_length: float  # m; zero for tethers

    def relative(self, vectors: Array) -> Array:
        """(rows, oscillators, 3): of each pair's first node from its second, or as they are."""
        if not self.rest_length:
            return vectors
        first, second = np.split(vectors, 2, axis=1)
        return first - second

    def stretch(self, positions: Array) -> Array:
        """(rows, oscillators) m"""
        return self.relative(positions)[..., 0] - self.rest_length
