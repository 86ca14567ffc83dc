"""Explicit diffusion on a periodic sheet."""

import numpy as np
from stencil import laplacian


def solve(problem, cells, dt, steps):
    x, dx = np.linspace(*problem.box["x"], cells[0], endpoint=False, retstep=True)
    y, dy = np.linspace(*problem.box["y"], cells[1], endpoint=False, retstep=True)
    xx, yy = np.meshgrid(x, y, indexing="ij")
    u = problem.initial["u"](xx, yy)
    t = 0.0
    for _ in range(steps):
        heating = problem.source["u"](xx, yy, t)
        u = u + dt * (problem.parameters["D"] * laplacian(u, dx, dy) + heating)
        t += dt
    return {"u": ((xx, yy), u)}
