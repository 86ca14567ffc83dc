"""Semi-implicit Euler in numba's loops."""

import numpy as np
from numba import njit


@njit
def add_springs(force, x, v, pairs, stiffness, damping, rest):
    for s in range(pairs.shape[0]):
        a, b = pairs[s, 0], pairs[s, 1]
        squared, rate = 0.0, 0.0
        for axis in range(3):
            gap = x[b, axis] - x[a, axis]
            squared += gap * gap
            rate += gap * (v[b, axis] - v[a, axis])
        length = np.sqrt(squared)
        tension = stiffness[s] * (length - rest[s]) + damping[s] * rate / length
        for axis in range(3):
            pull = tension * (x[b, axis] - x[a, axis]) / length
            force[a, axis] += pull
            force[b, axis] -= pull


@njit
def march(x, v, loads, mass, pairs, stiffness, damping, rest, dt):
    for n in range(x.shape[0] - 1):
        force = loads[n].copy()
        add_springs(force, x[n], v[n], pairs, stiffness, damping, rest)
        for node in range(mass.shape[0]):
            for axis in range(3):
                v[n + 1, node, axis] = v[n, node, axis] + dt * force[node, axis] / mass[node]
                x[n + 1, node, axis] = x[n, node, axis] + dt * v[n + 1, node, axis]


def simulate(scene, dt, steps):
    x, v = np.zeros((2, steps + 1, len(scene.mass), 3))
    x[0], v[0] = scene.position, scene.velocity
    s, loads = scene.springs, scene.force(dt * np.arange(steps + 1))
    march(x, v, loads, scene.mass, s.pairs, s.stiffness, s.damping, s.rest_length, dt)
    return x, v
