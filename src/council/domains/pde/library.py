"""A PDE code in a shared library. The structures mirror templates/pde-c/council_pde.h."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import JsonValue

from council.contract.arrays import Array
from council.domains.pde.solver import PosedProblem
from council.transports.library import (
    Doubles,
    Integers,
    Message,
    copies,
    exported,
    require_ok,
    structure,
)

KINDS = ("dirichlet", "neumann", "robin", "periodic", "axis")

Initial = CFUNCTYPE(c_int, c_char_p, c_int64, c_void_p, c_void_p)
Source = CFUNCTYPE(c_int, c_char_p, c_int64, c_void_p, c_double, c_void_p)
Boundary = CFUNCTYPE(c_int, c_int64, c_char_p, c_int64, c_void_p, c_double, c_void_p)
Parameter = CFUNCTYPE(c_int, c_char_p, c_void_p)
Answer = CFUNCTYPE(c_int, c_char_p, c_int64, c_void_p, c_void_p, c_void_p)
CProblem = structure(
    axes=c_int64,
    box=Doubles,
    kinds=Integers,
    alpha=Doubles,
    parameter=Parameter,
    initial=Initial,
    source=Source,
    boundary=Boundary,
    options=c_char_p,
)
CSolution = structure(put=Answer, message=Message)


class PdeLibrary:
    def __init__(self, path: Path) -> None:
        self._solve = exported(path, "council_solve", "council_pde.h")
        self._solve.argtypes = [POINTER(CProblem), Integers, c_double, c_int64, POINTER(CSolution)]

    def solve(
        self,
        problem: PosedProblem,
        cells: tuple[int, ...],
        dt: float,
        steps: int,
        /,
        **options: JsonValue,
    ) -> dict[str, Any]:
        calls = _Callbacks(problem)
        walls = problem.boundary.values()
        box, kinds, alpha, counts = copies(
            np.array(list(problem.box.values())),
            np.array([KINDS.index(wall.kind) for wall in walls]),
            np.array([wall.alpha for wall in walls]),
            np.array(cells),
        )
        functions = [
            Parameter(calls.guarded(calls.parameter)),
            Initial(calls.guarded(calls.initial)),
            Source(calls.guarded(calls.source)),
            Boundary(calls.guarded(calls.boundary)),
        ]
        given = CProblem(len(cells), box, kinds, alpha, *functions, json.dumps(options).encode())
        solution = CSolution(Answer(calls.guarded(calls.put)))
        status = self._solve(given, counts, dt, steps, solution)
        if calls.errors:
            raise calls.errors[0]
        require_ok("council_solve", status, solution.message)
        return calls.answer


class _Callbacks:
    """Arrays come and go as addresses."""

    def __init__(self, problem: PosedProblem) -> None:
        self._problem = problem
        self.answer: dict[str, Any] = {}
        self.errors: list[Exception] = []  # none can pass through C, so each waits here

    def guarded(self, function: Callable[..., None]) -> Callable[..., int]:
        def call(*arguments: Any) -> int:
            try:
                function(*arguments)
            except Exception as error:
                self.errors.append(error)
            return int(bool(self.errors))

        return call

    def parameter(self, name: bytes, out: int) -> None:
        _write(out, np.array([self._problem.parameters[_known(name, self._problem.parameters)]]))

    def initial(self, field: bytes, count: int, points: int, out: int) -> None:
        function = self._problem.initial[_known(field, self._problem.equations)]
        _write(out, function(*self._points(points, count)))

    def source(self, field: bytes, count: int, points: int, t: float, out: int) -> None:
        function = self._problem.source[_known(field, self._problem.equations)]
        _write(out, function(*self._points(points, count), t))

    def boundary(
        self, side: int, field: bytes, count: int, points: int, t: float, out: int
    ) -> None:
        wall = list(self._problem.boundary.values())[side]
        function = wall.value[_known(field, self._problem.equations)]
        _write(out, function(*self._points(points, count), t))

    def put(self, field: bytes, count: int, points: int, values: int, weights: int | None) -> None:
        read = _read(weights, count) if weights else None
        self.answer[field.decode()] = self._points(points, count), _read(values, count), read

    def _points(self, address: int, count: int) -> Array:
        axes = len(self._problem.box)
        return _read(address, count * axes).reshape(count, axes).T


def _known(name: bytes, names: Iterable[str]) -> str:
    if name.decode() not in names:
        raise ValueError(f"it asked for {name.decode()!r}, and the card has {list(names)}")
    return name.decode()


def _read(address: int, count: int) -> Array:
    return np.frombuffer(ctypes.string_at(address, 8 * count))


def _write(address: int, values: Array) -> None:
    ctypes.memmove(address, values.tobytes(), values.nbytes)
