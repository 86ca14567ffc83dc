"""Poisson's equation by the five-point stencil on cell centres and a sparse direct solve."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve


def ghost(wall, h):
    """The ghost cell is `mirror` times its neighbour, plus `gain` times the wall's data."""
    if wall.kind == "dirichlet":
        return -1.0, 2.0
    alpha = wall.alpha if wall.kind == "robin" else 0.0
    return (2 - alpha * h) / (2 + alpha * h), 2 * h / (2 + alpha * h)


def solve(problem, cells, dt, steps):
    nx, ny = cells
    (x0, x1), (y0, y1) = problem.box["x"], problem.box["y"]
    hx, hy = (x1 - x0) / nx, (y1 - y0) / ny
    X, Y = np.meshgrid(
        x0 + hx * (np.arange(nx) + 0.5), y0 + hy * (np.arange(ny) + 0.5), indexing="ij"
    )
    b = problem.source["u"](X, Y) / problem.parameters["k"]
    diagonal = np.full((nx, ny), 2 / hx**2 + 2 / hy**2)
    for side, edge, h, where in [
        ("x-", np.s_[0, :], hx, (x0, Y[0])),
        ("x+", np.s_[-1, :], hx, (x1, Y[0])),
        ("y-", np.s_[:, 0], hy, (X[:, 0], y0)),
        ("y+", np.s_[:, -1], hy, (X[:, 0], y1)),
    ]:
        wall = problem.boundary[side]
        mirror, gain = ghost(wall, h)
        diagonal[edge] -= mirror / h**2
        b[edge] += gain * wall.value["u"](*where) / h**2

    Nx, Ny = (sparse.eye(n, k=1) + sparse.eye(n, k=-1) for n in cells)
    A = sparse.diags(diagonal.ravel()) - sparse.kronsum(Ny / hy**2, Nx / hx**2)
    u = spsolve(A.tocsc(), b.ravel()).reshape(nx, ny)
    return {"u": ((X, Y), u)}
