"""An example to replace with a call to your integrator: the classical Runge–Kutta method."""

import numpy as np


def solve(problem, times):
    """Return y at each of the times, (len(times), n), with problem.y0 as row 0.

    The problem also has jacobian(t, y), dfdt(t, y), rtol and atol.
    """
    y = np.empty((len(times), len(problem.y0)))
    y[0] = problem.y0
    for n in range(len(times) - 1):
        t, h = times[n], times[n + 1] - times[n]
        k1 = problem.f(t, y[n])
        k2 = problem.f(t + h / 2, y[n] + h / 2 * k1)
        k3 = problem.f(t + h / 2, y[n] + h / 2 * k2)
        k4 = problem.f(t + h, y[n] + h * k3)
        y[n + 1] = y[n] + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return y
