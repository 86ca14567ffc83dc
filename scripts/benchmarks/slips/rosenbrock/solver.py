"""The Rosenbrock method ROS2."""

import numpy as np
from scipy.linalg import lu_factor, lu_solve

GAMMA = 1.7071067811865475


def solve(problem, times):
    y = problem.y0
    rows = [y]
    for t, h in zip(times, np.diff(times), strict=False):
        jacobian = problem.jacobian(t, y)
        drift = GAMMA * h * problem.dfdt(t, y)
        factors = lu_factor(np.eye(len(y)) - GAMMA * h * jacobian)
        k1 = lu_solve(factors, problem.f(t, y) + drift)
        k2 = lu_solve(factors, problem.f(t + h, y + h * k1) - 2 * k1 - drift)
        y = y + h * (1.5 * k1 + 0.5 * k2)
        rows.append(y)
    return np.array(rows)
