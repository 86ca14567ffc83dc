"""Burgers' equation: MUSCL with the monotonised central limiter, Rusanov's flux and SSP-RK2."""

import numpy as np


def limited_slope(u):
    back, ahead = u - np.roll(u, 1), np.roll(u, -1) - u
    size = np.minimum(2 * np.minimum(abs(back), abs(ahead)), abs(back + ahead) / 2)
    return np.where(back * ahead > 0, np.sign(back) * size, 0.0)


def flux_difference(u):
    slope = limited_slope(u)
    uL, uR = u + slope / 2, np.roll(u - slope / 2, -1)
    speed = np.maximum(abs(uL), abs(uR))
    F = (uL**2 + uR**2) / 4 - speed * (uR - uL) / 2
    return F - np.roll(F, 1)


def solve(problem, cells, dt, steps):
    xmin, xmax = problem.box["x"]
    dx = (xmax - xmin) / cells[0]
    x = xmin + dx * (np.arange(cells[0]) + 0.5)

    def euler(u, t):
        return u + dt * (problem.source["u"](x, t) - flux_difference(u) / dx)

    u = problem.initial["u"](x)
    for n in range(steps):
        u = (u + euler(euler(u, n * dt), (n + 1) * dt)) / 2
    return {"u": ((x,), u)}
