"""Crank and Nicolson's scheme for a rod whose ends are held."""

import numpy as np
from mesh import nodes, second_difference


def solve(problem, cells, dt, steps):
    x, h = nodes(*problem.box["x"], cells[0])
    operator = problem.parameters["D"] * second_difference(len(x), h)
    left = np.eye(len(x)) - 0.5 * dt * operator
    right = np.eye(len(x)) + 0.5 * dt * operator
    u = problem.initial["u"](x)
    for n in range(steps):
        rhs = right @ u + dt * problem.source["u"](x, (n + 0.5) * dt)
        rhs[0] = problem.boundary["x-"].value["u"](x[0], (n + 1) * dt)
        rhs[-1] = problem.boundary["x+"].value["u"](x[-1], (n + 1) * dt)
        u = np.linalg.solve(left, rhs)
    return {"u": ((x,), u)}
