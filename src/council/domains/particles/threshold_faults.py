"""Faults that set in only late in a run, in a large scene or in a short spring.

Each is gross once it sets in. Its size says where that is, so a smaller one hides further out.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Fault
from council.contract.particles.card import ParticleCard
from council.contract.particles.scales import swing
from council.contract.particles.scene import Scene
from council.contract.wrapper import Wrapper
from council.domains.particles.wrappers import MotionArrays, with_velocities, wrapper

# Every number here is a convention.
FAMILY = "threshold"
SPEED_LEFT = 0.5
LATE = (0.1, 0.01, 0.001, 0.0002)
LARGE_OR_SHORT = (0.1, 0.03, 0.01)


def threshold_faults() -> Iterator[Fault]:
    yield Fault(FAMILY, "late", "nodes move at half speed after 1/{} steps", _late, LATE)
    text = "nodes past the first 1/{} move at half speed"
    yield Fault(FAMILY, "many", text, _many, LARGE_OR_SHORT)
    text = "springs that start under {} of the usual length exert no force"
    yield Fault(FAMILY, "short", text, _short, LARGE_OR_SHORT, "springs")
    text = "among over 1/{} nodes, those that start apart from all others never collide"
    yield Fault(FAMILY, "stale-neighbours", text, _stale, LARGE_OR_SHORT, "contact")


def _late(card: ParticleCard, size: float) -> Wrapper:
    return _slowed(np.s_[round(1 / size) :])


def _many(card: ParticleCard, size: float) -> Wrapper:
    return _slowed(np.s_[:, round(1 / size) :])


def _slowed(where: slice | tuple[slice, slice]) -> Wrapper:
    def change(dt: float, x: Array, v: Array) -> MotionArrays:
        slowed = v.copy()
        slowed[where] *= SPEED_LEFT
        return with_velocities(dt, x, v, slowed)

    return wrapper(motion=change)


def _short(card: ParticleCard, size: float) -> Wrapper:
    def before(scene: Scene) -> Scene:
        springs = scene.springs
        ends = scene.position[springs.pairs]
        kept = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) >= size * 4 * swing(card)
        limp = replace(
            springs,
            stiffness=springs.stiffness * kept,
            damping=springs.damping * kept,
            cubic=springs.cubic * kept,
        )
        return replace(scene, springs=limp)

    return wrapper(before)


def _stale(card: ParticleCard, size: float) -> Wrapper:
    def before(scene: Scene) -> Scene:
        x, radius = scene.position, scene.contact.radius
        if not scene.contact.stiffness or len(x) <= 1 / size:
            return scene
        touching = []
        for point, own in zip(x, radius, strict=True):
            near = np.linalg.norm(x - point, axis=1) <= radius + own
            touching.append(near.sum() > 1)  # every node is near itself
        return replace(scene, contact=replace(scene.contact, radius=radius * touching))

    return wrapper(before)
