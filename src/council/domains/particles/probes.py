"""The labeller's scenes. They are frozen: a change here changes what counts as a fault."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Probe
from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.envelope import allows_step
from council.contract.particles.scales import axes, speed, swing, widest_swing
from council.contract.particles.scene import Contact, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.seat import Run
from council.contract.transforms import carried, rescaled
from council.domains.particles.comparison import comparison
from council.domains.particles.rigging_probes import rigged_scenes

_LONGEST = 1024  # steps
_SHORTER = 256  # times: the springs of a tiny body
_MANY_SCENES = 19  # past the 8 or 16 that share a processor's lanes
_ODD_STEP = 0.83  # of the usual step
_LONG_STEP = 0.23  # ω·dt, at which a wide motion stands clearest of a grid's rounding
_QUICKER = 0.87


@dataclass(frozen=True, eq=False)
class ProbeScenes:
    scenes: tuple[Scene, ...]  # several, or a stride, go through `simulate_batch`
    dt: float
    steps: int
    stride: int = 1
    rests: bool = False  # a damped body that is left alone for long

    @property
    def runs(self) -> tuple[Run, ...]:
        alone = len(self.scenes) == 1 and self.stride == 1
        return tuple(
            Run(scene, self.dt, self.steps, self.stride, alone=alone) for scene in self.scenes
        )


def probes(card: ParticleCard) -> Iterator[Probe]:
    card = card.resolved
    for batch in (*batches(card), *_rigged_batches(card), *_odd_batches(card)):
        yield probe(card, batch)


def probe(card: ParticleCard, batch: ProbeScenes) -> Probe:
    runs = batch.runs
    return Probe(runs, partial(comparison, card, runs, batch.rests))


def _odd_batches(card: ParticleCard) -> Iterator[ProbeScenes]:
    body, dt = Bodies(card).make, card.operating_point.dt
    smooth = frozenset(card.features) - {"contact"}
    yield ProbeScenes((rescaled(body(3, smooth), length=1 / _SHORTER),), dt, 8)
    yield ProbeScenes(tuple(body(2, smooth) for _ in range(_MANY_SCENES)), dt, 2)
    # Each scene's inputs change piece at times of their own.
    unlike = [rescaled(body(2, smooth), time=time) for time in (1, 0.7, 0.45)]
    # In some, the last piece begins before the run ends.
    unlike.insert(1, _refitted(body(2, smooth), 20 * dt, pieces=3, degree=2))
    unlike.insert(3, _refitted(body(2, smooth), 24 * dt, pieces=1, degree=3))
    yield ProbeScenes(tuple(unlike), dt, 24, 5)
    if card.grid:  # whose rounding does not grow with the motion
        yield from _wide_batches(card, body)


def _wide_batches(card: ParticleCard, body: Callable[..., Scene]) -> Iterator[ProbeScenes]:
    """Each second body is a little quicker, so that its constants round in another way."""
    point, every = card.operating_point, frozenset(card.features)
    wider = widest_swing(card) / swing(card)
    smooth = every - {"contact"}
    yield ProbeScenes((rescaled(body(5, smooth), length=wider),), point.dt, 16)
    dt = _LONG_STEP / point.frequency
    if not allows_step(card, dt):
        dt = odd_step(card)
    for features in dict.fromkeys([smooth, every]):
        first = rescaled(body(5, features), length=wider)
        second = rescaled(body(5, features), length=wider, time=_QUICKER)
        yield ProbeScenes((first, second), dt, 4)


def odd_step(card: ParticleCard) -> float:
    """Near the usual step, which may be a power of two that no product rounds."""
    dt = card.operating_point.dt
    return _ODD_STEP * dt if allows_step(card, _ODD_STEP * dt) else dt


def _refitted(scene: Scene, end: float, pieces: int, degree: int) -> Scene:
    """Nearly the same inputs until `end`, in other pieces."""
    anchor = Signal.fit(scene.tethers.anchor, end, pieces, degree)
    force = Signal.fit(scene.force, end, pieces, degree)
    return replace(scene, force=force, tethers=replace(scene.tethers, anchor=anchor))


def _usual_steps(card: ParticleCard) -> int:
    """As many as take 2.5 radians, within bounds."""
    point = card.operating_point
    steps = round(2.5 / (point.frequency * point.dt))
    return min(max(steps, 24), 128)


def _rigged_batches(card: ParticleCard) -> Iterator[ProbeScenes]:
    dt, steps = card.operating_point.dt, _usual_steps(card)
    for scene in rigged_scenes(card, Bodies(card).make):
        yield ProbeScenes((scene,), dt, steps)


def batches(card: ParticleCard) -> Iterator[ProbeScenes]:
    card = card.resolved
    every = frozenset(card.features)
    smooth = every - {"contact"}
    free = smooth - {"tethers"}
    dt, steps = card.operating_point.dt, _usual_steps(card)
    body = Bodies(card).make
    yield ProbeScenes((body(5, smooth),), dt, 2 * steps)
    yield ProbeScenes(tuple(body(4, smooth) for _ in range(3)), dt, steps // 2, 3)
    yield ProbeScenes((body(3, free - {"force"}),), dt, steps)
    yield ProbeScenes((body(19, smooth),), dt, 8)
    yield ProbeScenes((_half_held(body(6, smooth)),), max(dt / 8, card.envelope.min_dt or 0), steps)
    corner = np.array([1, -1, 0 if card.planar else 1])
    far = 0.9 * card.envelope.position * corner
    yield ProbeScenes((carried(body(3, smooth), far),), dt, steps // 2)
    fast = 0.9 * card.envelope.speed - 2 * speed(card)
    brief = min(steps // 2, math.floor(card.envelope.position / (2 * fast * dt)))
    if "tethers" in every or free:
        velocity = fast * np.array([-0.96, 0.28, 0])
        yield ProbeScenes((carried(body(2, smooth), 0, velocity),), dt, brief)
    if "tethers" in every and card.has_dampers:
        yield _left_alone(card, body(2, smooth - {"force"}))
    if "contact" in every:
        yield ProbeScenes((body(5, every),), dt, 2 * steps)
        yield ProbeScenes(tuple(body(3, every - {"springs", "cubic"}) for _ in range(2)), dt, steps)


def warm_up(card: ParticleCard) -> Iterator[tuple[Run, ...]]:
    """Runs that make a solver compile all that it has, on scenes that nothing else uses."""
    card = card.resolved
    every = frozenset(card.features)
    body = Bodies(card).make
    for features in (every, every - {"contact", "tethers"}, every & {"tethers"}):
        for count in (1, 2):
            scenes = tuple(body(11, features) for _ in range(count))
            yield ProbeScenes(scenes, card.operating_point.dt, 2).runs
    for scene in rigged_scenes(card, body):
        yield ProbeScenes((scene,), card.operating_point.dt, 2).runs


def _half_held(scene: Scene) -> Scene:
    tethers = scene.tethers
    held = np.arange(len(scene.mass)) % 2
    own = Tethers(tethers.stiffness * held, tethers.damping * held, tethers.anchor)
    return replace(scene, tethers=own)


def _left_alone(card: ParticleCard, scene: Scene) -> ProbeScenes:
    """Tethers near critical damping, for thirty decay times if the longest run allows it."""
    stiffness, dt = scene.tethers.stiffness, card.operating_point.dt
    damping = 1.5 * np.sqrt(stiffness * scene.mass)
    decay = float((damping / (2 * scene.mass)).min())
    while 30 / (decay * dt) > _LONGEST and 8 * decay * dt < 1:
        dt = min(2 * dt, card.envelope.max_dt or math.inf)
        if dt == card.envelope.max_dt:
            break
    still = replace(scene, tethers=Tethers(stiffness, damping, scene.tethers.anchor(0.0)))
    return ProbeScenes((still,), dt, min(round(40 / (decay * dt)), _LONGEST), rests=True)


def _area(points: Array) -> float:
    ahead = np.roll(points, -1, axis=0)
    return float(np.linalg.norm(np.cross(points, ahead).sum(axis=0)) / 2)


class Bodies:
    """Twisted ribbons of unequal nodes, closed into a ring, with inputs that come in pieces."""

    def __init__(self, card: ParticleCard) -> None:
        point = card.operating_point
        self._card, self._point = card, point
        self._reach = swing(card)
        self._gap = 4 * self._reach
        self._damping = min(point.damping, point.mass * point.frequency) / 2
        self._rng = np.random.default_rng(20_260_404)

    def make(self, nodes: int, features: frozenset[Feature]) -> Scene:
        reach, gap, stiffness = self._reach, self._gap, self._point.stiffness
        angles = 2 * np.pi * np.arange(nodes) / nodes
        circle = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        x = circle * gap / (2 * np.sin(np.pi / nodes)) + self._vectors(nodes, reach)
        parts: dict[str, Any] = {}
        if "springs" in features:
            parts["springs"] = self._springs(x, features)
        if "tethers" in features:
            path = self._signal(x + self._vectors(nodes, reach / 2), reach / 4)
            k = self._around(stiffness, nodes)
            c = self._around(self._damping, nodes)
            parts["tethers"] = Tethers(k, c, path)
        if "force" in features:
            push = stiffness * reach / 4
            parts["force"] = self._signal(self._vectors(nodes, push), push)
        if "area" in features and nodes > 2:
            parts["rings"] = self._rings(x)
        if "contact" in features:
            centres = self._signal(x[:2] * 1.5 + self._vectors(2, reach), reach)
            radii = self._around(0.6 * gap, nodes), self._around(0.4 * gap, 2)
            parts["contact"] = Contact(stiffness, *radii, centres)
        mass = self._point.mass / self._around(1, nodes)
        return Scene(mass, x, self._vectors(nodes, speed(self._card) / 2), **parts)

    def _springs(self, x: Array, features: frozenset[Feature]) -> Springs:
        nodes = len(x)
        links = []
        for node in range(nodes):
            links += [(node, (node + 1) % nodes), (node, (node + 2) % nodes)]
        count = 2 * nodes - 3  # as many as make a strip of triangles
        pairs = np.array(links[:count])
        lengths = np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1)
        stiffening = self._point.stiffness / self._gap**2 if "cubic" in features else 0.0
        stiffness = self._around(self._point.stiffness / 2, count)
        damping = self._around(self._damping / 2, count)
        cubic = self._around(stiffening, count)
        rest = lengths + self._rng.uniform(-0.6, 0.6, count) * self._reach
        return Springs(pairs, stiffness, damping, rest, cubic)

    def _rings(self, x: Array) -> Rings:
        nodes = len(x)
        loops = [np.arange(nodes)]
        if nodes > 4:
            loops.append(np.array([2, 1, 0]))
        areas = np.array([_area(x[loop]) for loop in loops])
        rest = areas + self._around(self._reach * self._gap / 2, len(loops))
        stiffness = self._around(self._point.stiffness / (nodes * self._gap**2), len(loops))
        return Rings(loops, stiffness, rest)

    def _around(self, size: float, count: int) -> Array:
        return size * self._rng.uniform(0.55, 1, count)

    def _vectors(self, count: int, size: float) -> Array:
        vectors = self._rng.uniform(-size, size, (count, 3))
        vectors[:, axes(self._card) :] *= 0
        return vectors

    def _signal(self, middle: Array, size: float) -> Signal:
        omega = self._point.frequency
        cos, sin = (self._vectors(len(middle), size) for _ in range(2))

        def wave(t: Array) -> Array:
            phase = 0.7 * omega * t[:, None, None]
            return middle + cos * np.cos(phase) + sin * np.sin(phase)

        end = 256 * self._point.dt
        return Signal.fit(wave, end, max(4, math.ceil(end * omega)), degree=4)
