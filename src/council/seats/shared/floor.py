"""Scenes on the plane.

An impact or a stop falls between two steps, so its error is ragged and cannot be extrapolated.
Such a scene is judged at one step, against what a first-order scheme may be off there. Two scenes
are free of that, and show the constants sharply: a slide that never stops, and a weightless bounce.
Friction is tested in lasting contact only, since sound methods disagree on it within an impact.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Plane, Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Effort, Run
from council.seats.shared.refinement import Ladder
from council.seats.shared.rigs import can_weigh, upward, weighed
from council.seats.shared.scales import SceneScales

# Convention: how many steps' travel a path may be off. The moment of an impact costs up to two, the
# speed at it one, and the flight one. The rest is for contacts that take a few steps to act.
STEPS_OFF = 8
# Convention: where no step's error enters, the share of a speed or a swing that is left for an
# iteration or a smoothed law. It is a fifth of the smallest fault that a seat must catch.
SHARP = 2e-4
THROW_STEPS = 32  # convention: long enough for a contact that takes a few steps
_FINE = {"short": 0.005, "standard": 0.0025, "thorough": 0.0006}  # convention: ω·dt
_MASSES = (1.0, 0.55, 1.7, 0.8)  # of the operating point's, in turn
_HEADINGS = (0.0, 45.0, 110.0, 200.0)  # degrees from x: along an axis, between two, and oblique
NO_WEIGHT = "Without `gravity` or `force`, nothing presses a node to the plane."


@dataclass(frozen=True)
class Floor:
    """The plane through the origin that faces upward."""

    stated: ParticleCard
    effort: Effort

    @cached_property
    def scales(self) -> SceneScales:
        return SceneScales(self.stated.resolved, self.effort)

    @property
    def card(self) -> ParticleCard:
        return self.scales.card

    @property
    def up(self) -> Array:
        return upward(self.card)

    @property
    def has_weight(self) -> bool:
        return can_weigh(self.card)

    @cached_property
    def fine_step(self) -> float:
        """As near to the effort's as the number format and the envelope allow."""
        finest = Ladder.of(self.scales, finest=_FINE[self.effort]).dts[-1]
        dt = self.scales.step_for(_FINE[self.effort])
        if self.card.adaptive and self.scales.allows(dt):  # its ladder ends far sooner
            return dt
        return finest

    @cached_property
    def ladder(self) -> Ladder:
        """For a slide that never stops."""
        card = self.card.model_copy(update={"order": 1})
        return Ladder.of(SceneScales(card, self.effort), rows=4, finest=_FINE[self.effort])

    @property
    def own_step(self) -> float:
        """For nodes with no springs, to which no step is stiff."""
        return max(self.stated.operating_point.dt, self.scales.dt)

    def spots(self, count: int) -> Array:
        """Points on the plane along x, about the origin and half a length apart."""
        along = (np.arange(count) - (count - 1) / 2) * self.scales.length / 2
        return np.outer(along, [1, 0, 0])

    def headings(self, count: int) -> Array:
        """Unit vectors in the plane. A planar solver has only two."""
        angles = np.radians(np.resize(_HEADINGS, count))
        if self.card.planar:
            return np.outer(np.sign(np.cos(angles)), [1, 0, 0])
        return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])

    def nodes(self, position: Array, velocity: ArrayLike = 0.0) -> Scene:
        """Free nodes of unequal masses."""
        mass = self.card.operating_point.mass * np.resize(_MASSES, len(position))
        return Scene(mass, position, velocity)

    def under(self, body: Scene, gravity: Array, restitution: float, friction: float) -> Scene:
        scene = replace(body, plane=Plane(self.up, 0.0, restitution, friction))
        return weighed(self.card, scene, gravity)

    def slide(self, dt: float, steps: int, friction: float) -> Slide:
        """Nodes that friction stops in three quarters of the run, after about a swing."""
        stopping = 0.75 * steps * dt
        speed = min(2 * self.scales.speed, 2 * self.scales.swing / stopping)
        braking = speed / stopping
        body = self.nodes(self.spots(len(_HEADINGS)), speed * self.headings(len(_HEADINGS)))
        scene = self.under(body, -self.up * braking / friction, 0.0, friction)
        return Slide(Run(scene, dt, steps), speed, braking)

    def steady_slide(self, duration: float, friction: float) -> tuple[Scene, float]:
        """Nodes that lose half of their speed in `duration`, and that braking in m/s²."""
        speed = min(2 * self.scales.speed, 2 * self.scales.swing / duration)
        braking = speed / duration / 2 * math.exp(-self.card.drag * duration)
        headings = np.roll(self.headings(len(_HEADINGS)), -1, axis=0)
        body = self.nodes(self.spots(len(_HEADINGS)), speed * headings)
        return self.under(body, -self.up * braking / friction, 0.0, friction), braking

    def throw(self, restitution: float) -> Run:
        """Weightless nodes that strike a smooth plane halfway, each at another moment of a step."""
        dt, speed = self.fine_step, self.scales.speed
        count = len(_HEADINGS)
        heights = speed * dt * (THROW_STEPS / 2 + (np.arange(count) + 0.5) / count)
        velocity = speed * (self.headings(count) / 4 - self.up)
        body = self.nodes(self.spots(count) + np.outer(heights, self.up), velocity)
        return Run(self.under(body, 0 * self.up, restitution, 0.0), dt, THROW_STEPS)

    def leaves_at(self, run: Run, motion: Trajectory, due: Array, source: str) -> Check:
        """Whether thrown nodes end with the velocities `due`, which `source` gives."""
        speed = self.scales.speed
        gap = float(np.abs(motion.velocities[-1] - due).max())
        limit = SHARP * speed + rounding_bound(self.card, run, motion).velocity
        limit += speed * run.steps * (self.card.drag * run.dt) ** 2
        leaving = float((motion.velocities[-1] @ self.up).mean())
        what = (
            f"With a restitution of {run.scene.plane.restitution:g}, weightless nodes that strike "
            f"at {speed:.4g} m/s leave at {leaving:.4g} m/s, which is {{}} off {source}"
        )
        return Check.against(gap, limit, "m/s", "convention", what, signal=speed)

    def allowance(self, run: Run, motion: Trajectory, speed: float) -> float:
        """How far a first-order scheme may be off, m, where nodes move at up to `speed`."""
        return STEPS_OFF * speed * run.dt + rounding_bound(self.card, run, motion).position


@dataclass(frozen=True)
class Slide:
    run: Run
    speed: float  # m/s at the start
    braking: float  # m/s²
