"""The problem as a PDE code sees it, and the one face that every such code shows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array
from council.contract.solver import Solver, call_adapter
from council.domains.pde.answer import read_answer
from council.domains.pde.card import PdeCard
from council.domains.pde.problem import INITIAL, SOURCE
from council.domains.pde.run import PdeRun, PdeSolution
from council.errors import Runaway, SolverError, Unsupported

Function = Callable[..., Any]  # of the coordinates and the time


@dataclass(frozen=True)
class Wall:
    kind: str
    value: dict[str, Function]  # by field
    alpha: float  # a Robin wall's value is the outward derivative, plus alpha times the field


class PosedProblem:
    """Its functions broadcast, and give fresh arrays."""

    def __init__(self, run: PdeRun) -> None:
        self._problem = problem = run.problem
        factors = dict(run.misread)
        self._stretch = np.array([[factors.get(name, 1.0)] for name in (*problem.box, "t")])
        self._origin = np.append(problem.lows, 0)[:, None]
        self._stretched = bool((self._stretch != 1).any())

        self.equations = problem.equations
        self.parameters = {}
        for name, value in problem.parameters.items():
            self.parameters[name] = value * factors.get(name, 1.0)
        self.box = {}
        for axis, (low, high) in problem.box.items():
            self.box[axis] = low, high + (high - low) * (factors.get(axis, 1.0) - 1)
        self.initial = self._functions(INITIAL)
        self.source = self._functions(SOURCE)
        self.boundary = {}
        for side, kind in problem.walls.items():
            self.boundary[side] = Wall(kind, self._functions(side), problem.alpha(side))

    def _functions(self, part: str) -> dict[str, Function]:
        return {field: self._function(part, field) for field in self.equations}

    def _function(self, part: str, field: str) -> Function:
        datum, axes = self._problem.given(part, field), len(self.box)
        timeless = part == INITIAL or self._problem.steady

        def function(*arguments: ArrayLike, t: ArrayLike | None = None) -> Any:
            if t is not None:
                arguments += (t,)
            if timeless and len(arguments) == axes:
                arguments += (0.0,)
            if len(arguments) != axes + 1:
                wanted = ", ".join(self.box if timeless else [*self.box, "t"])
                raise TypeError(f"the problem's {part} data take the arguments ({wanted})")
            shape = np.broadcast(*arguments).shape
            points = np.empty((axes + 1, *shape))
            for row, argument in enumerate(arguments):
                points[row] = argument
            return datum(self._true_points(points.reshape(axes + 1, -1))).reshape(shape)[()]

        return function

    def _true_points(self, points: Array) -> Array:
        """With a row of times, or without."""
        if not self._stretched:
            return points
        origin, stretch = self._origin[: len(points)], self._stretch[: len(points)]
        return origin + (points - origin) / stretch


class PdeSolver(Solver[PdeCard, PdeRun, PdeSolution]):
    """`function` is `solve(problem, cells, dt, steps, **card.options)`."""

    def __init__(
        self, function: Callable[..., Any], card: PdeCard, close: Callable[[], None] | None = None
    ) -> None:
        super().__init__(card, close)
        self._function = function

    def solve(self, run: PdeRun) -> PdeSolution:
        try:
            return self._solve(run)
        except (SolverError, Unsupported) as error:
            if isinstance(error, Runaway) or not run.may_fail:
                raise
            blank = replace(run.blank(), failure=str(error) or "no reason given")
            if isinstance(error, Unsupported):
                return replace(blank, refused=True)
            return replace(blank, traceback=error.traceback)

    def _solve(self, run: PdeRun) -> PdeSolution:
        posed = PosedProblem(run)
        dt = run.dt * dict(run.misread).get("t", 1.0)
        box = dict(posed.box)  # the solver may change its own
        answer = call_adapter(self._function, (posed, run.cells, dt, run.steps), self.card.options)
        fields = {}
        for field, samples in read_answer(answer, list(run.problem.texts), box, run.cells).items():
            fields[field] = samples._replace(points=posed._true_points(samples.points))
        return PdeSolution(fields)
