"""The labeller's scenes for gravity, pins, links and the plane. They too are frozen."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.scales import speed, swing
from council.contract.particles.scene import Links, Plane, Scene
from council.contract.particles.signal import Signal

Body = Callable[[int, frozenset[Feature]], Scene]  # from a count of nodes and the features


def rigged_scenes(card: ParticleCard, body: Body) -> Iterator[Scene]:
    features = frozenset(card.features)
    smooth = features - {"contact"}
    up = np.eye(3)[1 if card.planar else 2]
    weight = speed(card) * card.operating_point.frequency * (np.array([0.1, 0, 0]) - 0.7 * up)
    if features & {"gravity", "pins"}:
        yield _held(card, body(4, smooth), weight)
    if "links" in features:
        yield _held(card, _linked(body(5, smooth - {"area"})), weight)
    if "plane" in features:
        yield _on_a_plane(card, body(4, frozenset()), weight, up)


def _held(card: ParticleCard, scene: Scene, gravity: np.ndarray) -> Scene:
    if "gravity" in card.features:
        scene = replace(scene, gravity=gravity)
    if "pins" in card.features:
        pinned = np.arange(len(scene.mass)) == 1
        scene = replace(scene, pinned=pinned, velocity=scene.velocity * ~pinned[:, None])
    return scene


def _linked(scene: Scene) -> Scene:
    """Four nodes in a chain, which turn as one about the second, and so satisfy their links."""
    pairs = np.array([[0, 1], [2, 1], [2, 3]])
    x, v = scene.position, scene.velocity.copy()
    lengths = np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1)
    spin = np.array([0, 0, np.abs(v).max() / lengths.max()])
    v[:4] = np.cross(spin, x[:4] - x[1])
    return replace(scene, velocity=v, links=Links(pairs, lengths))


def _on_a_plane(card: ParticleCard, scene: Scene, gravity: np.ndarray, up: np.ndarray) -> Scene:
    """Two nodes slide, and two fall from a little above."""
    heights = swing(card) * np.array([0, 0.11, 0, 0.23])
    x = scene.position + np.outer(heights - scene.position @ up, up)
    falling = -speed(card) * (heights > 0)
    v = scene.velocity + np.outer(falling - scene.velocity @ up, up)
    scene = replace(scene, position=x, velocity=v, plane=Plane(up, 0.0, 0.7, 0.3))
    if "gravity" in card.features:
        return replace(scene, gravity=gravity)
    if "force" in card.features:
        return replace(scene, force=Signal.polynomial(np.outer(scene.mass, gravity)))
    return scene
