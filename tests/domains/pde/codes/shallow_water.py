"""Shallow water on a periodic C-grid: depth at centres, velocity on west faces, Kutta's RK3."""

import numpy as np


class Channel:
    def __init__(self, problem, n):
        self.g = problem.parameters["g"]
        self.source = problem.source
        self.xu, self.dx = np.linspace(*problem.box["x"], n, endpoint=False, retstep=True)
        self.xc = self.xu + self.dx / 2

    def tendency(self, state, t):
        H, u = state
        transport = u * (H + np.roll(H, 1)) / 2
        bernoulli = self.g * H + (u**2 + np.roll(u, -1) ** 2) / 4
        dH = self.source["H"](self.xc, t) - (np.roll(transport, -1) - transport) / self.dx
        du = self.source["u"](self.xu, t) - (bernoulli - np.roll(bernoulli, 1)) / self.dx
        return np.array([dH, du])

    def step(self, state, t, dt):
        k1 = self.tendency(state, t)
        k2 = self.tendency(state + dt / 2 * k1, t + dt / 2)
        k3 = self.tendency(state + dt * (2 * k2 - k1), t + dt)
        return state + dt / 6 * (k1 + 4 * k2 + k3)


def solve(problem, cells, dt, steps):
    model = Channel(problem, cells[0])
    state = np.array([problem.initial["H"](model.xc), problem.initial["u"](model.xu)])
    for n in range(steps):
        state = model.step(state, n * dt, dt)
    return {"H": ((model.xc,), state[0]), "u": ((model.xu,), state[1])}
