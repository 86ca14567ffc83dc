"""Bogacki and Shampine's pair, with Hermite's interpolant."""

import numpy as np
from pair import attempt, hermite


def solve(problem, times):
    out = np.empty((len(times), len(problem.y0)))
    out[0] = y = problem.y0
    t, end, row = times[0], times[-1], 1
    slope = problem.f(t, y)
    h = 1e-3 * (end - t)
    while row < len(times):
        last = t + h >= end
        if last:
            h = end - t
        y_new, slope_new, error = attempt(problem.f, t, y, slope, h)
        allowed = problem.atol + problem.rtol * np.maximum(np.abs(y), np.abs(y_new))
        ratio = np.abs(error / allowed).max()
        if ratio <= 1:
            t_new = end if last else t + h
            while row < len(times) and times[row] <= t_new:
                out[row] = hermite((times[row] - t) / h, h, y, slope, y_new, slope_new)
                row += 1
            t, y = t_new, y_new
            slope = slope_new
        h *= min(4.0, max(0.2, 0.85 * max(ratio, 1e-12) ** (-1 / 3)))
    return out
