"""An example to replace with a call to your code: central differences and Heun's method."""

import numpy as np


def ghost(wall, near, far, h, x, t):
    """The value in the cell beyond a wall. A Neumann wall gives the outward derivative."""
    if wall.kind == "periodic":
        return far
    value = wall.value["u"](x, t)
    if wall.kind == "dirichlet":
        return 2 * value - near
    return near + h * value


def solve(problem, cells, dt, steps):
    """Each field at t = steps * dt, with the coordinates of its points."""
    a, D = problem.parameters["a"], problem.parameters["D"]
    low, high = problem.box["x"]
    h = (high - low) / cells[0]
    x = low + h * (np.arange(cells[0]) + 0.5)

    def rate(u, t):
        west = ghost(problem.boundary["x-"], u[0], u[-1], h, low, t)
        east = ghost(problem.boundary["x+"], u[-1], u[0], h, high, t)
        padded = np.concatenate([[west], u, [east]])
        slope = (padded[2:] - padded[:-2]) / (2 * h)
        curvature = (padded[2:] - 2 * u + padded[:-2]) / h**2
        return D * curvature - a * slope + problem.source["u"](x, t)

    u = problem.initial["u"](x)
    for step in range(steps):
        t = step * dt
        first = rate(u, t)
        second = rate(u + dt * first, t + dt)
        u = u + dt / 2 * (first + second)
    return {"u": ((x,), u)}
