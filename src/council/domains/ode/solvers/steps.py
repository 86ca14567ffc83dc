"""Single steps of Runge–Kutta and Rosenbrock methods. Each keeps the number format of its `y`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.domains.ode.solvers.tableaux import Tableau

Step = Callable[[Any, float, float, Array], Array]  # from the problem, t, h and y
MOST_ITERATIONS = 30


def explicit_slopes(tableau: Tableau, problem: Any, t: float, h: float, y: Array) -> Array:
    slopes = np.zeros((len(tableau.b), len(y)), y.dtype)
    for stage, (row, c) in enumerate(zip(h * tableau.a, tableau.c.tolist(), strict=True)):
        slopes[stage] = problem.f(t + c * h, y + row @ slopes)
    return slopes


def explicit_step(tableau: Tableau, problem: Any, t: float, h: float, y: Array) -> Array:
    return y + (h * tableau.b @ explicit_slopes(tableau, problem, t, h, y)).astype(y.dtype)


def newton(residual: Callable[[Array], Array], matrix: Array, guess: Array, small: float) -> Array:
    """The simplified method, with one matrix. It stops at a `small` change, or at no more gain."""
    inverse, last = np.linalg.inv(matrix), math.inf
    for _ in range(MOST_ITERATIONS):
        change = inverse @ residual(guess)
        guess = guess - change
        size = np.abs(change).max()
        if size <= small or (size >= last and size < math.sqrt(small)):
            break
        last = size
    return guess


def implicit_step(tableau: Tableau, problem: Any, t: float, h: float, y: Array) -> Array:
    """The unknowns are the stages' slopes, times h."""
    stages, times = len(tableau.b), (t + h * tableau.c).tolist()

    def residual(flat: Array) -> Array:
        states = y + tableau.a @ flat.reshape(stages, -1)
        return flat - h * np.concatenate(list(map(problem.f, times, states)))

    matrix = np.eye(stages * len(y)) - h * np.kron(tableau.a, problem.jacobian(t, y))
    increments = newton(residual, matrix, np.zeros(len(matrix)), problem.atol / 100)
    return y + (tableau.b @ increments.reshape(stages, -1)).astype(y.dtype)


def rosenbrock_step(gamma: float, problem: Any, t: float, h: float, y: Array) -> Array:
    """ROS2 of Verwer and others. It has order 2 for any γ, and is L-stable at 1 ± √½."""
    inverse = np.linalg.inv(np.eye(len(y)) - gamma * h * problem.jacobian(t, y))
    drift = gamma * h * problem.dfdt(t, y)
    first = inverse @ (problem.f(t, y) + drift)
    second = inverse @ (problem.f(t + h, y + h * first) - 2 * first - drift)
    return y + (h * (1.5 * first + 0.5 * second)).astype(y.dtype)


def linearised_step(weight: float, problem: Any, t: float, h: float, y: Array) -> Array:
    """One Newton step of the θ-method: Rosenbrock's method of one stage. At ½ it has order 2."""
    matrix = np.eye(len(y)) - weight * h * problem.jacobian(t, y)
    slope = np.linalg.solve(matrix, problem.f(t, y) + weight * h * problem.dfdt(t, y))
    return y + (h * slope).astype(y.dtype)
