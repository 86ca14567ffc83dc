"""PyBullet, with a free body for each node. It has no spring between points, so NumPy pushes."""

from __future__ import annotations

from functools import cache

import numpy as np
import pybullet

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.solvers.model import acceleration

CENTRE, BASE = (0, 0, 0), -1


def simulate(scene: Scene, dt: float, steps: int, drag: bool) -> tuple[Array, Array]:
    """`drag` leaves each body the damping that PyBullet gives it by default."""
    client = _client()
    pybullet.resetSimulation(physicsClientId=client)
    pybullet.setTimeStep(dt, client)
    bodies = []
    for mass, position, velocity in zip(scene.mass, scene.position, scene.velocity, strict=True):
        body = pybullet.createMultiBody(mass, basePosition=position, physicsClientId=client)
        pybullet.resetBaseVelocity(body, velocity, physicsClientId=client)
        if not drag:
            pybullet.changeDynamics(body, BASE, linearDamping=0, physicsClientId=client)
        bodies.append(body)
    a = acceleration(scene)
    x, v = np.empty((2, steps + 1, *scene.position.shape))
    for row in range(steps + 1):
        x[row] = [pybullet.getBasePositionAndOrientation(body, client)[0] for body in bodies]
        v[row] = [pybullet.getBaseVelocity(body, client)[0] for body in bodies]
        forces = scene.mass[:, None] * a(row * dt, x[row], v[row])
        for body, force in zip(bodies, forces.tolist(), strict=True):
            pybullet.applyExternalForce(body, BASE, force, CENTRE, pybullet.LINK_FRAME, client)
        pybullet.stepSimulation(client)
    return x, v


@cache
def _client() -> int:
    return int(pybullet.connect(pybullet.DIRECT))
