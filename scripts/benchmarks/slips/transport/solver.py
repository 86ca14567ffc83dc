"""Upwind transport with decay, on a ring."""

import numpy as np


def solve(problem, cells, dt, steps):
    lo, hi = problem.box["x"]
    speed, decay = problem.parameters["a"], problem.parameters["k"]
    h = (hi - lo) / cells[0]
    x = lo + h * np.arange(cells[0])
    u = problem.initial["u"](x)
    for n in range(steps):
        flux = 0.5 * speed * (u + np.roll(u, -1)) - 0.5 * abs(speed) * (np.roll(u, -1) - u)
        change = -(flux - np.roll(flux, 1)) / h - decay * u
        u = u + dt * (change + problem.source["u"](x, n * dt))
    return {"u": ((x,), u)}
