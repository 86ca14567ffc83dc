"""The trapezoidal rule, by Newton's method."""

from itertools import pairwise

import numpy as np


def solve(problem, times):
    out = [problem.y0]
    identity = np.eye(len(problem.y0))
    for before, after in pairwise(times):
        h, y = after - before, out[-1]
        known = y + 0.5 * h * problem.f(before, y)
        new = y.copy()
        for _ in range(20):
            residual = new - known - 0.5 * h * problem.f(after, new)
            matrix = identity - 0.5 * h * problem.jacobian(after, new)
            change = np.linalg.solve(matrix, residual)
            new = new - change
            if np.max(np.abs(change)) <= 1e-13 * np.max(np.abs(new)):
                break
        out.append(new)
    return np.array(out)
