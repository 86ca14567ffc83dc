"""SciPy's `solve_ivp`."""

from __future__ import annotations

from typing import Any

from scipy.integrate import solve_ivp

from council.contract.arrays import Array
from council.errors import SolverError

_IMPLICIT = ("Radau", "BDF", "LSODA")


def solve(problem: Any, times: Array, method: str) -> Array:
    options = {"rtol": problem.rtol, "atol": problem.atol}
    if method in _IMPLICIT:
        options["jac"] = problem.jacobian
    result = solve_ivp(problem.f, (times[0], times[-1]), problem.y0, method, times, **options)
    if not result.success:
        raise SolverError(result.message)
    return result.y.T
