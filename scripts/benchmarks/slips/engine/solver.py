"""Backward Euler for tethered masses, in closed form."""

import numpy as np
from body import Body


def simulate(scene, dt, steps):
    body = Body(scene)
    xs, vs = [body.position.copy()], [body.velocity.copy()]
    for n in range(steps):
        body.step((n + 1) * dt, dt)
        xs.append(body.position.copy())
        vs.append(body.velocity.copy())
    return np.stack(xs), np.stack(vs)
