"""Axisymmetric heat flow by finite volumes on rings, with the implicit midpoint rule."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import splu


def line(faces, area, volume, low, high):
    """One axis's diffusion matrix, and what a unit of data on each wall adds to the end cell."""
    h = faces[1] - faces[0]
    conductance = area / h
    gains = []
    for end, wall in ((0, low), (-1, high)):
        fixed = wall.kind == "dirichlet"
        conductance[end] *= 2 if fixed else 0
        gains.append((conductance[end] if fixed else area[end]) / volume[end])
    links = conductance[1:-1]
    matrix = sp.diags([links, -conductance[1:] - conductance[:-1], links], [-1, 0, 1])
    return sp.diags(1 / volume) @ matrix, gains


def solve(problem, cells, dt, steps):
    nr, nz = cells
    D, walls = problem.parameters["D"], problem.boundary
    rf = np.linspace(*problem.box["r"], nr + 1)
    zf = np.linspace(*problem.box["z"], nz + 1)
    r, z = (rf[1:] + rf[:-1]) / 2, (zf[1:] + zf[:-1]) / 2
    R, Z = np.meshgrid(r, z, indexing="ij")
    Lr, (_, rim) = line(rf, rf, r * np.diff(rf), walls["r-"], walls["r+"])
    Lz, (bottom, top) = line(zf, np.ones(nz + 1), np.diff(zf), walls["z-"], walls["z+"])
    lu = splu((sp.identity(nr * nz) - dt / 2 * D * sp.kronsum(Lz, Lr)).tocsc())

    u = problem.initial["u"](R, Z)
    for n in range(steps):
        t = (n + 0.5) * dt
        f = problem.source["u"](R, Z, t)
        f[-1, :] += D * rim * walls["r+"].value["u"](rf[-1], z, t)
        f[:, 0] += D * bottom * walls["z-"].value["u"](r, zf[0], t)
        f[:, -1] += D * top * walls["z+"].value["u"](r, zf[-1], t)
        u = 2 * lu.solve((u + dt / 2 * f).ravel()).reshape(nr, nz) - u
    return {"u": ((R, Z), u, R)}
