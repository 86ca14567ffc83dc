"""The heat equation on nodes by Crank–Nicolson, with ghost nodes folded into the end rows."""

import numpy as np
from scipy.linalg import solve_banded

THETA = 0.5


def solve(problem, cells, dt, steps):
    x, h = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    c = problem.parameters["D"] / h**2
    walls = {0: problem.boundary["x-"], -1: problem.boundary["x+"]}

    # The rows of L are its upper, main and lower diagonals.
    L = np.outer([c, -2 * c, c], np.ones(x.size))
    L[0, 1] = L[2, -2] = 2 * c
    for i, wall in walls.items():
        if wall.kind == "robin":
            L[1, i] -= 2 * c * h * wall.alpha

    A = -THETA * dt * L
    A[1] += 1
    if walls[0].kind == "dirichlet":
        A[1, 0], A[0, 1] = 1, 0
    if walls[-1].kind == "dirichlet":
        A[1, -1], A[2, -2] = 1, 0

    def forcing(t):
        f = problem.source["u"](x, t)
        for i, wall in walls.items():
            if wall.kind != "dirichlet":
                f[i] += 2 * c * h * wall.value["u"](x[i], t)
        return f

    u = problem.initial["u"](x)
    for n in range(steps):
        old, new = n * dt, (n + 1) * dt
        Lu = L[1] * u
        Lu[:-1] += L[0, 1:] * u[1:]
        Lu[1:] += L[2, :-1] * u[:-1]
        b = u + dt * ((1 - THETA) * (Lu + forcing(old)) + THETA * forcing(new))
        for i, wall in walls.items():
            if wall.kind == "dirichlet":
                b[i] = wall.value["u"](x[i], new)
        u = solve_banded((1, 1), A, b)
    return {"u": ((x,), u)}
