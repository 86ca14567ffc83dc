"""The worked example: Dormand and Prince's pair of orders 5 and 4, as a user might write it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

C = [0, 1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1]
A = [
    [],
    [1 / 5],
    [3 / 40, 9 / 40],
    [44 / 45, -56 / 15, 32 / 9],
    [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
    [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
    [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
]
ERROR = [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40]


def solve(problem: Any, times: Array) -> Array:
    t, y = times[0], problem.y0
    slopes = np.zeros((7, len(y)))
    slopes[0] = problem.f(t, y)
    wish, rows = (times[-1] - t) / 100, [y]
    for end in times[1:]:
        while t != end:
            last = abs(end - t) <= abs(wish)
            h = end - t if last else wish
            for stage in range(1, 7):
                new = y + h * np.dot(A[stage], slopes[:stage])
                slopes[stage] = problem.f(t + C[stage] * h, new)
            scale = problem.atol + problem.rtol * np.maximum(abs(y), abs(new))
            error = np.sqrt(np.mean((h * np.dot(ERROR, slopes) / scale) ** 2))
            if error <= 1:
                t, y = (end if last else t + h), new
                slopes[0] = slopes[6]  # the last stage is the first of the next step
            if not (last and error <= 1):  # so an estimate of NaN shortens the step too
                wish = h * min(5, max(0.2, 0.9 * (error + 1e-10) ** -0.2))
        rows.append(y)
    return np.array(rows)
