"""The worked example: the steady temperature along a tapered cooling fin, by finite volumes."""

from __future__ import annotations

from typing import Any

import numpy as np


def solve(problem: Any, cells: tuple[int], dt: float, steps: int) -> dict[str, Any]:
    low, high = problem.box["x"]
    faces, h = np.linspace(low, high, cells[0] + 1, retstep=True)
    x = faces[1:] - h / 2
    conductance = problem.parameters["k"] * (1 - faces / 2) / h**2
    inner = conductance[1:-1]
    diagonal = problem.parameters["m"] + np.append(inner, 0) + np.append(0, inner)
    load = problem.source["T"](x)
    for end, side in ((0, "x-"), (-1, "x+")):
        wall = problem.boundary[side]
        value = wall.value["T"](faces[end])
        if wall.kind == "dirichlet":
            diagonal[end] += 2 * conductance[end]
            load[end] += 2 * conductance[end] * value
        else:  # a Neumann wall's alpha is zero
            gain = conductance[end] * h / (1 + wall.alpha * h / 2)
            diagonal[end] += gain * wall.alpha
            load[end] += gain * value
    matrix = np.diag(diagonal) - np.diag(inner, 1) - np.diag(inner, -1)
    return {"T": ((x,), np.linalg.solve(matrix, load))}
