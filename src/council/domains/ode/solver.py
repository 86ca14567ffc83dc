"""The problem as an integrator sees it, and the one face that every integrator shows."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array
from council.contract.solver import Solver, call_adapter
from council.domains.ode.card import OdeCard
from council.domains.ode.pace import LAST_CALLS, largest_step, progress
from council.domains.ode.run import OdeRun, OdeSolution
from council.errors import Runaway, SolverError


class Exhausted(SolverError):
    """f was called more often than the run allows. It is counted, so any machine says the same."""


class Problem:
    """y' = f(t, y) from `y0`. Each call gives a fresh array."""

    def __init__(self, run: OdeRun) -> None:
        self.y0 = run.y0.copy()
        self.rtol, self.atol = run.rtol, run.atol
        self._run, self._system, self._shape = run, run.system, run.y0.shape
        self._calls = self._jacobians = self._dfdts = 0
        self._log: list[list[float]] = []
        self._clock: deque[float] = deque(maxlen=LAST_CALLS)

    def f(self, t: float, y: ArrayLike) -> Array:
        self._calls += 1
        if self._calls > self._run.most_calls:
            raise Exhausted("it called f too often")
        state = self._state(y)
        t = float(t)
        self._clock.append(t)
        if self._run.record:
            self._log.append([t, *state.tolist()])
        return self._system.f(t, state)

    def jacobian(self, t: float, y: ArrayLike) -> Array:
        """Row i holds the derivatives of f[i]."""
        self._jacobians += 1
        return self._system.jacobian(float(t), self._state(y))

    def dfdt(self, t: float, y: ArrayLike) -> Array:
        self._dfdts += 1
        return self._system.dfdt(float(t), self._state(y))

    def _state(self, y: ArrayLike) -> Array:
        state = np.asarray(y, dtype=np.float64)
        if state.shape != self._shape:
            raise ValueError(
                f"the problem was given a y of shape {state.shape}, and needs {self._shape}; "
                "the arguments are (t, y)"
            )
        return state

    def _solution(self, y: Array) -> OdeSolution:
        log = np.reshape(self._log, (len(self._log), 1 + len(self.y0)))
        return OdeSolution(y, self._calls, self._jacobians, self._dfdts, log)


class OdeSolver(Solver[OdeCard, OdeRun, OdeSolution]):
    """`function` is `solve(problem, times, **card.options)`."""

    def __init__(
        self, function: Callable[..., Any], card: OdeCard, close: Callable[[], None] | None = None
    ) -> None:
        super().__init__(card, close)
        self._function = function

    def solve(self, run: OdeRun) -> OdeSolution:
        problem = Problem(run)
        try:
            y = self._rows(problem, run)
            failure = None
        except Runaway:
            raise
        except SolverError as error:
            y, failure = run.blank().y, error
        solution = problem._solution(y)
        if solution.calls > run.most_calls:  # whatever the solver made of being told so
            clock = np.array(problem._clock)
            held = largest_step(clock, run.times[0], solution.calls) if run.adaptive else None
            solution = replace(solution, y=run.blank().y, held_step=held)
            failure = Runaway(_why_stopped(run, clock))
        if failure and not run.may_fail:
            raise failure
        return replace(solution, failure=str(failure or ""))

    def _rows(self, problem: Problem, run: OdeRun) -> Array:
        answer = call_adapter(self._function, (problem, run.times.copy()), self.card.options)
        shape = len(run.times), len(run.y0)
        try:
            y = np.array(answer, dtype=np.float64)
        except (TypeError, ValueError):
            raise SolverError(f"`solve` must return one array, of shape {shape}") from None
        if y.shape != shape:
            raise SolverError(
                f"`solve` returned the shape {y.shape}; it must be {shape}: "
                "a row for each time, with the start as row 0"
            )
        return y


def _why_stopped(run: OdeRun, clock: Array) -> str:
    count = f"it called f over {run.most_calls:,} times {run.where}"
    if not run.adaptive:
        return (
            f"{count}, for {run.steps:,} steps. "
            "If it takes steps of its own between the times, declare `adaptive`"
        )
    if not len(clock):
        return count
    doing = progress(clock, run.times, run.most_calls)
    return f"{count}, where some {run.steps:,} steps should do. {doing}"
