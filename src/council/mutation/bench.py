"""Put tasks to the parent and to each planted item, so that no item can affect another."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from council.contract.card import Card
from council.contract.controls import LADDER, features_of, solve_together
from council.contract.parts import controls
from council.contract.run import BaseRun, Solution
from council.contract.solver import Solver
from council.errors import InputError, SolverError, Unsupported
from council.launcher import inside
from council.mutation import switch
from council.mutation.builds import compiling, open_build
from council.mutation.footprint import restorer, unbound_caches
from council.mutation.isolation import Lost, allow, forked, planted
from council.mutation.shards import Shard
from council.mutation.sources import Mutant, Sources
from council.transports.budget import STEPS

R = TypeVar("R")
Task = Callable[[Solver], R]

LOOPS = 10  # a mutant is a runaway once it has looped this many times as often as its parent
_SPARE_LOOPS = 100_000
GRACE = 20.0  # s past the card's limit, for the counters, the switches and the judges


def in_session(work: Callable[[], R]) -> R:
    """Open solvers in a child, since that changes how its process imports and compiles."""
    result = forked(work)
    if isinstance(result, Lost):
        raise SolverError("the solver crashed while it was loaded for planting faults")
    return result


def preload(sources: Sources) -> None:
    """Start numba once, for all the sessions that follow. It takes a second."""
    if sources.compiled:
        from numba.core.registry import cpu_target

        cpu_target.target_context.refresh()


@dataclass(frozen=True)
class Baseline(Generic[R]):
    """The parent on one task, from a fresh state."""

    result: R | Lost
    reached: frozenset[int] = frozenset()
    loops: int = 0
    compiled: bool = False  # numba met types that the warm-up had not shown it


def baseline(task: Task[R], solver: Solver) -> Baseline[R]:
    def watched() -> Baseline[R]:
        switch.watch()
        result = task(solver)
        return Baseline(result, *switch.stop_watching(), switch.COMPILER.ran)

    found = forked(watched, patience(solver.card))
    return Baseline(found) if isinstance(found, Lost) else found


def patience(card: Card, steps: int = 0) -> float:
    """The seconds after which one call is stopped, though it has loops left. No timing enters."""
    return GRACE + card.limits.seconds * max(1, steps / STEPS)


class _Clocked(Solver):
    """Each call starts the clock of its process afresh. It refuses the features in `without`."""

    def __init__(self, inner: Solver, without: frozenset[str] = frozenset()) -> None:
        super().__init__(inner.card)
        self._inner, self._without = inner, without

    @property
    def batches(self) -> bool:
        return self._inner.batches

    def solve(self, run: BaseRun) -> Any:
        self._admit([run])
        return self._inner.solve(run)

    def solve_batch(self, runs: Sequence[BaseRun]) -> list[Any]:
        self._admit(runs)
        return self._inner.solve_batch(runs)

    def _admit(self, runs: Sequence[BaseRun]) -> None:
        if self._without and self._without & features_of(runs):
            raise Unsupported("the scene belongs to another shard")
        allow(patience(self.card, sum(run.steps for run in runs)))


def within(shard: Shard, solver: Solver) -> Solver:
    """The solver, refusing any scene that would make its answer depend on other files."""
    return _Clocked(solver, shard.without)


def wrapping(parent: Solver, works: Sequence[Callable[[], R]]) -> list[R | Lost]:
    """The results of works that each wrap the unchanged solver, or stand in for it."""
    card = parent.card
    return planted(works, patience(card), restorer(Sources(card), card.options))


def open_parent(card: Card, cache: Path) -> Solver:
    def ready(solver: Solver) -> None:
        unbound_caches(sources)
        _warm(solver)

    sources = Sources(card)
    return _Clocked(open_build(card, sources, {}, cache, ready))


def open_textbook(card: Card, cache: Path) -> None:
    """Compile the twins' kernel, or load it, before any child needs it."""
    kernels = controls(card).kernels
    if kernels:
        with compiling(cache, [file.read_text("utf-8") for file in kernels], kernels):
            _warm(controls(card).stand_in(card))


def _warm(solver: Solver) -> None:
    """Have numba compile once for all the children. Other solvers may start threads, so wait."""
    if "numba" not in sys.modules:
        return
    for runs in controls(solver.card).warm_up(solver.card):
        try:
            with np.errstate(all="ignore"):
                solve_together(solver, runs)
        except (Unsupported, SolverError) as error:
            if _refused_by_numba(error):
                raise


def _refused_by_numba(error: Exception) -> bool:
    return type(error.__cause__ or error).__module__.startswith("numba")


class Mutants(Generic[R]):
    """Runs source mutants on the tasks that reach them.

    One build with every site switched shows what each task reaches. If it is compiled, it also
    serves the mutants; plain Python is quicker to import again with the edit written out.
    """

    def __init__(self, card: Card, shard: Shard, tasks: Sequence[Task[R]], cache: Path) -> None:
        self._card, self._shard, self._tasks, self._cache = card, shard, tasks, cache
        self.sources = sources = Sources(card)
        switch.FORMS[:] = [
            (s.choice.original, *(e.form for e in s.choice.edits)) for _, s in sources.sites
        ]
        switch.watch()
        self._at_import: frozenset[int] = frozenset()
        self.switched = True
        try:
            solver = open_build(card, sources, sources.switched(), cache, self._imported)
        except (SolverError, InputError):
            # Some numba code needs a literal where the switch gives a variable.
            self.switched = False
            solver = open_build(card, sources, sources.edited(None), cache, _warm)
        self._opening = switch.stop_watching()[1]  # loops, to import and warm up
        self._solver = within(shard, solver)
        self.baselines = [baseline(task, self._solver) for task in tasks]

    def _imported(self, solver: Solver) -> None:
        self._at_import = switch.stop_watching()[0]
        unbound_caches(self.sources)
        _warm(solver)

    def run(
        self, asked: Iterable[tuple[Mutant, Iterable[int]]], compiles: int | None = None
    ) -> list[dict[int, R] | Lost]:
        """For each mutant, the results of those of its tasks that can differ from the parent's.

        The first `compiles` that the switch cannot serve are each compiled on their own.
        """
        jobs = [(mutant, self._reaching(mutant, among)) for mutant, among in asked]
        found: list[dict[int, R] | Lost] = [Lost.retyped if tasks else {} for _, tasks in jobs]
        compiled, seconds = self.sources.compiled, patience(self._card)
        served = [n for n, (m, tasks) in enumerate(jobs) if tasks and compiled and self._serves(m)]
        # Where the parent itself needs a compile, a mutant might have a hand in that.
        settled = not any(base.compiled for base in self.baselines)
        restore = restorer(self.sources, self._card.options) if served and settled else None
        works = [partial(self._on, *jobs[n], settled) for n in served]
        for n, result in zip(served, planted(works, seconds, restore), strict=True):
            found[n] = result
        left = [n for n, result in enumerate(found) if result is Lost.retyped]
        for n in left[: compiles if compiled else None]:
            (found[n],) = planted([partial(self._apart, *jobs[n])], seconds)
        return found

    def _serves(self, mutant: Mutant) -> bool:
        return self.switched and self.sources.numbers[mutant.place] not in self._at_import

    def _reaching(self, mutant: Mutant, among: Iterable[int]) -> dict[int, Baseline[R]]:
        number, served = self.sources.numbers[mutant.place], self._serves(mutant)
        return {
            n: base
            for n in among
            if not isinstance((base := self.baselines[n]).result, Lost)
            and (number in base.reached or not served)
        }

    def _on(self, mutant: Mutant, chosen: dict[int, Baseline[R]], settled: bool) -> dict[int, R]:
        switch.COMPILER.barred = settled
        with switch.turned_on(self.sources.numbers[mutant.place], mutant.edit, mutant.factor):
            return self._answer(self._solver, chosen)

    def _apart(self, mutant: Mutant, chosen: dict[int, Baseline[R]]) -> dict[int, R] | Lost:
        switch.FUEL.value = LOOPS * self._opening + _SPARE_LOOPS
        trees = self.sources.edited(mutant)
        inside.bar_programs()
        try:
            solver = open_build(self._card, self.sources, trees, self._cache, _warm)
        except Exception as error:
            return Lost.uncompilable if _refused_by_numba(error) else Lost.crashed
        return self._answer(within(self._shard, solver), chosen)

    def _answer(self, solver: Solver, chosen: dict[int, Baseline[R]]) -> dict[int, R]:
        inside.bar_programs()
        switch.FUEL.value = LOOPS * sum(base.loops for base in chosen.values()) + _SPARE_LOOPS
        return {n: self._tasks[n](solver) for n in chosen}


class Remembering(Solver):
    """The parent, which solves each known problem once for all the faults in its read-out."""

    def __init__(self, solver: Solver, known: Iterable[object]) -> None:
        super().__init__(solver.card)
        self._plain = solver
        self._known = {id(problem): problem for problem in known}
        self._answers: dict[object, list[Solution]] = {}
        self._learning = False

    def learn(self, tasks: Iterable[Task[R]]) -> None:
        wrappers = (
            fault.make(self.card, LADDER[-1]) for fault in controls(self.card).faults(self.card)
        )
        reader = next((wrapper for wrapper in wrappers if wrapper.reads_only), None)
        if reader is None:
            return
        reading = reader.around(self, self.card)

        def answers() -> dict[object, list[Solution]]:
            self._learning = True
            for task in tasks:
                task(reading)
            return self._answers

        found = forked(answers, patience(self.card))
        self._answers = {} if isinstance(found, Lost) else found

    @property
    def batches(self) -> bool:
        return self._plain.batches

    def solve(self, run: BaseRun) -> Any:
        return self.solve_batch([run])[0]

    def solve_batch(self, runs: Sequence[BaseRun]) -> list[Any]:
        key = tuple((id(run.posed), run.settings, run.alone) for run in runs)
        if key in self._answers:
            return [answer.copy() for answer in self._answers[key]]
        answers = solve_together(self._plain, runs)
        if self._learning and all(id(run.posed) in self._known for run in runs):
            self._answers[key] = [answer.copy() for answer in answers]
        return answers
