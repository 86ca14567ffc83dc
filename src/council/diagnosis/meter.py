"""Put a task to many edits in forked children, and charge each what it costs.

A cost is counted in operations and calls, and never timed. Its unit is about a microsecond.
"""

from __future__ import annotations

import ctypes
import math
import mmap
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from council.contract.card import Card
from council.contract.solver import Solver
from council.diagnosis.rebuild import Rebuilder, Stopped
from council.diagnosis.trees import Repair
from council.diagnosis.values import Seen
from council.errors import InputError
from council.launcher import inside
from council.mutation.clock import GRACE
from council.mutation.isolation import Lost, allow, planted
from council.mutation.sources import Sources
from council.transports.load import open_solver

R = TypeVar("R")
E = TypeVar("E")

# What things cost, as measured on small NumPy solvers.
REBUILD = 600  # compiling an edit, and importing the solver again
CALL = 0.3  # of any function, in Python or in a library
OPERATION = 0.5  # in the solver's own code
SCALAR_OPERATION = 0.1  # in code that was written for numba, and so works on single numbers
COMPILE = 300_000  # numba's, of a small solver. Its run then costs next to nothing
# An edit may make so many times the parent's operations, and some spare ones for each step of a
# task, since a parent that raises at once makes none. Both are conventions.
LOOPS = 6
SPARE_OPERATIONS_A_STEP = 1000
# The clock is the last resort, for time that goes inside one call of a library. It allows so many
# seconds, and ten times what the operations that are allowed should take. Both are conventions.
LEAST_SECONDS = 5.0
SECONDS_A_COST = 1e-5
# A fault can make the unchanged solver slow, and that must not leave its edits without a budget.
MOST_FOR_MEASURING = 200_000  # that one task is charged for it
LOST = 200_000  # what a child costs that gives no answer


class Task(NamedTuple, Generic[R]):
    work: Callable[[Solver], R]
    most_operations: int  # past which an edit is stopped
    cost: float  # of each operation, with the parent's share of all else that the task does
    total: float  # what the unchanged solver costs
    compiled: bool = False  # by numba, so that only the clock can stop it

    def without_spare(self) -> Task[R]:
        """For an edit that has shown no promise: most of those that take longer never end."""
        return self._replace(most_operations=math.ceil(LOOPS * self.total / self.cost))


class Meter:
    def __init__(self, card: Card, sources: Sources, budget: float) -> None:
        self.left = budget
        self.can_compile = sources.compiled
        self._sources = sources
        self._rebuilder = Rebuilder(card, sources)
        self._spent = 0.0  # in a child, since it was forked
        self._card = card

    def import_libraries(self) -> None:
        """Once, for all the children."""
        with suppress(InputError):  # each child will meet that too
            open_solver(self._card)

    def in_child(self, work: Callable[[], R]) -> R | None:
        """Its cost is charged. None if the child is lost."""

        def charged() -> tuple[R, float]:
            inside.bar_programs()
            self._rebuilder.install()
            if self.can_compile:
                self._rebuilder.use_numba(False)  # a compile costs as much as hundreds of edits
            with np.errstate(all="ignore"):
                return work(), self._spent

        try:
            (answer,) = planted([charged], GRACE)
        except MemoryError:  # an edit took so much that the child could not answer
            answer = Lost.runaway
        if isinstance(answer, Lost):
            self.left -= LOST
            return None
        self.left -= answer[1]
        return answer[0]

    def measured(
        self, work: Callable[[Solver], R], steps: int, most_cost: float = math.inf
    ) -> tuple[R, Task[R]] | None:
        """What the unchanged solver gives, and the work as a task.

        None where it gives nothing, or its own operations cost more than is allowed.
        """

        def counted() -> tuple[R, int, float] | None:
            rebuilder, calls = self._rebuilder, 0

            def on_call(frame: object, event: str, argument: object) -> None:
                nonlocal calls
                calls += event in ("call", "c_call")

            rebuilder.most_operations = min(self.left, most_cost) / self._operation
            try:
                work(rebuilder.solver(None))  # so that no import or cache is counted
            except Stopped:
                self._spent = MOST_FOR_MEASURING
                return None
            rebuilder.operations = 0
            allow(GRACE)
            sys.setprofile(on_call)
            result = work(rebuilder.solver(None))
            sys.setprofile(None)
            cost = _rounded(rebuilder.operations * self._operation + calls * CALL)
            self._spent = min(cost, MOST_FOR_MEASURING)
            return result, rebuilder.operations, cost

        found = self.in_child(counted)
        if found is None:
            return None
        result, operations, cost = found
        most = LOOPS * operations + SPARE_OPERATIONS_A_STEP * steps
        return result, Task(work, most, cost / max(operations, steps, 1), cost)

    def measured_compiled(self, work: Callable[[Solver], R]) -> tuple[R, Task[R]] | None:
        """The same, for work that takes numba's code too long as plain Python."""
        task = Task(work, 1, COMPILE, COMPILE, compiled=True)
        result = self.in_child(partial(self.run, None, task))
        return None if result is None else (result, task)

    @property
    def _operation(self) -> float:
        return SCALAR_OPERATION if self._sources.compiled else OPERATION

    def watched(
        self,
        tasks: Iterable[Task[Any]],
        later: Iterable[Task[Any]] = (),
        edit: Repair | None = None,
    ) -> Seen:
        """What the solver does in those tasks, and then in the `later` ones."""

        def watch() -> Seen:
            seen = Seen()
            self._rebuilder.note = None if edit else seen.note
            with seen.watching({str(path): file for file, path in self._sources.files.items()}):
                for task in _in_python(tasks):
                    self.run(edit, task)
                early_lines = set(seen.lines)
                for task in _in_python(later):
                    self.run(edit, task)
            seen.later_lines = seen.lines.keys() - early_lines
            seen.names, seen.expressions = dict(seen.names), dict(seen.expressions)
            self._spent = min(self._spent, MOST_FOR_MEASURING)
            return seen

        return self.in_child(watch) or Seen()

    def run(self, repair: Repair | None, task: Task[R]) -> R | None:
        """In a child. None where the edit breaks the solver, or is stopped."""
        rebuilder = self._rebuilder
        rebuilder.operations = 0
        rebuilder.most_operations = task.most_operations
        result = None
        allow(LEAST_SECONDS + SECONDS_A_COST * task.cost * task.most_operations)
        if self.can_compile:
            rebuilder.use_numba(task.compiled)
        with suppress(Exception, SystemExit, Stopped):
            result = task.work(rebuilder.solver(repair))
        self._spent += COMPILE if task.compiled else REBUILD + task.cost * rebuilder.operations
        return result

    def each(
        self, entries: Iterable[E], work: Callable[[E], R | None], together: int, down_to: float = 0
    ) -> Iterator[tuple[E, R]]:
        """The results that are not None, until the budget is `down_to` that much.

        A child serves so many entries `together`. If it is lost, the entry that it had come to is
        dropped, and the others are served again.
        """
        place = ctypes.c_int.from_buffer(mmap.mmap(-1, ctypes.sizeof(ctypes.c_int)))  # shared

        def serve(batch: list[E]) -> list[R | None]:
            results = []
            for place.value, entry in enumerate(batch):
                if self.left - self._spent > down_to:
                    results.append(work(entry))
            return results

        entries = iter(entries)
        batch: list[E] = []
        while self.left > down_to:
            batch = batch or list(islice(entries, together))
            if not batch:
                return
            place.value = 0
            results = self.in_child(partial(serve, batch))
            if results is None:
                del batch[place.value]
                continue
            for entry, result in zip(batch, results, strict=False):
                if result is not None:
                    yield entry, result
            batch = []


def _in_python(tasks: Iterable[Task[Any]]) -> list[Task[Any]]:
    return [task for task in tasks if not task.compiled]


def _rounded(cost: float) -> float:
    """To two digits, so that a library's stray call does not move the end of the budget."""
    return float(f"{cost:.2g}")
