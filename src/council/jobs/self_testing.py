"""The adapter's self-test, which ends in the solver's own traceback where it raises."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from council.contract.check import Check
from council.contract.parts import selftest
from council.contract.run import BaseRun
from council.contract.solver import Solver
from council.errors import SolverError


def self_tested(solver: Solver) -> list[Check]:
    """Raises `SolverError` for an adapter that no seat could use."""
    watched = _Watched(solver)
    try:
        return selftest(solver.card).self_test(watched)
    except SolverError as error:
        if not watched.traceback:
            raise
        raise type(error)(f"{error}\n{textwrap.indent(watched.traceback, '  ')}") from None


class _Watched(Solver):
    """Keeps the traceback of the last call, if that raised."""

    def __init__(self, inner: Solver) -> None:
        super().__init__(inner.card)
        self._inner = inner
        self.traceback = ""

    @property
    def batches(self) -> bool:
        return self._inner.batches

    def solve(self, run: BaseRun) -> Any:
        return self._call(self._inner.solve, run)

    def solve_batch(self, runs: Sequence[BaseRun]) -> list[Any]:
        return self._call(self._inner.solve_batch, runs)

    def _call(self, method: Callable[[Any], Any], argument: object) -> Any:
        self.traceback = ""
        try:
            return method(argument)
        except SolverError as error:
            self.traceback = error.traceback
            raise
