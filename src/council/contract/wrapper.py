"""A solver seen through changes to what goes in and what comes out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from council.contract.card import Card
from council.contract.solver import Solver, call_adapter


@dataclass(frozen=True)
class Wrapper:
    # The run that the inner solver gets in place of the one that was asked for.
    before: Callable[[Any], Any] = lambda run: run
    # The answer, from the run asked for, the run given, and the inner solver's solution.
    after: Callable[[Any, Any, Any], Any] = lambda asked, given, solution: solution
    reads_only: bool = False  # `before` leaves the problem itself alone

    def around(self, inner: Solver, card: Card) -> Solver:
        return _Wrapped(self, inner, card)


class _Wrapped(Solver):
    def __init__(self, wrapper: Wrapper, inner: Solver, card: Card) -> None:
        super().__init__(card)
        self._wrapper, self._inner = wrapper, inner

    @property
    def batches(self) -> bool:
        return self._inner.batches

    def solve(self, run: Any) -> Any:
        given = call_adapter(self._wrapper.before, [run])
        solution = self._inner.solve(given)
        return call_adapter(self._wrapper.after, [run, given, solution])

    def solve_batch(self, runs: Sequence[Any]) -> list[Any]:
        if not self.batches:
            return super().solve_batch(runs)
        given = [call_adapter(self._wrapper.before, [run]) for run in runs]
        solutions = self._inner.solve_batch(given)
        answered = zip(runs, given, solutions, strict=True)
        return [call_adapter(self._wrapper.after, each) for each in answered]
