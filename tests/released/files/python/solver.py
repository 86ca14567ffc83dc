"""An example to replace with a call to your solver: semi-implicit Euler in NumPy. SI units."""

import numpy as np


def simulate(scene, dt, steps):
    """Return positions and velocities, each (steps + 1, nodes, 3), with the start as row 0."""
    x, v = np.empty((2, steps + 1, *scene.position.shape))
    x[0], v[0] = scene.position, scene.velocity
    for n in range(steps):
        t = n * dt
        force = scene.force(t) + tether_forces(scene.tethers, t, x[n], v[n])
        force += spring_forces(scene.springs, x[n], v[n])
        v[n + 1] = v[n] + dt * force / scene.mass[:, None]
        x[n + 1] = x[n] + dt * v[n + 1]
    return x, v


def tether_forces(tethers, t, x, v):
    k, c = tethers.stiffness[:, None], tethers.damping[:, None]
    return k * (tethers.anchor(t) - x) + c * (tethers.anchor.rate(t) - v)


def spring_forces(springs, x, v):
    i, j = springs.pairs.T
    span = x[j] - x[i]
    length = np.linalg.norm(span, axis=1)
    direction = span / length[:, None]
    opening = ((v[j] - v[i]) * direction).sum(axis=1)
    tension = springs.stiffness * (length - springs.rest_length) + springs.damping * opening
    force = np.zeros_like(x)
    np.add.at(force, i, tension[:, None] * direction)
    np.subtract.at(force, j, tension[:, None] * direction)
    return force
