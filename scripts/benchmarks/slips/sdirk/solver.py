"""Alexander's two-stage SDIRK method, with Newton's iteration in another file."""

import numpy as np
from newton import solve_stage

GAMMA = 1 - np.sqrt(2) / 2


def solve(problem, times):
    ys = [problem.y0]
    for t, h in zip(times, np.diff(times), strict=False):
        y = ys[-1]
        first = solve_stage(problem, t + GAMMA * h, y, GAMMA * h)
        slope = (first - y) / (GAMMA * h)
        base = y + (1 - GAMMA) * h * slope
        ys.append(solve_stage(problem, t + h, base, GAMMA * h))
    return np.array(ys)
