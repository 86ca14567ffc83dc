"""Seeded bodies as engines hold them: under gravity, on pins, and joined by rigid links."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.scene import Indices, Links, Scene
from council.contract.particles.signal import Signal
from council.seats.shared.bodies import lively
from council.seats.shared.scales import SMOOTH, SceneScales

RIGGING: frozenset[Feature] = frozenset({"gravity", "pins", "links"})
NODES = 5
GRAVITY = 0.4  # convention: of a swing's acceleration, so that a free fall stays about a swing long


def rigs(scales: SceneScales, seed: int, duration: float) -> Iterator[Scene]:
    """One body with gravity and pins, and one with links too, as far as the card has them."""
    if scales.features & {"gravity", "pins"}:
        yield rigged(scales, seed, SMOOTH | {"gravity", "pins"}, duration)
    if "links" in scales.features:
        yield rigged(scales, seed, SMOOTH | RIGGING, duration)


def rigged(scales: SceneScales, seed: int, terms: Set[Feature], duration: float) -> Scene:
    """A lively body with those of `terms` that the card declares. Every force also acts on pins."""
    scene = lively(scales, seed, NODES, terms, duration)
    has = scales.features & terms
    rng = np.random.default_rng([seed, NODES, 3])
    walk = _nearest_walk(scene.position, start=NODES - 2)
    if "gravity" in has:
        size = GRAVITY * scales.speed * scales.frequency
        scene = replace(scene, gravity=scales.vectors(rng, 1, size)[0])
    if "pins" in has:
        # The links join all but the last node of the walk, so no chain is taut between two pins.
        pinned = np.isin(np.arange(NODES), walk[[0, -1]])
        scene = replace(scene, pinned=pinned, velocity=scene.velocity * ~pinned[:, None])
    if "links" in has:
        pairs = np.column_stack([walk[:-2], walk[1:-1]])
        pairs[1] = pairs[1, ::-1]
        scene = linked(scene, pairs)
    return scene


def _nearest_walk(points: Array, start: int) -> Indices:
    """Every node once, each the nearest that is left to the one before."""
    walk = [start]
    while len(walk) < len(points):
        distances = np.linalg.norm(points - points[walk[-1]], axis=1)
        distances[walk] = np.inf
        walk.append(int(distances.argmin()))
    return np.array(walk)


def linked(scene: Scene, pairs: Indices) -> Scene:
    """With links at the present distances, and the least change of velocity that they need."""
    gaps = scene.position[pairs[:, 1]] - scene.position[pairs[:, 0]]
    lengths = np.linalg.norm(gaps, axis=1)
    gradients = np.zeros((len(pairs), *scene.position.shape))
    for link, (first, second) in enumerate(pairs):
        gradients[link, second] = gaps[link] / lengths[link]
        gradients[link, first] = -gradients[link, second]
    rows = gradients.reshape(len(pairs), -1)
    yielding = rows * np.repeat(~scene.pinned / scene.mass, 3)
    impulses = np.linalg.solve(yielding @ rows.T, rows @ scene.velocity.ravel())
    velocity = scene.velocity - (impulses @ yielding).reshape(-1, 3)
    return replace(scene, links=Links(pairs, lengths), velocity=velocity)


def link_lengths(scene: Scene, positions: Array) -> Array:
    """m, for positions (..., N, 3)."""
    first, second = scene.links.pairs.T
    return np.linalg.norm(positions[..., second, :] - positions[..., first, :], axis=-1)


def can_weigh(card: ParticleCard) -> bool:
    return "gravity" in card.features or "force" in card.features


def weighed(card: ParticleCard, scene: Scene, gravity: Array) -> Scene:
    """Under that gravity: as the feature if the card has it, or else as a force, or not at all."""
    if "gravity" in card.features:
        return replace(scene, gravity=gravity)
    if "force" in card.features:
        return replace(scene, force=Signal.polynomial(np.outer(scene.mass, gravity)))
    return scene


def upward(card: ParticleCard) -> Array:
    """Along z, or along y for a planar solver: where an engine that has only one floor has it."""
    return np.eye(3)[1 if card.planar else 2]
