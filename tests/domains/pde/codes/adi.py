"""The heat equation by Peaceman and Rachford's alternating directions, on nodes."""

import numpy as np
from scipy.linalg import solve_banded


def explicit(v, mu):
    """Apply 1 + mu δ² along the first axis, at its inner points."""
    return v[1:-1] + mu * (v[2:] - 2 * v[1:-1] + v[:-2])


def implicit(rhs, mu, first, last):
    """Invert 1 - mu δ² along the first axis, between given end values."""
    rhs[0] += mu * first
    rhs[-1] += mu * last
    bands = np.outer([-mu, 1 + 2 * mu, -mu], np.ones(len(rhs)))
    return np.vstack([first, solve_banded((1, 1), bands, rhs), last])


def solve(problem, cells, dt, steps):
    x, dx = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    y, dy = np.linspace(*problem.box["y"], cells[1] + 1, retstep=True)
    X, Y = np.meshgrid(x, y, indexing="ij")
    mx, my = (problem.parameters["D"] * dt / (2 * h**2) for h in (dx, dy))
    g = {side: wall.value["u"] for side, wall in problem.boundary.items()}

    u = problem.initial["u"](X, Y)
    for n in range(steps):
        t = (n + 1) * dt
        f = dt / 2 * problem.source["u"](X[1:-1, 1:-1], Y[1:-1, 1:-1], t - dt / 2)
        west, east = g["x-"](x[0], y, t), g["x+"](x[-1], y, t)
        # Fairweather and Mitchell's wall values for the intermediate level.
        first = (explicit(u[0], my) + explicit(west, -my)) / 2
        last = (explicit(u[-1], my) + explicit(east, -my)) / 2
        half = implicit(explicit(u[1:-1].T, my).T + f, mx, first, last)
        south, north = g["y-"](x[1:-1], y[0], t), g["y+"](x[1:-1], y[-1], t)
        u[1:-1] = implicit((explicit(half, mx) + f).T, my, south, north).T
        u[0], u[-1] = west, east
    return {"u": ((X, Y), u)}
