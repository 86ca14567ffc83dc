"""Viscous Burgers' equation on a ring, by central fluxes and the third-order SSP method."""

import numpy as np


def divergence(u, nu, dx):
    ahead = np.roll(u, -1)
    flux = 0.25 * (u**2 + ahead**2) - nu * (ahead - u) / dx
    return (flux - np.roll(flux, 1)) / dx


def solve(problem, cells, dt, steps):
    left, right = problem.box["x"]
    x, dx = np.linspace(left, right, cells[0], endpoint=False, retstep=True)
    nu, source = problem.parameters["nu"], problem.source["u"]

    def euler(u, t):
        return u + dt * (source(x, t) - divergence(u, nu, dx))

    u = problem.initial["u"](x)
    for n in range(steps):
        t = n * dt
        first = euler(u, t)
        second = 0.75 * u + 0.25 * euler(first, t + dt)
        u = u / 3 + 2 / 3 * euler(second, t + dt / 2)
    return {"u": ((x,), u)}
