"""The three-step Adams–Bashforth method, started by Kutta's method of order three."""

import numpy as np


def kutta(f, t, y, h):
    a = f(t, y)
    b = f(t + 0.5 * h, y + 0.5 * h * a)
    c = f(t + h, y - h * a + 2 * h * b)
    return y + h * (a + 4 * b + c) / 6


def solve(problem, times):
    y = np.zeros((len(times), len(problem.y0)))
    y[0] = problem.y0
    newest = older = oldest = None
    for n in range(len(times) - 1):
        h = times[n + 1] - times[n]
        oldest = older
        older = newest
        newest = problem.f(times[n], y[n])
        if n < 2:
            y[n + 1] = kutta(problem.f, times[n], y[n], h)
        else:
            y[n + 1] = y[n] + h * (23 * newest - 16 * older + 5 * oldest) / 12
    return y
