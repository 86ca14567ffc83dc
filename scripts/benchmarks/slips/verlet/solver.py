"""Drift, kick, drift, with the dampers at a predicted velocity."""

import numpy as np
from physics import acceleration


def simulate(scene, dt, steps):
    x, v = scene.position.copy(), scene.velocity.copy()
    xs, vs = [x], [v]
    for step in range(steps):
        now = step * dt
        middle = x + 0.5 * dt * v
        guess = v + 0.5 * dt * acceleration(scene, now, x, v)
        v = v + dt * acceleration(scene, now + 0.5 * dt, middle, guess)
        x = middle + 0.5 * dt * v
        xs.append(x)
        vs.append(v)
    return np.array(xs), np.array(vs)
