"""Fisher's equation by Strang splitting: exact logistic growth around Crank–Nicolson diffusion."""

import numpy as np
from scipy.linalg import solve_circulant


def react(u, rate, tau):
    growth = np.exp(rate * tau)
    return u * growth / (1 + u * (growth - 1))


def diffuse(u, mu, supply):
    column = np.zeros(len(u))
    column[[-1, 0, 1]] = -mu / 2, 1 + mu, -mu / 2
    explicit = u + mu / 2 * (np.roll(u, 1) - 2 * u + np.roll(u, -1))
    return solve_circulant(column, explicit + supply)


def solve(problem, cells, dt, steps):
    D, k = problem.parameters["D"], problem.parameters["k"]
    x, dx = np.linspace(*problem.box["x"], cells[0], endpoint=False, retstep=True)
    u = problem.initial["u"](x)
    for n in range(steps):
        supply = dt * problem.source["u"](x, (n + 0.5) * dt)
        u = react(diffuse(react(u, k, dt / 2), D * dt / dx**2, supply), k, dt / 2)
    return {"u": ((x,), u)}
