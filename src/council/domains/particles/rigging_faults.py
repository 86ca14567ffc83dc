"""Faults of gravity, pins, links and the plane that can be planted in any solver by wrapping it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Fault
from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.quantities import changed
from council.contract.particles.scales import speed, swing
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run
from council.contract.wrapper import Wrapper
from council.domains.particles.wrappers import turn, wrapper

Change = Callable[[ParticleCard, float, Scene], Scene]


def rigging_faults() -> Iterator[Fault]:
    def fault(family: str, name: str, feature: Feature, text: str, change: Change) -> Fault:
        def make(card: ParticleCard, size: float) -> Wrapper:
            return wrapper(partial(_where_used, feature, partial(change, card, size)))

        return Fault(family, name, text, make, feature=feature)

    yield fault("parameter", "gravity", "gravity", "gravity too large by {}", _scaled("gravity"))
    yield fault("wrong-frame", "gravity", "gravity", "gravity turned {} rad about z", _askew)
    yield Fault("parameter", "pins", "pins creep at {} of the usual speed", _creep, feature="pins")
    text = "links too long by {}"
    yield fault("parameter", "links.length", "links", text, _scaled("links.length"))
    text = "linked nodes taken as {} nearer to equal masses"
    yield fault("parameter", "links.masses", "links", text, _levelled)
    for name in ("restitution", "friction"):
        path = f"plane.{name}"
        yield fault("parameter", path, "plane", f"{path} too large by {{}}", _scaled(path))
    yield fault("parameter", "plane.offset", "plane", "the plane {} of a swing too low", _sunk)
    text = "friction too large by {} for each doubling of the mass"
    yield fault("parameter", "plane.friction-by-mass", "plane", text, _by_mass)
    text = "friction too large by up to {}, by the heading"
    yield fault("axis-bias", "plane.friction", "plane", text, _by_heading)


def _where_used(feature: Feature, change: Callable[[Scene], Scene], scene: Scene) -> Scene:
    return change(scene) if feature in scene.features else scene


def _scaled(path: str) -> Change:
    return lambda card, size, scene: changed(scene, path, lambda value: value * (1 + size))


def _askew(card: ParticleCard, size: float, scene: Scene) -> Scene:
    return replace(scene, gravity=turn(size, 2) @ scene.gravity)


def _creep(card: ParticleCard, size: float) -> Wrapper:
    drift = size * speed(card) * np.array([0.6, -0.8, 0])

    def after(asked: Run, given: Run, motion: Trajectory) -> Trajectory:
        velocity = np.outer(asked.scene.pinned, drift)
        times = asked.dt * asked.stride * np.arange(len(motion.positions))[:, None, None]
        x = motion.positions + velocity * times
        return replace(motion, positions=x, velocities=motion.velocities + velocity * (times > 0))

    return Wrapper(after=after, reads_only=True)


def _levelled(card: ParticleCard, size: float, scene: Scene) -> Scene:
    mass = scene.mass.copy()
    ends = np.unique(scene.links.pairs)
    mass[ends] += size * (mass[ends].mean() - mass[ends])
    return replace(scene, mass=mass)


def _sunk(card: ParticleCard, size: float, scene: Scene) -> Scene:
    return changed(scene, "plane.offset", lambda offset: offset - size * swing(card))


def _rougher(scene: Scene, excess: Array | float) -> Scene:
    return changed(scene, "plane.friction", lambda friction: friction * (1 + excess))


def _by_mass(card: ParticleCard, size: float, scene: Scene) -> Scene:
    doublings = np.log2(2 * scene.mass.mean() / card.operating_point.mass)
    return _rougher(scene, max(size * doublings, -1))


def _by_heading(card: ParticleCard, size: float, scene: Scene) -> Scene:
    """By the first node's heading: not at all along an axis, and in full along a diagonal."""
    heading = scene.velocity[0]
    along_x = heading[0] ** 2 / (heading @ heading or 1.0)
    return _rougher(scene, size * 4 * along_x * (1 - along_x))
