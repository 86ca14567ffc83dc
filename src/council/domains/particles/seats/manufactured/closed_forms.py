"""Exact motions with gravity, pins and links that need no applied force."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Links, Scene, Springs
from council.domains.particles.seats.manufactured.solution import ExactSolution
from council.seats.shared.flight import flight
from council.seats.shared.rigs import GRAVITY
from council.seats.shared.scales import SceneScales

_MASSES = np.array([1.9, 0.6, 1.1])  # of the operating point's; far apart, so that a mix-up shows
_CONE = math.radians(35)  # between a conical pendulum and the vertical


def _axes(scales: SceneScales) -> Array:
    """Three oblique unit vectors at right angles. The first two suit a planar solver."""
    return scales.rotation(np.random.default_rng(12)).T


def _gravity(scales: SceneScales) -> float:
    """m/s²; zero where the card has none."""
    if "gravity" not in scales.features:
        return 0.0
    return GRAVITY * scales.speed * scales.frequency


def falling(scales: SceneScales, times: Array) -> ExactSolution:
    """Thrown nodes of unequal masses. One is pinned, if the card has pins."""
    rng = np.random.default_rng(13)
    start = scales.vectors(rng, 3, scales.length)
    pinned = np.array([False, "pins" in scales.features, False])
    free = ~pinned[:, None]
    velocity = scales.vectors(rng, 3, scales.speed) * free
    gravity = _gravity(scales) * _axes(scales)[0]
    moved, v = flight(velocity, gravity * free, scales.card.drag, times[:, None, None])
    mass = scales.card.operating_point.mass * _MASSES
    scene = Scene(mass, start, velocity, gravity=gravity, pinned=pinned)
    return ExactSolution(scene, start + moved, v)


def hanging(scales: SceneScales, times: Array) -> ExactSolution:
    """A node that bobs on a spring from a pin, in line with gravity."""
    point = scales.card.operating_point
    down = _axes(scales)[0]
    mass = point.mass * _MASSES[1:]
    decay = (scales.damping / 2 / mass[1] + scales.card.drag) / 2
    pole = -decay + np.emath.sqrt(decay**2 - point.stiffness / mass[1])
    bob = 0.7 * scales.swing * np.exp(pole * times)
    sag = mass[1] * _gravity(scales) / point.stiffness
    x, v = np.zeros((2, len(times), 2, 3))
    x[:, 1] = np.outer(scales.length + sag + bob.real, down)
    v[:, 1] = np.outer((pole * bob).real, down)
    spring = Springs([[0, 1]], point.stiffness, scales.damping / 2, scales.length)
    scene = Scene(mass, x[0], v[0], spring, gravity=_gravity(scales) * down, pinned=[True, False])
    return ExactSolution(scene, x, v)


def whirling(scales: SceneScales, times: Array) -> Iterator[tuple[str, ExactSolution]]:
    """Rigid bodies that turn steadily, each with a name."""
    along, across, _ = _axes(scales)
    corners = scales.length * np.array([0, 1, 0.35 + 0.8j])
    yield "two unequal nodes that spin on a link", _spinning(scales, times, corners[:2], [[0, 1]])
    triangle = [[0, 1], [2, 1], [2, 0]]
    yield "a spinning triangle of links", _spinning(scales, times, corners, triangle)
    if "pins" not in scales.features:
        return
    if "gravity" in scales.features and not (scales.card.planar or scales.card.drag):
        yield "a conical pendulum", _conical(scales, times)
        return
    x, v = _turning(scales, times, corners[:2], along - 1j * across)
    mass = scales.card.operating_point.mass * _MASSES[:2]
    scene = Scene(mass, x[0], v[0], pinned=[True, False], links=Links([[1, 0]], scales.length))
    yield "a node that circles a pin on a link", ExactSolution(scene, x, v)


def _turning(
    scales: SceneScales, times: Array, arms: np.ndarray, plane: np.ndarray
) -> tuple[Array, Array]:
    """Points at complex `arms` that turn about the origin, slowed only by the card's drag."""
    angle, rate = flight(scales.frequency / 3, 0.0, scales.card.drag, times)
    turned = np.outer(np.exp(1j * angle), arms)[..., None] * plane
    return turned.real, (1j * rate[:, None, None] * turned).real


def _spinning(
    scales: SceneScales, times: Array, corners: np.ndarray, pairs: list[list[int]]
) -> ExactSolution:
    """About its centre of mass, which falls freely."""
    along, across, _ = _axes(scales)
    mass = scales.card.operating_point.mass * _MASSES[: len(corners)]
    x, v = _turning(scales, times, corners - mass @ corners / mass.sum(), along - 1j * across)
    gravity = _gravity(scales) * across
    drop, fall = flight(0.0, gravity, scales.card.drag, times[:, None, None])
    lengths = [abs(corners[first] - corners[second]) for first, second in pairs]
    scene = Scene(mass, x[0], v[0], gravity=gravity, links=Links(pairs, lengths))
    return ExactSolution(scene, x + drop, v + fall)


def _conical(scales: SceneScales, times: Array) -> ExactSolution:
    along, across, down = _axes(scales)
    radius, depth = scales.length * math.sin(_CONE), scales.length * math.cos(_CONE)
    x, v = _turning(scales, times, np.array([0, radius]), along - 1j * across)
    x[:, 1] += depth * down
    rate = np.linalg.norm(v[0, 1]) / radius
    mass = scales.card.operating_point.mass * _MASSES[:2]
    scene = Scene(mass, x[0], v[0], pinned=[True, False], links=Links([[1, 0]], scales.length))
    return ExactSolution(replace(scene, gravity=rate**2 * depth * down), x, v)
