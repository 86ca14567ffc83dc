"""A program that solves a PDE. It asks for data as often as it likes, and then gives its answer."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from pydantic import JsonValue

from council.contract.record import Record
from council.domains.pde.answer import MOST_POINTS
from council.domains.pde.solver import PosedProblem
from council.errors import SolverError
from council.transports.command import Number, Program, Reply


class Field(Record):
    points: list[list[float]]  # each with its coordinates
    values: list[Number]
    weights: list[float] | None = None


class PdeReply(Reply):
    """A question, or the answer in `fields`."""

    ask: Literal["initial", "source", "boundary"] | None = None
    field: str = ""
    side: str = ""
    points: list[list[float]] = []
    t: float | None = None
    fields: dict[str, Field] | None = None


class PdeCommand:
    def __init__(self, program: Program) -> None:
        self._program = program

    def solve(
        self,
        problem: PosedProblem,
        cells: tuple[int, ...],
        dt: float,
        steps: int,
        /,
        **options: JsonValue,
    ) -> dict[str, Any]:
        walls = {}
        for side, wall in problem.boundary.items():
            walls[side] = {"kind": wall.kind, "alpha": wall.alpha}
        request = {
            "cells": cells,
            "dt": dt,
            "steps": steps,
            "axes": list(problem.box),
            "box": problem.box,
            "parameters": problem.parameters,
            "boundary": walls,
            "options": options,
        }
        numbers = MOST_POINTS * math.prod(cells) * len(problem.equations)
        with self._program.call(steps):
            line = self._program.ask(request, PdeReply, numbers)
            while line.ask:
                line = self._program.ask({"value": _value(problem, line)}, PdeReply, numbers)
        line.require_answer()
        if line.fields is None:
            raise SolverError("its answer has no `fields`")
        answer = {}
        for name, field in line.fields.items():
            answer[name] = _columns(field.points, len(cells)), field.values, field.weights
        return answer


def _value(problem: PosedProblem, line: PdeReply) -> list[float]:
    if line.ask != "boundary":
        functions = getattr(problem, str(line.ask))
    elif line.side in problem.boundary:
        functions = problem.boundary[line.side].value
    else:
        raise SolverError(f"it asked for the `side` {line.side!r}; use {list(problem.boundary)}")
    if line.field not in functions:
        raise SolverError(f"it asked for the `field` {line.field!r}; use {list(functions)}")
    return functions[line.field](*_columns(line.points, len(problem.box)), t=line.t).tolist()


def _columns(points: list[list[float]], axes: int) -> Any:
    if set(map(len, points)) - {axes}:
        raise SolverError(f"each of its `points` must be a list of {axes} coordinates")
    return np.reshape(points, (-1, axes)).T
