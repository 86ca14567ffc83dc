import numpy as np


def solve_stage(problem, t, base, weight):
    """The z for which z = base + weight f(t, z)."""
    z = base.copy()
    identity = np.eye(len(z))
    for _ in range(30):
        residual = z - base - weight * problem.f(t, z)
        matrix = identity - weight * problem.jacobian(t, z)
        change = np.linalg.solve(matrix, residual)
        z = z - change
        if np.abs(change).max() <= problem.atol + problem.rtol * np.abs(z).max():
            break
    return z
