"""A steady plate with a loss term, by five points and a sparse solve."""

import numpy as np
from scipy.sparse import identity, kron
from scipy.sparse.linalg import spsolve
from stencil import second_difference


def solve(problem, cells, dt, steps):
    nx, ny = cells
    x, hx = np.linspace(*problem.box["x"], nx + 1, retstep=True)
    y, hy = np.linspace(*problem.box["y"], ny + 1, retstep=True)
    X, Y = np.meshgrid(x, y, indexing="ij")
    walls = {side: wall.value["u"] for side, wall in problem.boundary.items()}
    u = np.zeros(X.shape)
    u[0] = walls["x-"](X[0], Y[0])
    u[-1] = walls["x+"](X[-1], Y[-1])
    u[:, 0] = walls["y-"](X[:, 0], Y[:, 0])
    u[:, -1] = walls["y+"](X[:, -1], Y[:, -1])
    load = problem.source["u"](X, Y)[1:-1, 1:-1]
    load += (u[2:, 1:-1] + u[:-2, 1:-1]) / hx**2
    load += (u[1:-1, 2:] + u[1:-1, :-2]) / hy**2
    along_x = kron(second_difference(nx - 1, hx), identity(ny - 1))
    along_y = kron(identity(nx - 1), second_difference(ny - 1, hy))
    matrix = problem.parameters["c"] * identity(load.size) - along_x - along_y
    u[1:-1, 1:-1] = spsolve(matrix.tocsr(), load.ravel()).reshape(load.shape)
    return {"u": ((X, Y), u)}
