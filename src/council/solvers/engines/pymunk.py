"""pymunk, in the xy-plane, with its own damped springs.

Its springs damp only along their length, so a tether, which damps in every direction, is a force.
"""

from __future__ import annotations

import numpy as np
import pymunk

from council.contract.arrays import Array
from council.contract.particles.scene import Scene


def simulate(scene: Scene, dt: float, steps: int) -> tuple[Array, Array]:
    space, bodies = _space(scene)
    # A step moves the bodies first, and then applies the forces of the time that it has reached.
    times = dt * np.arange(1, steps + 1)
    tethers = scene.tethers
    k, c = tethers.stiffness[:, None], tethers.damping[:, None]
    applied, anchor, rate = scene.force(times), tethers.anchor(times), tethers.anchor.rate(times)
    x, v = np.zeros((2, steps + 1, *scene.position.shape))
    x[0], v[0] = scene.position, scene.velocity
    for n in range(steps):
        forces = applied[n] + k * (anchor[n] - (x[n] + dt * v[n])) + c * (rate[n] - v[n])
        for body, force in zip(bodies, forces[:, :2].tolist(), strict=True):
            body.force = force
        space.step(dt)
        x[n + 1, :, :2] = [body.position for body in bodies]
        v[n + 1, :, :2] = [body.velocity for body in bodies]
    return x, v


def _space(scene: Scene) -> tuple[pymunk.Space, list[pymunk.Body]]:
    bodies = [pymunk.Body(mass, np.inf) for mass in scene.mass]
    for body, x, v in zip(bodies, scene.position, scene.velocity, strict=True):
        body.position, body.velocity = (x[0], x[1]), (v[0], v[1])
    space, springs = pymunk.Space(), scene.springs
    space.add(*bodies)
    for (i, j), rest, k, c in zip(
        springs.pairs, springs.rest_length, springs.stiffness, springs.damping, strict=True
    ):
        space.add(pymunk.DampedSpring(bodies[i], bodies[j], (0, 0), (0, 0), rest, k, c))
    return space, bodies
