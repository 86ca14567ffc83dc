"""A program that integrates. It asks for f as often as it likes, and then gives its answer."""

from __future__ import annotations

from typing import Literal

import numpy as np
from pydantic import JsonValue

from council.contract.arrays import Array
from council.domains.ode.solver import Problem
from council.errors import SolverError
from council.transports.command import Number, Program, Reply


class OdeReply(Reply):
    """A question, with one state in `y`; or the answer, with one for each time."""

    ask: Literal["f", "jacobian", "dfdt"] | None = None
    t: Number = None
    y: list[Number] | list[list[Number]] | None = None


class OdeCommand:
    def __init__(self, program: Program) -> None:
        self._program = program

    def solve(self, problem: Problem, times: Array, /, **options: JsonValue) -> object:
        request = {
            "y0": problem.y0.tolist(),
            "times": times.tolist(),
            "rtol": problem.rtol,
            "atol": problem.atol,
            "options": options,
        }
        numbers = len(times) * len(problem.y0)
        with self._program.call(len(times)):
            line = self._program.ask(request, OdeReply, numbers)
            while line.ask:
                t = np.nan if line.t is None else line.t
                value = getattr(problem, line.ask)(t, line.y)
                line = self._program.ask({"value": value.tolist()}, OdeReply, numbers)
        line.require_answer()
        if line.y is None:
            raise SolverError("its answer has no `y`")
        return line.y
