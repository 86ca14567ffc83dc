"""Fourth-order finite volumes for periodic advection and diffusion. Values are cell averages."""

import numpy as np

NODES, WEIGHTS = np.polynomial.legendre.leggauss(3)


def solve(problem, cells, dt, steps):
    a, D = problem.parameters["a"], problem.parameters["D"]
    edges, h = np.linspace(*problem.box["x"], cells[0] + 1, retstep=True)
    x = edges[:-1] + h / 2

    def average(f, *args):
        return f(x[:, None] + h / 2 * NODES, *args) @ WEIGHTS / 2

    def rate(u, t):
        g = np.concatenate([u[-2:], u, u[:2]])
        ww, w, e, ee = g[:-3], g[1:-2], g[2:-1], g[3:]
        value = (7 * (w + e) - (ww + ee)) / 12
        gradient = (15 * (e - w) - (ee - ww)) / (12 * h)
        return average(problem.source["u"], t) - np.diff(a * value - D * gradient) / h

    u = average(problem.initial["u"])
    for t in dt * np.arange(steps):
        k1 = rate(u, t)
        k2 = rate(u + 0.5 * dt * k1, t + 0.5 * dt)
        k3 = rate(u + 0.5 * dt * k2, t + 0.5 * dt)
        k4 = rate(u + dt * k3, t + dt)
        u = u + dt * (k1 + 2 * (k2 + k3) + k4) / 6
    return {"u": ((x,), u)}
