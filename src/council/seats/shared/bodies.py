"""Seeded soft bodies in which no two masses, lengths or constants are equal."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import Feature
from council.contract.particles.scene import Contact, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.seats.shared.stage import Stage, power_of_two


def ring_area(points: Array) -> Array:
    """|½ Σ x_j × x_{j+1}| over the last two axes (nodes, 3)."""
    arms = points - points[..., :1, :]
    # The first arm is zero, so the edge that closes the ring adds nothing.
    moments = arms[..., :-1, :].swapaxes(-1, -2) @ arms[..., 1:, :]
    return np.sqrt(((moments - moments.swapaxes(-1, -2)) ** 2).sum(axis=(-2, -1)) / 8)


def describe(scene: Scene) -> str:
    terms = ", ".join(sorted(scene.features)) or "no forces"
    return f"{len(scene.mass)} node{'s' * (len(scene.mass) > 1)} with {terms}"


def calm(stage: Stage, seed: int, nodes: int, terms: Set[Feature], *, flat: bool = False) -> Scene:
    """An unstressed body at rest: a crooked loop, with springs to the next two nodes.

    It has those of `terms` that the card declares. A flat one lies in the plane z = 0.
    """
    rng = np.random.default_rng([seed, nodes])
    point, has = stage.card.operating_point, stage.features & terms
    # A few labels are shuffled. The rest run on as in a mesh, where solvers take shortcuts.
    loop = np.append(rng.permutation(min(nodes, 8)), np.arange(8, nodes))
    x = np.empty((nodes, 3))
    x[loop] = _crooked_circle(stage, rng, nodes, flat)
    x = stage.on_position_grid(x)

    def around(value: float, count: int) -> Array:
        return value * rng.uniform(0.75, 1.25, count)

    scene = Scene(around(point.mass, nodes), x)
    if "tethers" in has:
        tethers = Tethers(around(point.stiffness, nodes), around(stage.damping, nodes), x)
        scene = replace(scene, tethers=tethers)
    if "springs" in has and nodes > 1:
        links = {frozenset((loop[i], loop[i - gap])) for i in range(nodes) for gap in (1, 2)}
        pairs = np.array(sorted(sorted(link) for link in links if len(link) == 2))
        pairs = rng.permuted(rng.permutation(pairs), axis=1)
        k = around(0.3 * point.stiffness, len(pairs))
        cubic = k / stage.swing**2 * rng.uniform(0.05, 0.2, len(pairs)) * ("cubic" in has)
        cubic[1:2] /= -8  # one spring softens
        rest = np.linalg.norm(x[pairs[:, 1]] - x[pairs[:, 0]], axis=1)
        springs = Springs(pairs, k, around(0.25 * stage.damping, len(pairs)), rest, cubic)
        scene = replace(scene, springs=springs)
    if "area" in has and nodes > 2:
        loops = [loop, loop[::-2]][: 1 + (nodes > 5)]
        chords = [x[np.roll(ring, 1)] - x[np.roll(ring, -1)] for ring in loops]
        k = around(0.6 * point.stiffness, len(loops)) / [(chord**2).sum() / 4 for chord in chords]
        scene = replace(scene, rings=Rings(loops, k, [ring_area(x[ring]) for ring in loops]))
    if "contact" in has:
        radius = stage.length * rng.uniform(0.3, 0.38, nodes)
        scene = replace(scene, contact=Contact(0.8 * point.stiffness, radius))
    return scene


def _crooked_circle(stage: Stage, rng: np.random.Generator, nodes: int, flat: bool) -> Array:
    angle = 2 * np.pi * np.arange(nodes) / nodes
    radius = stage.length / (2 * np.sin(np.pi / max(nodes, 2)))
    points = radius * np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
    points += stage.vectors(rng, nodes, 0.1 * stage.length)
    points[:, 2] *= 3
    points = points @ stage.rotation(rng).T if not flat else points * [1, 1, 0]
    return points + stage.vectors(rng, 1, stage.length / 2) * [1, 1, not flat]


def lively(stage: Stage, seed: int, nodes: int, terms: Set[Feature], duration: float) -> Scene:
    """A stressed, moving body. Its anchors, forces and indenters change over `duration` seconds.

    With a duration of zero they are constant.
    """
    scene = calm(stage, seed, nodes, terms)
    rng = np.random.default_rng([seed, nodes, 1])
    has, point = stage.features & terms, stage.card.operating_point

    def wander(start: Array, size: float) -> Signal:
        if not duration:
            return Signal.polynomial(start)
        # s(1 - s) and s²(1 - s) stay small, yet give every derivative up to the third.
        a, b, c = (stage.vectors(rng, len(start), size * gain) for gain in (1, 2, 2))
        return Signal.polynomial(start, a + b, c - b, -c).slowed(duration)

    s, r = scene.springs, scene.rings
    slack = stage.length * rng.uniform(-0.12, 0.12, len(s.pairs))
    scene = replace(
        scene,
        velocity=stage.on_velocity_grid(stage.vectors(rng, nodes, 0.8 * stage.speed)),
        springs=replace(s, rest_length=s.rest_length + slack),
        rings=replace(
            r, rest_area=r.rest_area * np.array([1.1, 0.9])[: len(r.nodes)] ** (6 / nodes)
        ),
    )
    if "tethers" in has:
        start = scene.position + stage.vectors(rng, nodes, 0.7 * stage.swing)
        anchor = wander(stage.on_position_grid(start), 0.4 * stage.swing)
        scene = replace(scene, tethers=replace(scene.tethers, anchor=anchor))
    if "force" in has:
        size = 0.2 * point.stiffness * stage.swing
        scene = replace(scene, force=wander(stage.vectors(rng, nodes, size), size))
    if "contact" in has:
        radius = stage.length * rng.uniform(0.45, 0.58, nodes)
        count = min(nodes, 2)
        start = scene.position[:count] + stage.vectors(rng, count, 0.9 * stage.length)
        path = wander(stage.on_position_grid(start), stage.swing)
        sizes = stage.length * np.array([0.45, 0.4])[:count]
        scene = replace(scene, contact=Contact(scene.contact.stiffness, radius, sizes, path))
    return scene


def in_pieces(stage: Stage, scene: Scene, duration: float) -> Scene:
    """Nearly the same scene, with each signal cut into pieces that start between steps."""
    grid = power_of_two(duration) * 2.0**-36  # a restart moves the breaks, and must do so exactly
    breaks = np.round(duration * np.sqrt(np.arange(12) / 11.3) / grid) * grid

    def cut(signal: Signal, is_path: bool = True) -> Signal:
        terms = (signal + Signal(breaks, np.zeros((12, 1, signal.nodes, 3)))).coefficients.copy()
        if is_path:
            terms[:, 0] = stage.on_position_grid(terms[:, 0])
        return Signal(breaks, terms)

    return replace(
        scene,
        force=cut(scene.force, is_path=False),
        tethers=replace(scene.tethers, anchor=cut(scene.tethers.anchor)),
        contact=replace(scene.contact, indenter=cut(scene.contact.indenter)),
    )


def crowd(stage: Stage, seed: int, nodes: int, terms: Set[Feature], duration: float) -> Scene:
    """Up to `nodes` nodes, where fixed buffers, narrow indices and broad phases show."""
    nodes = min(nodes, int(3 * stage.card.envelope.position / stage.length))
    return lively(stage, seed, nodes, terms, duration)


def colliding(stage: Stage, seed: int, nodes: int) -> Scene:
    """Free spheres that start apart and fly into each other off centre."""
    scene = calm(stage, seed, nodes, {"contact"})
    rng = np.random.default_rng([seed, nodes, 2])
    inward = scene.position.mean(axis=0) - scene.position
    velocity = inward / np.abs(inward).max() * stage.speed + stage.vectors(
        rng, nodes, stage.speed / 4
    )
    return replace(
        scene,
        velocity=stage.on_velocity_grid(velocity),
        contact=Contact(2.5 * scene.contact.stiffness, 1.12 * scene.contact.radius),
    )


def pressed(scene: Scene) -> Scene:
    """Soft spheres so large that every contact stays closed, which makes the motion smooth."""
    c = scene.contact
    wide = replace(
        c, stiffness=c.stiffness / 32, radius=4 * c.radius, indenter_radius=5 * c.indenter_radius
    )
    return replace(scene, contact=wide, velocity=scene.velocity / 2)


def undamped(scene: Scene) -> Scene:
    return replace(
        scene,
        springs=replace(scene.springs, damping=0 * scene.springs.damping),
        tethers=replace(scene.tethers, damping=0 * scene.tethers.damping),
    )


def loaded(stage: Stage, body: Scene) -> Scene:
    """A calm body that hangs under gravity: its anchors rise by the sag, and it stays in place."""
    if not stage.features >= {"tethers", "force"}:
        return body
    sag = stage.on_position_grid(np.outer(body.mass / body.mass.max(), [0, -stage.swing / 2, 0]))
    tethers = replace(body.tethers, anchor=Signal.polynomial(body.position - sag))
    return replace(body, tethers=tethers, force=Signal.polynomial(tethers.stiffness[:, None] * sag))
