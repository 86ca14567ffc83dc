"""The same physical scene, described another way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array
from council.contract.particles.scene import Contact, Indices, Links, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.errors import InputError


def _with_signals(
    scene: Scene, path: Callable[[Signal], Signal], force: Signal, x: Array, v: Array, **more: Any
) -> Scene:
    return replace(
        scene,
        position=x,
        velocity=v,
        force=force,
        tethers=replace(scene.tethers, anchor=path(scene.tethers.anchor)),
        contact=replace(scene.contact, indenter=path(scene.contact.indenter)),
        **more,
    )


def turned(scene: Scene, matrix: Array) -> Scene:
    """Every vector `u` becomes `matrix @ u`, for a rotation, reflection or axis permutation."""

    def turn(vectors: Array) -> Array:
        return vectors @ matrix.T

    force, x, v = scene.force.mapped(turn), turn(scene.position), turn(scene.velocity)
    plane = replace(scene.plane, normal=turn(scene.plane.normal))
    return _with_signals(
        scene, lambda path: path.mapped(turn), force, x, v, gravity=turn(scene.gravity), plane=plane
    )


def carried(scene: Scene, shift: ArrayLike, velocity: ArrayLike = 0.0) -> Scene:
    """The whole scene moved by `shift + velocity t`, anchors, indenters and the plane too."""
    if np.any(velocity) and scene.features & {"pins", "plane"}:
        raise InputError("pins and the plane cannot move; carry this scene by a shift alone")

    def carry(path: Signal) -> Signal:
        terms = [np.broadcast_to(shift, (path.nodes, 3))]
        if np.any(velocity):
            terms.append(np.broadcast_to(velocity, (path.nodes, 3)))
        return path + Signal.polynomial(*terms)

    x, v = scene.position + np.asarray(shift), scene.velocity + np.asarray(velocity)
    plane = scene.plane
    if "plane" in scene.features:
        plane = replace(
            plane, offset=plane.offset + float((plane.normal * np.asarray(shift)).sum())
        )
    return _with_signals(scene, carry, scene.force, x, v, plane=plane)


def resumed(scene: Scene, time: float, position: Array, velocity: Array) -> Scene:
    """What is left of the scene after `time`, starting from the given state."""
    force = scene.force.delayed(-time)
    return _with_signals(scene, lambda path: path.delayed(-time), force, position, velocity)


def relabelled(scene: Scene, order: Indices) -> Scene:
    """New node `i` is old node `order[i]`; every other list reverses, and each pair's ends."""
    new = np.argsort(order)
    springs, tethers, rings, contact = scene.springs, scene.tethers, scene.rings, scene.contact
    loops = [new[loop[::-1]] for loop in rings.nodes[::-1]]

    def pick(terms: Array) -> Array:
        return terms[..., order, :]

    return Scene(
        scene.mass[order],
        scene.position[order],
        scene.velocity[order],
        Springs(
            new[springs.pairs[::-1, ::-1]],
            springs.stiffness[::-1],
            springs.damping[::-1],
            springs.rest_length[::-1],
            springs.cubic[::-1],
        ),
        Tethers(tethers.stiffness[order], tethers.damping[order], tethers.anchor.mapped(pick)),
        scene.force.mapped(pick),
        Rings(loops, rings.stiffness[::-1], rings.rest_area[::-1]),
        Contact(
            contact.stiffness,
            contact.radius[order],
            contact.indenter_radius[::-1],
            contact.indenter.mapped(lambda terms: terms[..., ::-1, :]),
        ),
        scene.gravity,
        scene.pinned[order],
        Links(new[scene.links.pairs[::-1, ::-1]], scene.links.length[::-1]),
        scene.plane,
    )


def rescaled(scene: Scene, length: float = 1, mass: float = 1, time: float = 1) -> Scene:
    """Every length, mass and time multiplied; run it with `dt * time`."""
    stiffness, damping = mass / time**2, mass / time
    springs, tethers, rings, contact = scene.springs, scene.tethers, scene.rings, scene.contact

    def scale(signal: Signal, factor: float) -> Signal:
        return signal.slowed(time).mapped(lambda terms: terms * factor)

    return Scene(
        scene.mass * mass,
        scene.position * length,
        scene.velocity * (length / time),
        Springs(
            springs.pairs,
            springs.stiffness * stiffness,
            springs.damping * damping,
            springs.rest_length * length,
            springs.cubic * (stiffness / length**2),
        ),
        Tethers(
            tethers.stiffness * stiffness, tethers.damping * damping, scale(tethers.anchor, length)
        ),
        scale(scene.force, stiffness * length),
        Rings(rings.nodes, rings.stiffness * (stiffness / length**2), rings.rest_area * length**2),
        Contact(
            contact.stiffness * stiffness,
            contact.radius * length,
            contact.indenter_radius * length,
            scale(contact.indenter, length),
        ),
        scene.gravity * (length / time**2),
        scene.pinned,
        Links(scene.links.pairs, scene.links.length * length),
        replace(scene.plane, offset=scene.plane.offset * length),
    )


def with_drag(scene: Scene, drag: float) -> Scene:
    """The scene that moves, in the plain model, as this one does under a force of `-drag m v`."""
    if not drag:
        return scene
    extra = drag * scene.mass
    # A tether's damper acts against its anchor, so take the anchor's share back out.
    offset = scene.tethers.anchor.derivative.mapped(lambda terms: -extra[:, None] * terms)
    tethers = replace(scene.tethers, damping=scene.tethers.damping + extra)
    return replace(scene, tethers=tethers, force=scene.force + offset)
