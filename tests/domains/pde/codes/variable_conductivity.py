"""Conduction through a graded slab: finite volumes and backward Euler."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import factorized


def solve(problem, cells, dt, steps):
    (n,) = cells
    faces, dx = np.linspace(*problem.box["x"], n + 1, retstep=True)
    centres = (faces[1:] + faces[:-1]) / 2

    def conductivity(x):
        return problem.parameters["k"] * (1 + problem.parameters["b"] * np.sin(3 * x))

    k = conductivity(faces)
    link = k[1:-1] / dx**2
    diagonal = np.append(link, 0) + np.append(0, link)
    inflows = []
    for i, side in ((0, "x-"), (-1, "x+")):
        wall = problem.boundary[side]
        if wall.kind == "dirichlet":
            gain = 2 * k[i] / dx**2
            diagonal[i] += gain
        else:
            gain = k[i] / dx
        inflows.append((i, gain, wall.value["T"]))
    K = sparse.diags([-link, diagonal, -link], [-1, 0, 1])
    advance = factorized((sparse.identity(n) + dt * K).tocsc())

    T = problem.initial["T"](centres)
    for step in range(1, steps + 1):
        q = problem.source["T"](centres, step * dt)
        for i, gain, value in inflows:
            q[i] += gain * value(faces[i], step * dt)
        T = advance(T + dt * q)
    return {"T": ((centres,), T)}
