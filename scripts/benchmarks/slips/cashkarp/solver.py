"""Cash and Karp's pair, with step control."""

import numpy as np
from tableau import FIFTH, FOURTH, NODES, ROWS


def attempt(f, t, y, h):
    stages = []
    for node, row in zip(NODES, ROWS, strict=True):
        state = y + h * sum(a * k for a, k in zip(row, stages, strict=True))
        stages.append(f(t + node * h, state))
    stages = np.array(stages)
    return y + h * (FIFTH @ stages), h * ((FIFTH - FOURTH) @ stages)


def solve(problem, times):
    t, y, h = times[0], problem.y0, 0.01 * (times[-1] - times[0])
    rows = [y]
    for end in times[1:]:
        while t < end:
            step = min(h, end - t)
            new, error = attempt(problem.f, t, y, step)
            scale = problem.atol + problem.rtol * np.maximum(np.abs(y), np.abs(new))
            ratio = np.max(np.abs(error) / scale)
            if ratio <= 1:
                t = end if step == end - t else t + step
                y = new
            h = step * min(5.0, max(0.2, 0.9 * (ratio + 1e-12) ** -0.2))
        rows.append(y)
    return np.array(rows)
