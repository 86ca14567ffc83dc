"""The same physical scene, described another way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array
from council.contract.particles.scene import Contact, Indices, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal


def _with_signals(
    scene: Scene, path: Callable[[Signal], Signal], force: Signal, x: Array, v: Array
) -> Scene:
    return replace(
        scene,
        position=x,
        velocity=v,
        force=force,
        tethers=replace(scene.tethers, anchor=path(scene.tethers.anchor)),
        contact=replace(scene.contact, indenter=path(scene.contact.indenter)),
    )


def turned(scene: Scene, matrix: Array) -> Scene:
    """Every vector `u` becomes `matrix @ u`, for a rotation, reflection or axis permutation."""

    def turn(vectors: Array) -> Array:
        return vectors @ matrix.T

    force, x, v = scene.force.mapped(turn), turn(scene.position), turn(scene.velocity)
    return _with_signals(scene, lambda path: path.mapped(turn), force, x, v)


def carried(scene: Scene, shift: ArrayLike, velocity: ArrayLike = 0.0) -> Scene:
    """The whole scene moved by `shift + velocity t`, anchors and indenters too."""

    def carry(path: Signal) -> Signal:
        terms = (shift, velocity) if np.any(velocity) else (shift,)
        return path + Signal.polynomial(*(np.broadcast_to(u, (path.nodes, 3)) for u in terms))

    x, v = scene.position + np.asarray(shift), scene.velocity + np.asarray(velocity)
    return _with_signals(scene, carry, scene.force, x, v)


def resumed(scene: Scene, time: float, position: Array, velocity: Array) -> Scene:
    """What is left of the scene after `time`, starting from the given state."""
    force = scene.force.delayed(-time)
    return _with_signals(scene, lambda path: path.delayed(-time), force, position, velocity)


def relabelled(scene: Scene, order: Indices) -> Scene:
    """New node `i` is old node `order[i]`; springs, their ends, rings and indenters reverse."""
    new = np.argsort(order)
    s, t, r, c = scene.springs, scene.tethers, scene.rings, scene.contact

    def pick(terms: Array) -> Array:
        return terms[..., order, :]

    return Scene(
        scene.mass[order],
        scene.position[order],
        scene.velocity[order],
        Springs(
            new[s.pairs[::-1, ::-1]],
            *(a[::-1] for a in (s.stiffness, s.damping, s.rest_length, s.cubic)),
        ),
        Tethers(t.stiffness[order], t.damping[order], t.anchor.mapped(pick)),
        scene.force.mapped(pick),
        Rings([new[loop[::-1]] for loop in r.nodes[::-1]], r.stiffness[::-1], r.rest_area[::-1]),
        Contact(
            c.stiffness,
            c.radius[order],
            c.indenter_radius[::-1],
            c.indenter.mapped(lambda terms: terms[..., ::-1, :]),
        ),
    )


def rescaled(scene: Scene, length: float = 1, mass: float = 1, time: float = 1) -> Scene:
    """Every length, mass and time multiplied; run it with `dt * time`."""
    stiffness, damping = mass / time**2, mass / time
    s, t, r, c = scene.springs, scene.tethers, scene.rings, scene.contact

    def scale(signal: Signal, factor: float) -> Signal:
        return signal.slowed(time).mapped(lambda terms: terms * factor)

    return Scene(
        scene.mass * mass,
        scene.position * length,
        scene.velocity * (length / time),
        Springs(
            s.pairs,
            s.stiffness * stiffness,
            s.damping * damping,
            s.rest_length * length,
            s.cubic * (stiffness / length**2),
        ),
        Tethers(t.stiffness * stiffness, t.damping * damping, scale(t.anchor, length)),
        scale(scene.force, stiffness * length),
        Rings(r.nodes, r.stiffness * (stiffness / length**2), r.rest_area * length**2),
        Contact(
            c.stiffness * stiffness,
            c.radius * length,
            c.indenter_radius * length,
            scale(c.indenter, length),
        ),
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
