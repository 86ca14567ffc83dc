"""Reuse the parent's answers for the faults that leave a problem as it is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from council.contract.card import Card
from council.contract.controls import LADDER, solve_together
from council.contract.parts import controls
from council.contract.run import BaseRun, Solution
from council.contract.solver import Solver
from council.contract.wrapper import Wrapper
from council.mutation import clock
from council.mutation.isolation import Lost, forked
from council.mutation.parent import SolverTask

_ROOM = 2**23  # bytes for answers that only some faults lead a judge to ask for; a convention


class Remembering(Solver):
    """The parent, which solves each of the `known` problems once, and others while it has room."""

    def __init__(self, parent: Solver, known: Iterable[object], room: int = _ROOM) -> None:
        super().__init__(parent.card)
        self._parent = parent
        # Holding each problem keeps its id from passing to another object.
        self._known = {id(problem): problem for problem in known}
        self._answers: dict[object, list[Solution]] = {}
        self._asked: list[BaseRun] = []  # held for the same reason
        self._room = room

    def learn(self, tasks: Iterable[SolverTask[Any]]) -> None:
        """Put the tasks to one read-out fault in a child, and keep the answers that it needed."""
        wrapper = _read_out_fault(self.card)
        if wrapper is None:
            return
        wrapped = wrapper.around(self, self.card)

        def answers() -> dict[object, list[Solution]]:
            self._room = 0  # only a known problem has the same id outside this child
            for task in tasks:
                task(wrapped)
            return self._answers

        found = forked(answers, clock.seconds_allowed(self.card))
        self._answers = {} if isinstance(found, Lost) else found

    @property
    def batches(self) -> bool:
        return self._parent.batches

    def solve(self, run: BaseRun) -> Any:
        return self.solve_batch([run])[0]

    def solve_batch(self, runs: Sequence[BaseRun]) -> list[Any]:
        key = tuple((id(run.posed), run.settings, run.alone) for run in runs)
        if key in self._answers:
            return [answer.copy() for answer in self._answers[key]]
        answers = solve_together(self._parent, runs)
        is_known = all(id(run.posed) in self._known for run in runs)
        if is_known or self._room > 0:
            self._answers[key] = [answer.copy() for answer in answers]
        if not is_known and self._room > 0:
            self._asked += runs
            self._room -= sum(array.nbytes for answer in answers for array in answer.arrays)
        return answers


def _read_out_fault(card: Card) -> Wrapper | None:
    """The first fault that only changes the read-out, at its smallest size."""
    for fault in controls(card).faults(card):
        wrapper = fault.make(card, LADDER[-1])
        if wrapper.reads_only:
            return wrapper
    return None
