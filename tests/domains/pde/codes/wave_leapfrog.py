"""Acoustics on a staggered grid by leapfrog, as kick, drift, kick. Walls set the velocity."""

import numpy as np


def solve(problem, cells, dt, steps):
    K, rho = problem.parameters["K"], problem.parameters["rho"]
    xv, dx = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    xp = xv[:-1] + dx / 2
    west, east = problem.boundary["x-"], problem.boundary["x+"]
    p, v = problem.initial["p"](xp), problem.initial["v"](xv)

    def kick(t_force, t_end):
        gradient = np.diff(p, prepend=p[-1], append=p[0]) / dx
        v[:] += dt / 2 * (problem.source["v"](xv, t_force) - gradient / rho)
        if west.kind == "dirichlet":
            v[0] = west.value["v"](xv[0], t_end)
            v[-1] = east.value["v"](xv[-1], t_end)

    for n in range(steps):
        t = n * dt
        kick(t, t + dt / 2)
        p += dt * (problem.source["p"](xp, t + dt / 2) - K * np.diff(v) / dx)
        kick(t + dt, t + dt)
    if west.kind == "periodic":
        xv, v = xv[:-1], v[:-1]
    return {"p": ((xp,), p), "v": ((xv,), v)}
