"""The Allen–Cahn equation by the method of lines. SciPy chooses the steps."""

import numpy as np
from scipy.integrate import solve_ivp


def solve(problem, cells, dt, steps):
    D, k = problem.parameters["D"], problem.parameters["k"]
    edges, h = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    x = edges[:-1] + h / 2

    def outward_gradient(side, position, u, t):
        wall = problem.boundary[side]
        g = wall.value["u"](position, t)
        return (g - u) / (h / 2) if wall.kind == "dirichlet" else g

    def rate(t, u):
        west = -outward_gradient("x-", edges[0], u[0], t)
        east = outward_gradient("x+", edges[-1], u[-1], t)
        gradient = np.hstack([west, np.diff(u) / h, east])
        return D * np.diff(gradient) / h + k * (u - u**3) + problem.source["u"](x, t)

    u = problem.initial["u"](x)
    if steps:
        run = solve_ivp(rate, (0, steps * dt), u, "LSODA", rtol=1e-10, atol=1e-10, lband=1, uband=1)
        if not run.success:
            raise RuntimeError(run.message)
        u = run.y[:, -1]
    return {"u": ((x,), u)}
