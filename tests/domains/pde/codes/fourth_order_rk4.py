"""Periodic advection and diffusion by five-point differences and classical Runge–Kutta."""

import numpy as np
from scipy.ndimage import correlate1d

FIRST = np.array([1, -8, 0, 8, -1]) / 12
SECOND = np.array([-1, 16, -30, 16, -1]) / 12


def rk4(f, t, y, dt):
    k1 = f(t, y)
    k2 = f(t + dt / 2, y + dt / 2 * k1)
    k3 = f(t + dt / 2, y + dt / 2 * k2)
    k4 = f(t + dt, y + dt * k3)
    return y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


def solve(problem, cells, dt, steps):
    p = problem.parameters
    x, h = np.linspace(*problem.box["x"], cells[0], endpoint=False, retstep=True)
    stencil = p["D"] * SECOND / h**2 - p["a"] * FIRST / h

    def f(t, u):
        return correlate1d(u, stencil, mode="wrap") + problem.source["u"](x, t)

    u = problem.initial["u"](x)
    for n in range(steps):
        u = rk4(f, n * dt, u, dt)
    return {"u": ((x,), u)}
