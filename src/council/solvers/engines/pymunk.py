"""pymunk, in the xy-plane, with its own damped springs.

Its springs damp only along their length, so a tether, which damps in every direction, is a force.
A pinned node is a static body, a link is a pin joint, and the plane is a thick static segment that
a circle round each node touches.
"""

from __future__ import annotations

import numpy as np
import pymunk

from council.contract.arrays import Array
from council.contract.particles.scene import Scene

FLOOR_WIDTH = 1024  # times the scene's size: farther than a node gets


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
    for node in np.flatnonzero(scene.pinned):
        bodies[node] = pymunk.Body(body_type=pymunk.Body.STATIC)
    for body, x, v in zip(bodies, scene.position, scene.velocity, strict=True):
        body.position, body.velocity = (x[0], x[1]), (v[0], v[1])
    space, springs = pymunk.Space(), scene.springs
    space.gravity = tuple(scene.gravity[:2])
    space.add(*bodies)
    for (i, j), rest, k, c in zip(
        springs.pairs, springs.rest_length, springs.stiffness, springs.damping, strict=True
    ):
        if not scene.pinned[[i, j]].all():
            space.add(pymunk.DampedSpring(bodies[i], bodies[j], (0, 0), (0, 0), rest, k, c))
    for (i, j), length in zip(scene.links.pairs, scene.links.length, strict=True):
        joint = pymunk.PinJoint(bodies[i], bodies[j])
        joint.distance = length
        space.add(joint)
    if "plane" in scene.features:
        _add_plane(space, bodies, scene)
    return space, bodies


def _add_plane(space: pymunk.Space, bodies: list[pymunk.Body], scene: Scene) -> None:
    """A contact takes the product of its two shapes' constants, so the circles' are one."""
    plane = scene.plane
    radius = float(np.abs(scene.position).max()) or 1.0
    up = pymunk.Vec2d(*plane.normal[:2])
    middle = up * (plane.offset - 2 * radius)
    half = up.perpendicular() * FLOOR_WIDTH * radius
    floor = pymunk.Segment(space.static_body, middle - half, middle + half, radius)
    floor.elasticity, floor.friction = plane.restitution, plane.friction
    space.add(floor)
    space.collision_slop = 0  # by default, shapes may overlap by 0.1 of a unit
    for body in bodies:
        circle = pymunk.Circle(body, radius)
        circle.elasticity = circle.friction = 1
        circle.filter = pymunk.ShapeFilter(group=1)  # nodes pass through each other
        space.add(circle)
