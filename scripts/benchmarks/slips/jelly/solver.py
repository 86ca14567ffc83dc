"""Jiggle points on moving anchors, with the damper taken implicitly."""

import numpy as np


def simulate(scene, dt, steps):
    mass = scene.mass[:, None]
    k = scene.tethers.stiffness[:, None]
    c = scene.tethers.damping[:, None]
    pos = np.zeros((steps + 1, len(mass), 3))
    vel = np.zeros_like(pos)
    pos[0] = scene.position
    vel[0] = scene.velocity
    for n in range(steps):
        time = n * dt
        target = scene.tethers.anchor(time)
        carried = scene.tethers.anchor.rate(time)
        pull = k * (target - pos[n]) + c * carried + scene.force(time)
        vel[n + 1] = (mass * vel[n] + dt * pull) / (mass + dt * c)
        pos[n + 1] = pos[n] + dt * vel[n + 1]
    return pos, vel
