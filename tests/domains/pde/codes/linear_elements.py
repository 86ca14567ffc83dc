"""Diffusion with decay by linear finite elements on a graded mesh, with Crank–Nicolson steps."""

import numpy as np
from scipy.sparse import coo_matrix, diags
from scipy.sparse.linalg import splu

GAUSS = (0.5 - 0.5 / np.sqrt(3), 0.5 + 0.5 / np.sqrt(3))


def assemble(local, scale):
    elements = np.arange(len(scale))[:, None]
    rows, cols = elements + np.array([0, 0, 1, 1]), elements + np.array([0, 1, 0, 1])
    return coo_matrix((np.outer(scale, local).ravel(), (rows.ravel(), cols.ravel()))).tocsr()


def solve(problem, cells, dt, steps):
    D, c = problem.parameters["D"], problem.parameters["c"]
    lo, hi = problem.box["x"]
    s = np.linspace(0, 1, cells[0] + 1)
    x = lo + (hi - lo) * (s + 0.2 * s * (1 - s))
    h = np.diff(x)
    M = assemble([[2, 1], [1, 2]], h / 6)
    K = assemble([[1, -1], [-1, 1]], D / h) + c * M

    ends = [(0, problem.boundary["x-"]), (-1, problem.boundary["x+"])]
    free, exchange = np.ones(x.size), np.zeros(x.size)
    for i, wall in ends:
        if wall.kind == "dirichlet":
            free[i] = 0
        elif wall.kind == "robin":
            exchange[i] = D * wall.alpha
    K = K + diags(exchange)
    lu = splu((diags(free) @ (M + dt / 2 * K) + diags(1 - free)).tocsc())
    B = M - dt / 2 * K

    u = problem.initial["u"](x)
    for n in range(steps):
        t = (n + 0.5) * dt
        b = B @ u
        for xi in GAUSS:
            f = dt * h / 2 * problem.source["u"](x[:-1] + xi * h, t)
            b[:-1] += (1 - xi) * f
            b[1:] += xi * f
        for i, wall in ends:
            if free[i]:
                b[i] += dt * D * wall.value["u"](x[i], t)
            else:
                b[i] = wall.value["u"](x[i], t + dt / 2)
        u = lu.solve(b)
    return {"u": ((x,), u)}
