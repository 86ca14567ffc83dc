"""Adams and Bashforth's method of order 3, started by Kutta's."""

import numpy as np


def start(f, t, y, h):
    a = f(t, y)
    b = f(t + h / 2, y + h / 2 * a)
    c = f(t + h, y - h * a + 2 * h * b)
    return y + h * (a + 4 * b + c) / 6


def solve(problem, times):
    h = times[1] - times[0]
    ys, rates = [problem.y0], []
    for t in times[:-1]:
        rates.append(problem.f(t, ys[-1]))
        if len(rates) < 3:
            ys.append(start(problem.f, t, ys[-1], h))
        else:
            slope = (23 * rates[-1] - 16 * rates[-2] + 5 * rates[-3]) / 12
            ys.append(ys[-1] + h * slope)
    return np.array(ys)
