"""The labeller's scenes. They are frozen: a change here changes what counts as a fault."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Probe
from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Contact, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.seat import Run
from council.contract.transforms import carried
from council.domains.particles.comparison import comparison

_LONGEST = 1024  # steps


@dataclass(frozen=True, eq=False)
class Batch:
    scenes: tuple[Scene, ...]  # one goes through `simulate`, and more through `simulate_batch`
    dt: float
    steps: int
    stride: int = 1
    rests: bool = False  # a damped body that is left alone for long

    @property
    def runs(self) -> tuple[Run, ...]:
        alone = len(self.scenes) == 1
        return tuple(
            Run(scene, self.dt, self.steps, self.stride, alone=alone) for scene in self.scenes
        )


def probes(card: ParticleCard) -> Iterator[Probe]:
    for batch in batches(card):
        runs = batch.runs
        yield Probe(runs, partial(comparison, card, runs, batch.rests))


def batches(card: ParticleCard) -> Iterator[Batch]:
    every = frozenset(card.features)
    smooth, dt, omega = every - {"contact"}, card.operating_point.dt, card.operating_point.frequency
    steps = min(max(round(2.5 / (omega * dt)), 24), 128)
    free, body = smooth - {"tethers"}, Bodies(card).make
    yield Batch((body(5, smooth),), dt, 2 * steps)
    yield Batch(tuple(body(4, smooth) for _ in range(3)), dt, steps // 2, 3)
    yield Batch((body(3, free - {"force"}),), dt, steps)
    yield Batch((body(19, smooth),), dt, 8)
    yield Batch((_half_held(body(6, smooth)),), max(dt / 8, card.envelope.min_dt or 0), steps)
    corner = np.array([1, -1, not card.planar])
    far = 0.9 * card.envelope.position * corner
    yield Batch((carried(body(3, smooth), far),), dt, steps // 2)
    fast = 0.9 * card.envelope.speed - 2 * speed(card)
    brief = min(steps // 2, math.floor(card.envelope.position / (2 * fast * dt)))
    if "tethers" in every or free:
        yield Batch((carried(body(2, smooth), 0, fast * np.array([-0.96, 0.28, 0])),), dt, brief)
    if "tethers" in every:
        yield _left_alone(card, body(2, smooth - {"force"}))
    if "contact" in every:
        yield Batch((body(5, every),), dt, 2 * steps)
        yield Batch(tuple(body(3, every - {"springs", "cubic"}) for _ in range(2)), dt, steps)


def warm_up(card: ParticleCard) -> Iterator[tuple[Run, ...]]:
    """Runs that make a solver compile all that it has, on scenes that nothing else uses."""
    every, body = frozenset(card.features), Bodies(card).make
    for features in (every, every - {"contact", "tethers"}, every & {"tethers"}):
        for count in (1, 2):
            scenes = tuple(body(11, features) for _ in range(count))
            yield Batch(scenes, card.operating_point.dt, 2).runs


def _half_held(scene: Scene) -> Scene:
    tethers, held = scene.tethers, np.arange(len(scene.mass)) % 2
    own = Tethers(tethers.stiffness * held, tethers.damping * held, tethers.anchor)
    return replace(scene, tethers=own)


def _left_alone(card: ParticleCard, scene: Scene) -> Batch:
    """Tethers near critical damping, for thirty decay times if the longest run allows it."""
    stiffness, dt = scene.tethers.stiffness, card.operating_point.dt
    damping = 1.5 * np.sqrt(stiffness * scene.mass)
    decay = float((damping / (2 * scene.mass)).min())
    while 30 / (decay * dt) > _LONGEST and 8 * decay * dt < 1:
        dt = min(2 * dt, card.envelope.max_dt or math.inf)
        if dt == card.envelope.max_dt:
            break
    still = replace(scene, tethers=Tethers(stiffness, damping, scene.tethers.anchor(0.0)))
    return Batch((still,), dt, min(round(40 / (decay * dt)), _LONGEST), rests=True)


class Bodies:
    """Twisted ribbons of unequal nodes, closed into a ring, with inputs that come in pieces."""

    def __init__(self, card: ParticleCard) -> None:
        self._card, self._point = card, card.operating_point
        self._rng = np.random.default_rng(20_260_404)

    def make(self, nodes: int, features: frozenset[Feature]) -> Scene:
        point, reach = self._point, swing(self._card)
        gap, stiffness = 4 * reach, point.stiffness
        damping = min(point.damping, point.mass * point.frequency) / 2
        angles = 2 * np.pi * np.arange(nodes) / nodes
        circle = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        x = circle * gap / (2 * np.sin(np.pi / nodes)) + self._vectors(nodes, reach)
        parts: dict[str, object] = {}
        if "springs" in features:
            pairs = np.array([(i, j % nodes) for i in range(nodes) for j in (i + 1, i + 2)])
            pairs = pairs[: 1 if nodes == 2 else 2 * nodes - 3]
            lengths = np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1)
            k, c, cubic = (
                self._around(size, len(pairs))
                for size in (stiffness / 2, damping / 2, stiffness / gap**2 * ("cubic" in features))
            )
            rest = lengths + self._rng.uniform(-0.6, 0.6, len(pairs)) * reach
            parts["springs"] = Springs(pairs, k, c, rest, cubic)
        if "tethers" in features:
            path = self._signal(x + self._vectors(nodes, reach / 2), reach / 4)
            k, c = self._around(stiffness, nodes), self._around(damping, nodes)
            parts["tethers"] = Tethers(k, c, path)
        if "force" in features:
            push = stiffness * reach / 4
            parts["force"] = self._signal(self._vectors(nodes, push), push)
        if "area" in features and nodes > 2:
            loops = [np.arange(nodes), np.arange(3)[::-1]][: 1 + (nodes > 4)]
            areas = [np.linalg.norm(np.cross(x[n], np.roll(x[n], -1, 0)).sum(0)) / 2 for n in loops]
            rest = np.array(areas) + self._around(reach * gap / 2, len(loops))
            parts["rings"] = Rings(
                loops, self._around(stiffness / (nodes * gap**2), len(loops)), rest
            )
        if "contact" in features:
            centres = self._signal(x[:2] * 1.5 + self._vectors(2, reach), reach)
            radii = self._around(0.6 * gap, nodes), self._around(0.4 * gap, 2)
            parts["contact"] = Contact(stiffness, *radii, centres)
        mass = point.mass / self._around(1, nodes)
        return Scene(mass, x, self._vectors(nodes, speed(self._card) / 2), **parts)  # type: ignore[arg-type]

    def _around(self, size: float, count: int) -> Array:
        return size * self._rng.uniform(0.55, 1, count)

    def _vectors(self, count: int, size: float) -> Array:
        return self._rng.uniform(-size, size, (count, 3)) * (np.arange(3) < axes(self._card))

    def _signal(self, middle: Array, size: float) -> Signal:
        omega = self._point.frequency
        cos, sin = (self._vectors(len(middle), size) for _ in range(2))

        def wave(t: Array) -> Array:
            phase = 0.7 * omega * t[:, None, None]
            return middle + cos * np.cos(phase) + sin * np.sin(phase)

        end = 256 * self._point.dt
        return Signal.fit(wave, end, max(4, math.ceil(end * omega)), degree=4)
