"""The labeller's bodies of unlike shapes, sizes and inputs, for a fast solver. They are frozen.

A solver that is built for speed lays a chain, a sheet and a hub out in different ways. A wrong
index may then raise in one layout, and give a wrong answer in another.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Probe
from council.contract.particles.card import ParticleCard
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Contact, Indices, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.transforms import rescaled
from council.domains.particles.probes import ProbeScenes, odd_step, probe

# Every number here is a convention.
MOST_PIECES, MOST_TERMS = 5, 4  # of an input
# The runs over which an input's pieces spread. None begins on a step, where rounding would decide.
PIECES_SPANS = (0.93, 2.31)

_Shape = Callable[[Array], Indices]  # from the positions to the pairs that springs join


def _chain(x: Array) -> Indices:
    return np.column_stack([np.arange(len(x) - 1), np.arange(1, len(x))])


def _braced_chain(x: Array) -> Indices:
    return np.concatenate([np.arange(len(x) - span)[:, None] + [0, span] for span in (1, 2, 3)])


def _complete(x: Array) -> Indices:
    return np.column_stack(np.triu_indices(len(x), 1))


def _wheel(x: Array) -> Indices:
    spokes = np.arange(2, len(x))[:, None] * [1, 0]
    return np.concatenate([spokes, _chain(x)])


def _sheet(x: Array) -> Indices:
    from scipy.spatial import Delaunay  # slow to import, and few jobs need it

    corners = Delaunay(x[:, :2]).simplices
    sides = np.concatenate([corners[:, :2], corners[:, 1:], corners[:, ::2]])
    return np.unique(np.sort(sides), axis=0).astype(np.int64)


@dataclass(frozen=True)
class _Recipe:
    shape: _Shape | None
    nodes: int
    steps: int
    alike: bool = False  # springs are linear, and those of one length share their constants
    scenes: int = 1
    terms: int | None = None  # of each piece of the inputs, or else as drawn
    radius: float = 0.0  # of a typical sphere, over the spacing
    pace: float = 0.5  # times the usual speed
    size: float = 1.0  # times the usual lengths


# Every mutant faces these.
_FOR_ALL = (
    _Recipe(_braced_chain, 1500, 2),
    _Recipe(_wheel, 7, 12, scenes=11),
    _Recipe(None, 1100, 3, radius=0.01, pace=3, size=2**-7),
)
_AFTER_A_CRASH = (
    _Recipe(_complete, 4, 12, terms=1),
    _Recipe(_complete, 4, 12, alike=True, scenes=8, terms=1),
    _Recipe(_complete, 12, 6),
    _Recipe(_chain, 8, 6, alike=True),
    _Recipe(_chain, 33, 6, scenes=3),
    _Recipe(_chain, 256, 2),
    _Recipe(_chain, 700, 2, alike=True),
    _Recipe(_chain, 5000, 2, alike=True),
    _Recipe(_braced_chain, 90, 4, alike=True),
    _Recipe(_braced_chain, 2000, 2, alike=True),
    _Recipe(_braced_chain, 2003, 2, alike=True),
    _Recipe(_wheel, 10, 12, scenes=21),
    _Recipe(_wheel, 5, 12, scenes=13),
    _Recipe(_wheel, 60, 4),
    _Recipe(_sheet, 16, 6, scenes=2),
    _Recipe(_sheet, 130, 4),
    _Recipe(_sheet, 1600, 2, alike=True),
    _Recipe(_wheel, 9, 12, scenes=10, radius=0.6),
    _Recipe(_chain, 40, 12, radius=0.5),
    _Recipe(_braced_chain, 90, 30, alike=True, radius=0.45),
    _Recipe(None, 110, 24, radius=0.3, pace=1),
    _Recipe(_sheet, 200, 24, radius=0.5, scenes=2),
    _Recipe(None, 450, 16, radius=0.45, pace=1),
)


def for_all(card: ParticleCard) -> Iterator[Probe]:
    return _probes(card, _FOR_ALL)


def after_a_crash(card: ParticleCard) -> Iterator[Probe]:
    return _probes(card, _AFTER_A_CRASH)


def _probes(card: ParticleCard, recipes: tuple[_Recipe, ...]) -> Iterator[Probe]:
    card = card.resolved
    dt = odd_step(card)
    for recipe in recipes:
        if recipe.radius and "contact" not in card.features:
            continue
        bodies = _Bodies(card, recipe, dt)
        scenes = tuple(bodies.make() for _ in range(recipe.scenes))
        yield probe(card, ProbeScenes(scenes, dt, recipe.steps, recipe.steps))


class _Bodies:
    """Nodes along a spiral, whose turns are as far apart as its nodes."""

    def __init__(self, card: ParticleCard, recipe: _Recipe, dt: float) -> None:
        self._card, self._recipe, self._point = card, recipe, card.operating_point
        self._rng = np.random.default_rng([20_270_105, recipe.nodes])
        self._duration = recipe.steps * dt
        self._gap = 4 * swing(card)
        self._damping = min(self._point.damping, self._point.mass * self._point.frequency) / 2
        turns = np.sqrt((np.arange(recipe.nodes) + 1) / np.pi)
        angles = 2 * np.pi * turns
        self._spiral = self._gap * np.column_stack(
            [turns * np.cos(angles), turns * np.sin(angles), 0 * turns]
        )

    def make(self) -> Scene:
        card, recipe, point = self._card, self._recipe, self._point
        x = self._spiral + self._vectors(self._gap / 8)
        scene = Scene(point.mass / self._around(1), x, self._vectors(recipe.pace * speed(card)))
        if recipe.shape and "springs" in card.features:
            scene = replace(scene, springs=self._springs(recipe.shape(self._spiral)))
        if recipe.shape and "tethers" in card.features:
            held = np.arange(recipe.nodes) % 3 == 0
            path = Signal.polynomial(x) + self._signal(swing(card) / 4)
            tethers = Tethers(held * self._around(point.stiffness), held * self._damping, path)
            scene = replace(scene, tethers=tethers)
        if recipe.shape and "force" in card.features:
            scene = replace(scene, force=self._signal(point.stiffness * swing(card) / 4))
        if recipe.radius:
            scene = replace(scene, contact=self._contact())
        room = card.envelope.position / (np.abs(x).max() + 4 * self._gap)
        return rescaled(scene, length=min(room, recipe.size))

    def _springs(self, pairs: Indices) -> Springs:
        ends = self._spiral[pairs]
        gaps = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / self._gap
        share = np.full(len(pairs), 1 / np.bincount(pairs.ravel()).max())
        rest = 0.95 * self._gap * np.maximum(gaps.round(), 1)
        if not self._recipe.alike:
            share *= self._rng.uniform(0.55, 1, len(pairs))
            rest *= self._rng.uniform(0.9, 1.1, len(pairs))
        stiffness = share * self._point.stiffness
        is_cubic = "cubic" in self._card.features and not self._recipe.alike
        cubic = is_cubic * stiffness / self._gap**2
        return Springs(pairs, stiffness, share * self._damping, rest, cubic)

    def _contact(self) -> Contact:
        """Some spheres are large enough to touch the next, however small the rest are."""
        is_large = np.arange(self._recipe.nodes) % 8 < 3
        radii = self._gap * self._around(1) * np.where(is_large, 1, 1.3 * self._recipe.radius)
        return Contact(self._point.stiffness / 7, radii)

    def _signal(self, size: float) -> Signal:
        """Its pieces need not join. Their rates are those of a swing of that size."""
        pieces = self._rng.integers(1, MOST_PIECES, endpoint=True)
        terms = self._recipe.terms or self._rng.integers(1, MOST_TERMS, endpoint=True)
        span = self._rng.choice(PIECES_SPANS) * self._duration
        breaks = span * np.arange(pieces) / pieces
        rate = min(self._point.frequency, pieces / self._duration)
        coefficients = np.zeros((pieces, terms, self._recipe.nodes, 3))
        for piece, power in np.ndindex(pieces, terms):
            coefficients[piece, power] = self._vectors(size * rate**power)
        return Signal(breaks, coefficients)

    def _around(self, size: float) -> Array:
        return size * self._rng.uniform(0.55, 1, self._recipe.nodes)

    def _vectors(self, size: float) -> Array:
        vectors = self._rng.uniform(-size, size, (self._recipe.nodes, 3))
        vectors[:, axes(self._card) :] = 0
        return vectors
