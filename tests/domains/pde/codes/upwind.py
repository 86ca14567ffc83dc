"""First-order upwind advection. A wall's value is used only where the flow enters."""

import numpy as np


def solve(problem, cells, dt, steps):
    a = problem.parameters["a"]
    edges, dx = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    x = edges[:-1] + dx / 2
    u = problem.initial["u"](x)
    for n in range(steps):
        t = n * dt
        if problem.boundary["x-"].kind == "periodic":
            west, east = u[-1], u[0]
        else:
            west = problem.boundary["x-"].value["u"](edges[0], t)
            east = problem.boundary["x+"].value["u"](edges[-1], t)
        flux = a * (np.append(west, u) if a > 0 else np.append(u, east))
        u = u - dt / dx * np.diff(flux) + dt * problem.source["u"](x, t)
    return {"u": ((x,), u)}
