"""The worked example: a game's integer jiggle solver, wrapped as a user would wrap it.

Division truncates toward zero, so below G/C of speed and G/K of displacement no force acts.
"""

from itertools import product

import numpy as np

from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory

UNIT = 1e-4  # m
G = 1024
CLAMP = 2000  # units from the anchor


def trunc(numerator: int) -> int:
    return numerator // G if numerator >= 0 else -(-numerator // G)


def simulate(scene: Scene, dt: float, steps: int, damping: str = "world") -> Trajectory:
    """`damping` is against the "world", or against the "body" that carries the anchor."""
    times = dt * np.arange(steps + 1)
    anchors = np.rint(scene.tethers.anchor(times) / UNIT).astype(int)
    carried = np.rint(scene.tethers.anchor.rate(times) * dt / UNIT).astype(int)
    if damping == "world":
        carried[:] = 0
    positions = np.empty((steps + 1, *scene.position.shape))
    velocities = np.empty_like(positions)
    hits = 0
    for node, axis in product(range(len(scene.mass)), range(3)):
        K = round(G * scene.tethers.stiffness[node] * dt**2 / scene.mass[node])
        C = round(G * scene.tethers.damping[node] * dt / scene.mass[node])
        anchor, body = anchors[:, node, axis].tolist(), carried[:, node, axis].tolist()
        x = round(scene.position[node, axis] / UNIT)
        v = round(scene.velocity[node, axis] * dt / UNIT)
        xs, vs = [x], [v]
        for tick in range(steps):
            v += -trunc(K * (x - anchor[tick])) - trunc(C * (v - body[tick]))
            x += v
            offset = x - anchor[tick + 1]
            if K and abs(offset) > CLAMP:
                x = anchor[tick + 1] + (CLAMP if offset > 0 else -CLAMP)
                hits += 1
            xs.append(x)
            vs.append(v)
        positions[:, node, axis], velocities[:, node, axis] = xs, vs
    return Trajectory(positions * UNIT, velocities * UNIT / dt, clamp_hits=hits)
