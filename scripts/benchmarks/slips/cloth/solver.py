"""The classical Runge–Kutta method on a packed state, with the forces in other files."""

import numpy as np
from forces import total_force
from stepping import rk4


def simulate(scene, dt, steps):
    def derivative(t, state):
        position, velocity = state
        return np.stack([velocity, total_force(scene, t, position, velocity) / scene.mass[:, None]])

    history = np.empty((steps + 1, 2, len(scene.mass), 3))
    history[0] = scene.position, scene.velocity
    for n in range(steps):
        history[n + 1] = rk4(derivative, n * dt, history[n], dt)
    return history[:, 0], history[:, 1]
