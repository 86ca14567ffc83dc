"""From single steps to whole solutions: at fixed steps, with a history, or under step control."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.domains.ode.solvers.steps import Step, explicit_slopes, newton
from council.domains.ode.solvers.tableaux import Tableau

Attempt = Callable[[Any, float, float, Array], tuple[Array, Array]]  # a step, and its error

ADAMS_BASHFORTH = {
    2: np.array([-1, 3]) / 2,
    3: np.array([5, -16, 23]) / 12,
    4: np.array([-9, 37, -59, 55]) / 24,
    5: np.array([251, -1274, 2616, -2774, 1901]) / 720,
}
# The weights of the past states, oldest first, and of the new slope.
BDF = {
    2: (np.array([-1, 4]) / 3, 2 / 3),
    3: (np.array([2, -9, 18]) / 11, 6 / 11),
    4: (np.array([-3, 16, -36, 48]) / 25, 12 / 25),
}
SAFETY, LEAST_FACTOR, MOST_FACTOR = 0.9, 0.2, 5.0  # the usual ones of step control


def fixed(step: Step, problem: Any, times: Array, numbers: str = "float64") -> Array:
    y = np.empty((len(times), len(problem.y0)), numbers)
    y[0] = problem.y0
    for n, t in enumerate(times[:-1].tolist()):
        y[n + 1] = step(problem, t, float(times[n + 1]) - t, y[n])
    return y


def adams(order: int, start: Step, problem: Any, times: Array, numbers: str = "float64") -> Array:
    y = list(fixed(start, problem, times[:order], numbers))
    slopes = list(map(problem.f, times, y[:-1]))
    for n in range(order - 1, len(times) - 1):
        slopes.append(problem.f(times[n], y[n]))
        change = (times[n + 1] - times[n]) * ADAMS_BASHFORTH[order] @ slopes[-order:]
        y.append(y[n] + change.astype(numbers))
    return np.array(y)


def bdf(order: int, start: Step, problem: Any, times: Array, numbers: str = "float64") -> Array:
    weights, gain = BDF[order]
    y = list(fixed(start, problem, times[:order], numbers))

    def residual(t: float, h: float, past: Array, state: Array) -> Array:
        return state - past - h * problem.f(t, state)

    for n in range(order - 1, len(times) - 1):
        t, h = times[n + 1], gain * (times[n + 1] - times[n])
        matrix = np.eye(len(y[n])) - h * problem.jacobian(t, y[n])
        equation = partial(residual, t, h, weights @ y[-order:])
        y.append(newton(equation, matrix, y[n], problem.atol / 100).astype(numbers))
    return np.array(y)


def embedded(tableau: Tableau, problem: Any, t: float, h: float, y: Array) -> tuple[Array, Array]:
    assert tableau.embedded is not None
    slopes = explicit_slopes(tableau, problem, t, h, y)
    return y + (h * tableau.b @ slopes).astype(y.dtype), h * (tableau.b - tableau.embedded) @ slopes


def doubled(step: Step, problem: Any, t: float, h: float, y: Array) -> tuple[Array, Array]:
    """Two half steps, and their difference from a whole one."""
    halves = step(problem, t + h / 2, h / 2, step(problem, t, h / 2, y))
    return halves, halves - step(problem, t, h, y)


def controlled(
    attempt: Attempt, power: int, problem: Any, times: Array, numbers: str = "float64"
) -> Array:
    """The error estimate falls as that `power` of the step. Steps end at the outputs."""
    t, y = float(times[0]), problem.y0.astype(numbers)
    rows, wish = [y], float(times[1] - t) / 16
    for end in times[1:].tolist():
        while t != end:
            last = abs(end - t) <= abs(wish)
            h = end - t if last else wish
            new, error = attempt(problem, t, h, y)
            scale = problem.atol + problem.rtol * np.maximum(np.abs(y), np.abs(new))
            size = float(np.nan_to_num(np.abs(error / scale).max(), nan=np.inf))
            factor = min(max(SAFETY * max(size, 1e-10) ** (-1 / power), LEAST_FACTOR), MOST_FACTOR)
            if size <= 1:
                t, y = (end if last else t + h), new
            if size > 1 or not last:
                wish = h * factor
        rows.append(y)
    return np.array(rows)
