"""Advection and diffusion in a rectangle: forward Euler, central differences and a halo."""

import numpy as np


def halo(wall, near, far, h, *where):
    if wall.kind == "periodic":
        return far
    g = wall.value["u"](*where)
    return 2 * g - near if wall.kind == "dirichlet" else near + h * g


def solve(problem, cells, dt, steps):
    nx, ny = cells
    a, b, D = (problem.parameters[name] for name in ("a", "b", "D"))
    (x0, x1), (y0, y1) = problem.box["x"], problem.box["y"]
    dx, dy = (x1 - x0) / nx, (y1 - y0) / ny
    x, y = x0 + dx * (np.arange(nx) + 0.5), y0 + dy * (np.arange(ny) + 0.5)
    X, Y = x[:, None], y[None, :]
    bc = problem.boundary

    U = np.zeros((nx + 2, ny + 2))
    u = U[1:-1, 1:-1]
    W, E, S, N = U[:-2, 1:-1], U[2:, 1:-1], U[1:-1, :-2], U[1:-1, 2:]
    u[:] = problem.initial["u"](X, Y)
    for n in range(steps):
        t = n * dt
        U[0, 1:-1] = halo(bc["x-"], u[0], u[-1], dx, x0, y, t)
        U[-1, 1:-1] = halo(bc["x+"], u[-1], u[0], dx, x1, y, t)
        U[1:-1, 0] = halo(bc["y-"], u[:, 0], u[:, -1], dy, x, y0, t)
        U[1:-1, -1] = halo(bc["y+"], u[:, -1], u[:, 0], dy, x, y1, t)
        advection = a * (E - W) / (2 * dx) + b * (N - S) / (2 * dy)
        diffusion = (E - 2 * u + W) / dx**2 + (N - 2 * u + S) / dy**2
        u += dt * (D * diffusion - advection + problem.source["u"](X, Y, t))
    return {"u": ((X, Y), u.copy())}
