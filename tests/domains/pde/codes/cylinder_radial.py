"""Radial heat flow in a solid cylinder: nodes from the axis outward, and BDF2."""

import numpy as np
from scipy.sparse import diags, identity
from scipy.sparse.linalg import splu


def solve(problem, cells, dt, steps):
    D = problem.parameters["D"]
    r, dr = np.linspace(*problem.box["r"], cells[0] + 1, retstep=True)
    wall = problem.boundary["r+"]
    fixed = wall.kind == "dirichlet"

    curvature = np.append(0, 1 / (2 * dr * r[1:]))
    inner, outer = 1 / dr**2 - curvature, 1 / dr**2 + curvature
    centre = np.full(r.size, -2 / dr**2)
    # On the axis, l'Hôpital's rule turns the operator into twice the second derivative.
    centre[0], outer[0] = -4 / dr**2, 4 / dr**2
    inner[-1] += outer[-1]
    if fixed:
        inner[-1] = centre[-1] = 0
    L = D * diags([inner[1:], centre, outer[:-1]], [-1, 0, 1])
    euler, bdf2 = (splu((identity(r.size) - w * dt * L).tocsc()) for w in (1, 2 / 3))

    u = previous = problem.initial["u"](r)
    for n in range(steps):
        t = (n + 1) * dt
        lu, tau, history = (bdf2, 2 * dt / 3, (4 * u - previous) / 3) if n else (euler, dt, u)
        b = history + tau * problem.source["u"](r, t)
        g = wall.value["u"](r[-1], t)
        b[-1] = g if fixed else b[-1] + tau * D * outer[-1] * 2 * dr * g
        previous, u = u, lu.solve(b)
    return {"u": ((r,), u)}
