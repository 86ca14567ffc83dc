"""A screened Poisson equation on nodes, by matrix-free conjugate gradients."""

import numpy as np

RTOL = 1e-12


def solve(problem, cells, dt, steps):
    x, dx = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    y, dy = np.linspace(*problem.box["y"], cells[1] + 1, retstep=True)
    X, Y = np.meshgrid(x, y, indexing="ij")

    def apply(v):
        c = v[1:-1, 1:-1]
        vxx = (v[2:, 1:-1] - 2 * c + v[:-2, 1:-1]) / dx**2
        vyy = (v[1:-1, 2:] - 2 * c + v[1:-1, :-2]) / dy**2
        return problem.parameters["c"] * c - vxx - vyy

    u = problem.initial["u"](X, Y)
    u[0, :] = problem.boundary["x-"].value["u"](x[0], y)
    u[-1, :] = problem.boundary["x+"].value["u"](x[-1], y)
    u[:, 0] = problem.boundary["y-"].value["u"](x, y[0])
    u[:, -1] = problem.boundary["y+"].value["u"](x, y[-1])

    r = problem.source["u"](X, Y)[1:-1, 1:-1] - apply(u)
    p = np.pad(r, 1)
    rr = start = np.sum(r * r)
    for _ in range(10 * u.size):
        if rr <= RTOL**2 * start:
            break
        Ap = apply(p)
        length = rr / np.sum(p[1:-1, 1:-1] * Ap)
        u += length * p
        r -= length * Ap
        rr, before = np.sum(r * r), rr
        p[1:-1, 1:-1] = r + rr / before * p[1:-1, 1:-1]
    return {"u": ((X, Y), u)}
