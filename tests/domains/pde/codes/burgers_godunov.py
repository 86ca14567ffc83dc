"""Godunov's monotone scheme for Burgers' equation."""

import numpy as np


def riemann_flux(left, right):
    return np.maximum(np.maximum(left, 0) ** 2, np.minimum(right, 0) ** 2) / 2


def solve(problem, cells, dt, steps):
    edges, dx = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    x = edges[1:] - dx / 2
    u = problem.initial["u"](x)
    for n in range(steps):
        q = np.pad(u, 1, mode="wrap")
        u -= dt / dx * np.diff(riemann_flux(q[:-1], q[1:]))
        u += dt * problem.source["u"](x, n * dt)
    return {"u": ((x,), u)}
