"""Seeded soft bodies in which no two masses, lengths or constants are equal."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import Feature
from council.contract.particles.scene import Contact, Indices, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.seats.shared.scales import SceneScales, power_of_two

_IN_PLANE = (1, 1, 0)
_PIECES = 12  # of a signal that is cut up


def ring_area(points: Array) -> Array:
    """|½ Σ x_j × x_{j+1}| over the last two axes (nodes, 3)."""
    arms = points - points[..., :1, :]
    # The first arm is zero, so the edge that closes the ring adds nothing.
    moments = arms[..., :-1, :].swapaxes(-1, -2) @ arms[..., 1:, :]
    return np.sqrt(((moments - moments.swapaxes(-1, -2)) ** 2).sum(axis=(-2, -1)) / 8)


def area_leverage(points: Array) -> float:
    """The squared gradient of a ring's area, m². Times the ring's stiffness it gives N/m."""
    chords = np.roll(points, 1, axis=0) - np.roll(points, -1, axis=0)
    return float((chords**2).sum() / 4)


def describe(scene: Scene) -> str:
    terms = ", ".join(sorted(scene.features)) or "no forces"
    nodes = "nodes" if len(scene.mass) > 1 else "node"
    return f"{len(scene.mass)} {nodes} with {terms}"


def calm(
    scales: SceneScales, seed: int, nodes: int, terms: Set[Feature], *, flat: bool = False
) -> Scene:
    """An unstressed body at rest: a crooked loop, with springs to the next two nodes.

    It has those of `terms` that the card declares. A flat one lies in the plane z = 0.
    """
    rng = np.random.default_rng([seed, nodes])
    point = scales.card.operating_point
    has = scales.features & terms
    # A few labels are shuffled. The rest run on as in a mesh, where solvers take shortcuts.
    loop = np.append(rng.permutation(min(nodes, 8)), np.arange(8, nodes))
    x = np.empty((nodes, 3))
    x[loop] = _crooked_circle(scales, rng, nodes, flat)
    x = scales.on_position_grid(x)

    def around(value: float, count: int) -> Array:
        return value * rng.uniform(0.75, 1.25, count)

    scene = Scene(around(point.mass, nodes), x)
    if "tethers" in has:
        tethers = Tethers(around(point.stiffness, nodes), around(scales.damping, nodes), x)
        scene = replace(scene, tethers=tethers)
    if "springs" in has and nodes > 1:
        pairs = rng.permuted(rng.permutation(_near_pairs(loop)), axis=1)
        stiffness = around(0.3 * point.stiffness, len(pairs))
        # It is drawn in any case, so that the later draws do not depend on the features.
        cubic = stiffness / scales.swing**2 * rng.uniform(0.05, 0.2, len(pairs))
        if "cubic" not in has:
            cubic[:] = 0
        cubic[1:2] /= -8  # one spring softens
        rest = np.linalg.norm(x[pairs[:, 1]] - x[pairs[:, 0]], axis=1)
        damping = around(0.25 * scales.damping, len(pairs))
        scene = replace(scene, springs=Springs(pairs, stiffness, damping, rest, cubic))
    if "area" in has and nodes > 2:
        loops = [loop]
        if nodes > 5:
            loops.append(loop[::-2])
        leverage = [area_leverage(x[ring]) for ring in loops]
        stiffness = around(0.6 * point.stiffness, len(loops)) / leverage
        areas = [ring_area(x[ring]) for ring in loops]
        scene = replace(scene, rings=Rings(loops, stiffness, areas))
    if "contact" in has:
        radius = scales.length * rng.uniform(0.3, 0.38, nodes)
        scene = replace(scene, contact=Contact(0.8 * point.stiffness, radius))
    return scene


def _near_pairs(loop: Indices) -> Indices:
    """Each node of the loop with the next two, in sorted order and with no pair twice."""
    pairs = set()
    for place, node in enumerate(loop):
        for other in (loop[place - 1], loop[place - 2]):
            if other != node:
                pairs.add((min(node, other), max(node, other)))
    return np.array(sorted(pairs))


def _crooked_circle(scales: SceneScales, rng: np.random.Generator, nodes: int, flat: bool) -> Array:
    angle = 2 * np.pi * np.arange(nodes) / nodes
    radius = scales.length / (2 * np.sin(np.pi / max(nodes, 2)))
    points = radius * np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
    points += scales.vectors(rng, nodes, 0.1 * scales.length)
    points[:, 2] *= 3
    if flat:
        centre = scales.vectors(rng, 1, scales.length / 2)
        return points * _IN_PLANE + centre * _IN_PLANE
    points = points @ scales.rotation(rng).T
    return points + scales.vectors(rng, 1, scales.length / 2)


def lively(
    scales: SceneScales, seed: int, nodes: int, terms: Set[Feature], duration: float
) -> Scene:
    """A stressed, moving body. Its anchors, forces and indenters change over `duration` seconds.

    With a duration of zero they are constant.
    """
    scene = calm(scales, seed, nodes, terms)
    rng = np.random.default_rng([seed, nodes, 1])
    has = scales.features & terms
    point = scales.card.operating_point

    def wander(start: Array, size: float) -> Signal:
        if not duration:
            return Signal.polynomial(start)
        # s(1 - s) and s²(1 - s) stay small, yet give every derivative up to the third.
        a, b, c = (scales.vectors(rng, len(start), size * gain) for gain in (1, 2, 2))
        return Signal.polynomial(start, a + b, c - b, -c).slowed(duration)

    springs, rings = scene.springs, scene.rings
    slack = scales.length * rng.uniform(-0.12, 0.12, len(springs.pairs))
    area_gain = np.array([1.1, 0.9])[: len(rings.nodes)] ** (6 / nodes)
    scene = replace(
        scene,
        velocity=scales.on_velocity_grid(scales.vectors(rng, nodes, 0.8 * scales.speed)),
        springs=replace(springs, rest_length=springs.rest_length + slack),
        rings=replace(rings, rest_area=rings.rest_area * area_gain),
    )
    if "tethers" in has:
        start = scene.position + scales.vectors(rng, nodes, 0.7 * scales.swing)
        anchor = wander(scales.on_position_grid(start), 0.4 * scales.swing)
        scene = replace(scene, tethers=replace(scene.tethers, anchor=anchor))
    if "force" in has:
        size = 0.2 * point.stiffness * scales.swing
        scene = replace(scene, force=wander(scales.vectors(rng, nodes, size), size))
    if "contact" in has:
        radius = scales.length * rng.uniform(0.45, 0.58, nodes)
        count = min(nodes, 2)
        start = scene.position[:count] + scales.vectors(rng, count, 0.9 * scales.length)
        path = wander(scales.on_position_grid(start), scales.swing)
        sizes = scales.length * np.array([0.45, 0.4])[:count]
        scene = replace(scene, contact=Contact(scene.contact.stiffness, radius, sizes, path))
    return scene


def in_pieces(scales: SceneScales, scene: Scene, duration: float) -> Scene:
    """Nearly the same scene, with each signal cut into pieces that start between steps."""
    grid = power_of_two(duration) * 2.0**-36  # a restart moves the breaks, and must do so exactly
    breaks = np.round(duration * np.sqrt(np.arange(_PIECES) / 11.3) / grid) * grid

    def cut(signal: Signal, is_path: bool = True) -> Signal:
        zero = Signal(breaks, np.zeros((_PIECES, 1, signal.nodes, 3)))
        terms = (signal + zero).coefficients.copy()
        if is_path:
            terms[:, 0] = scales.on_position_grid(terms[:, 0])
        return Signal(breaks, terms)

    return replace(
        scene,
        force=cut(scene.force, is_path=False),
        tethers=replace(scene.tethers, anchor=cut(scene.tethers.anchor)),
        contact=replace(scene.contact, indenter=cut(scene.contact.indenter)),
    )


def crowd(
    scales: SceneScales, seed: int, nodes: int, terms: Set[Feature], duration: float
) -> Scene:
    """Up to `nodes` nodes, where fixed buffers, narrow indices and broad phases show."""
    nodes = min(nodes, int(3 * scales.card.envelope.position / scales.length))
    return lively(scales, seed, nodes, terms, duration)


def colliding(scales: SceneScales, seed: int, nodes: int) -> Scene:
    """Free spheres that start apart and fly into each other off centre."""
    scene = calm(scales, seed, nodes, {"contact"})
    rng = np.random.default_rng([seed, nodes, 2])
    inward = scene.position.mean(axis=0) - scene.position
    aside = scales.vectors(rng, nodes, scales.speed / 4)
    velocity = inward / np.abs(inward).max() * scales.speed + aside
    return replace(
        scene,
        velocity=scales.on_velocity_grid(velocity),
        contact=Contact(2.5 * scene.contact.stiffness, 1.12 * scene.contact.radius),
    )


def pressed(scene: Scene) -> Scene:
    """Soft spheres so large that every contact stays closed, which makes the motion smooth."""
    contact = scene.contact
    wide = replace(
        contact,
        stiffness=contact.stiffness / 32,
        radius=4 * contact.radius,
        indenter_radius=5 * contact.indenter_radius,
    )
    return replace(scene, contact=wide, velocity=scene.velocity / 2)


def undamped(scene: Scene) -> Scene:
    return replace(
        scene,
        springs=replace(scene.springs, damping=0 * scene.springs.damping),
        tethers=replace(scene.tethers, damping=0 * scene.tethers.damping),
    )


def loaded(scales: SceneScales, body: Scene) -> Scene:
    """A calm body that hangs under gravity: its anchors rise by the sag, and it stays in place."""
    if not scales.features >= {"tethers", "force"}:
        return body
    sag = scales.on_position_grid(np.outer(body.mass / body.mass.max(), [0, -scales.swing / 2, 0]))
    tethers = replace(body.tethers, anchor=Signal.polynomial(body.position - sag))
    return replace(body, tethers=tethers, force=Signal.polynomial(tethers.stiffness[:, None] * sag))
