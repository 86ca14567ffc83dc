"""Two species that diffuse and react on a ring, by the midpoint rule."""

import numpy as np


def laplacian(field, h):
    return (np.roll(field, 1) - 2 * field + np.roll(field, -1)) / h**2


def solve(problem, cells, dt, steps):
    low, high = problem.box["x"]
    h = (high - low) / cells[0]
    x = low + h * np.arange(cells[0])
    p = problem.parameters

    def rates(a, b, t):
        reaction = p["k"] * a * b
        da = p["Da"] * laplacian(a, h) - reaction + problem.source["a"](x, t)
        db = p["Db"] * laplacian(b, h) + reaction + problem.source["b"](x, t)
        return da, db

    a, b = problem.initial["a"](x), problem.initial["b"](x)
    t = 0.0
    for _ in range(steps):
        da, db = rates(a, b, t)
        da, db = rates(a + dt / 2 * da, b + dt / 2 * db, t + dt / 2)
        a = a + dt * da
        b = b + dt * db
        t += dt
    return {"a": ((x,), a), "b": ((x,), b)}
