"""Backward Euler on cell centres, for diffusion with decay."""

import numpy as np
from scipy.linalg import solve_banded
from walls import wall_terms


def solve(problem, cells, dt, steps):
    (n,) = cells
    start, stop = problem.box["x"]
    width = (stop - start) / n
    centres = start + width * (np.arange(n) + 0.5)
    kappa, decay = problem.parameters["kappa"], problem.parameters["decay"]
    coupling = kappa * dt / width**2
    u = problem.initial["u"](centres)
    for step in range(steps):
        now = (step + 1) * dt
        bands = np.zeros((3, n))
        bands[0, 1:] = -coupling
        bands[1] = 1 + 2 * coupling + dt * decay
        bands[2, :-1] = -coupling
        right = u + dt * problem.source["u"](centres, now)
        for cell, side, place in ((0, "x-", start), (-1, "x+", stop)):
            own, given = wall_terms(problem.boundary[side], place, now, width)
            bands[1, cell] -= coupling * own
            right[cell] += coupling * given
        u = solve_banded((1, 1), bands, right)
    return {"u": ((centres,), u)}
