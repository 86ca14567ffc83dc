"""An integrator in a shared library. The structures mirror templates/ode-c/council_ode.h."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import JsonValue

from council.contract.arrays import Array
from council.domains.ode.solver import Problem
from council.errors import SolverError
from council.transports.library import (
    Doubles,
    Message,
    copies,
    exported,
    require_ok,
    shared,
    structure,
)

Callback = CFUNCTYPE(c_int, c_double, c_void_p, c_void_p)
CProblem = structure(
    size=c_int64,
    y0=Doubles,
    rtol=c_double,
    atol=c_double,
    f=Callback,
    jacobian=Callback,
    dfdt=Callback,
    options=c_char_p,
)
CSolution = structure(y=Doubles, message=Message)


class OdeLibrary:
    def __init__(self, path: Path) -> None:
        self._solve = exported(path, "council_solve", "council_ode.h")
        self._solve.argtypes = [POINTER(CProblem), Doubles, c_int64, POINTER(CSolution)]

    def solve(self, problem: Problem, times: Array, /, **options: JsonValue) -> Array:
        size = len(problem.y0)
        errors: list[Exception] = []  # none can pass through C, so each waits here
        functions = problem.f, problem.jacobian, problem.dfdt
        callbacks = [_callback(function, size, errors) for function in functions]
        y0, own_times = copies(problem.y0, times)
        text = json.dumps(options).encode()
        given = CProblem(size, y0, problem.rtol, problem.atol, *callbacks, text)
        # Rows left unwritten stay NaN, and a spare row shows a write past the end.
        y = np.full((len(times) + 1, size), np.nan)
        solution = CSolution(shared(y))
        status = self._solve(given, own_times, len(times), solution)
        if errors:
            raise errors[0]
        require_ok("council_solve", status, solution.message)
        if not np.isnan(y[-1]).all():
            raise SolverError(f"the library wrote more than {len(times)} rows")
        return y[:-1]


def _callback(function: Callable[[float, Array], Array], size: int, errors: list[Exception]) -> Any:
    def call(t: float, y: int, out: int) -> int:
        if errors:
            return 1
        try:
            value = function(t, np.frombuffer(ctypes.string_at(y, 8 * size))).tobytes()
        except Exception as error:
            errors.append(error)
            return 1
        ctypes.memmove(out, value, len(value))
        return 0

    return Callback(call)
