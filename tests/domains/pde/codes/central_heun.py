"""Advection and diffusion by central differences on cell centres, with Heun's method."""

import numpy as np


def solve(problem, cells, dt, steps):
    a, D = problem.parameters["a"], problem.parameters["D"]
    lo, hi = problem.box["x"]
    (n,) = cells
    dx = (hi - lo) / n
    x = lo + (np.arange(n) + 0.5) * dx
    left, right = problem.boundary["x-"], problem.boundary["x+"]

    def rhs(u, t):
        g = np.empty(n + 2)
        g[1:-1] = u
        if left.kind == "periodic":
            g[0], g[-1] = u[-1], u[0]
        if left.kind == "dirichlet":
            g[0] = 2 * left.value["u"](lo, t) - u[0]
        if left.kind == "neumann":
            g[0] = u[0] + dx * left.value["u"](lo, t)
        if right.kind == "dirichlet":
            g[-1] = 2 * right.value["u"](hi, t) - u[-1]
        if right.kind == "neumann":
            g[-1] = u[-1] + dx * right.value["u"](hi, t)
        ux = (g[2:] - g[:-2]) / (2 * dx)
        uxx = (g[2:] - 2 * u + g[:-2]) / dx**2
        return -a * ux + D * uxx + problem.source["u"](x, t)

    u = problem.initial["u"](x)
    for step in range(steps):
        t = step * dt
        k1 = rhs(u, t)
        k2 = rhs(u + dt * k1, t + dt)
        u = u + 0.5 * dt * (k1 + k2)
    return {"u": ((x,), u)}
