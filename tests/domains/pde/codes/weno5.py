"""Periodic advection by Jiang and Shu's finite-difference WENO5, with SSP-RK3."""

import numpy as np

EPS = 1e-6
IDEAL = (0.1, 0.6, 0.3)


def reconstruct(a, b, c, d, e):
    """The value at the face between c and d, biased towards a."""
    candidates = (2 * a - 7 * b + 11 * c, -b + 5 * c + 2 * d, 2 * c + 5 * d - e)
    roughness = (
        13 / 12 * (a - 2 * b + c) ** 2 + (a - 4 * b + 3 * c) ** 2 / 4,
        13 / 12 * (b - 2 * c + d) ** 2 + (b - d) ** 2 / 4,
        13 / 12 * (c - 2 * d + e) ** 2 + (3 * c - 4 * d + e) ** 2 / 4,
    )
    weights = [g / (EPS + beta) ** 2 for g, beta in zip(IDEAL, roughness, strict=True)]
    return sum(w * q for w, q in zip(weights, candidates, strict=True)) / (6 * sum(weights))


def solve(problem, cells, dt, steps):
    (n,) = cells
    speed = problem.parameters["a"]
    x, dx = np.linspace(*problem.box["x"], n, endpoint=False, retstep=True)
    offsets = range(5) if speed > 0 else range(5, 0, -1)

    def L(u, t):
        g = np.concatenate([u[-3:], u, u[:3]])
        flux = speed * reconstruct(*(g[k : k + n + 1] for k in offsets))
        return problem.source["u"](x, t) - np.diff(flux) / dx

    u = problem.initial["u"](x)
    for step in range(steps):
        t = step * dt
        u1 = u + dt * L(u, t)
        u2 = 3 / 4 * u + 1 / 4 * (u1 + dt * L(u1, t + dt))
        u = 1 / 3 * u + 2 / 3 * (u2 + dt * L(u2, t + dt / 2))
    return {"u": ((x,), u)}
