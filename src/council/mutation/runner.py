"""Run source mutants on the tasks that reach them.

One build with every site switched shows what each task reaches. If numba compiles that build, it
also serves the mutants. Plain Python is quicker to import again with the edit written out.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from council.contract.card import Card
from council.contract.solver import Solver
from council.errors import InputError, SolverError
from council.launcher import inside
from council.mutation import clock, switch
from council.mutation.builds import open_build
from council.mutation.footprint import restorer, unbound_caches
from council.mutation.isolation import Lost, planted
from council.mutation.parent import (
    Baseline,
    SolverTask,
    refused_by_numba,
    settled_baseline,
    warm_up,
)
from council.mutation.shards import Shard
from council.mutation.sources import Mutant, Sources
from council.mutation.unreached import statements_among

R = TypeVar("R")

# A mutant is a runaway once it has looped `LOOPS` times as often as the parent, and `SPARE_LOOPS`
# more. The spare is for a parent that hardly loops. Both are conventions.
LOOPS = 10
SPARE_LOOPS = 100_000
SPARE_LOOPS_A_TASK = 2_000  # for Python's own loops, which are counted task by task
# The losses that may be one task's alone, and are quick to meet again.
_RETRIED = (Lost.crashed, Lost.runaway)

Results = dict[int, R | Lost]  # by the task's number


class MutantRequest(NamedTuple):
    mutant: Mutant
    tasks: Sequence[int]  # the numbers of those to put to it


class MutantRunner(Generic[R]):
    """Making one opens the switched build, and takes the parent's baseline on each task.

    `spares` says whether a mutant with those results so far need not face the task of that number.
    It always faces the first that reaches it.

    With `patience`, a compiled mutant whose process ended faces each task again in a process of its
    own, and may loop so many times longer.
    """

    def __init__(
        self,
        card: Card,
        shard: Shard,
        tasks: Sequence[SolverTask[R]],
        cache: Path,
        spares: Callable[[Collection[R | Lost], int], bool] = lambda results, number: False,
        patience: int | None = None,
    ) -> None:
        self._card = card
        self._shard = shard
        self._tasks = list(tasks)
        self._spares = spares
        self._patience = patience
        self._cache = cache
        self.sources = Sources(card)
        self.switched = True
        self.reached_at_import: frozenset[int] = frozenset()
        self._ran_at_import: frozenset[int] = frozenset()

        switch.define([each.site.choice for each in self.sources.sites])
        switch.watch()
        parent = self._open_parent()
        self._loops_to_open = switch.stop_watching().loops
        self.parent = clock.within(shard, parent)
        self.baselines = [settled_baseline(task, self.parent) for task in tasks]

    def add(self, task: SolverTask[R], base: Baseline[R]) -> int:
        """One more task, with the parent's baseline on it. Returns its number."""
        self._tasks.append(task)
        self.baselines.append(base)
        return len(self._tasks) - 1

    def not_run(self) -> set[int]:
        """The numbers of the sites that no task ran. Without the switch, none is known."""
        if not self.switched:
            return set()
        ran = self._ran_at_import.union(*(base.ran for base in self.baselines))
        return set(range(len(self.sources.sites))) - ran

    def unreached(self) -> list[str] | None:
        """The ids of the statements that no task ran. Only a final shard has every task."""
        return statements_among(self.sources, self.not_run()) if self._shard.final else None

    def tasks_running(self, mutant: Mutant) -> set[int]:
        """The numbers of those on which the parent ran the mutant's site."""
        site_number = self.sources.numbers[mutant.place]
        return {number for number, base in enumerate(self.baselines) if site_number in base.reached}

    def _open_parent(self) -> Solver:
        sources = self.sources
        try:
            return open_build(self._card, sources, sources.switched(), self._cache, self._imported)
        except (SolverError, InputError):
            # Some numba code needs a literal where the switch gives a variable.
            self.switched = False
            return open_build(self._card, sources, sources.edited(None), self._cache, warm_up)

    def _imported(self, parent: Solver) -> None:
        seen = switch.stop_watching()
        self.reached_at_import, self._ran_at_import = seen.reached, seen.ran
        unbound_caches(self.sources)
        warm_up(parent)

    def run(
        self, requests: Sequence[MutantRequest], compiles: int | None = None
    ) -> list[Results[R] | Lost]:
        """For each mutant, the results of those of its tasks that can differ from the parent's.

        Of the mutants that need a compile of their own, only the first `compiles` get one. The rest
        come back as `Lost.retyped`.
        """
        reached = {}
        for position, request in enumerate(requests):
            tasks = self._tasks_reaching(request)
            if tasks:
                reached[position] = MutantRequest(request.mutant, tasks)

        found = dict.fromkeys(reached, Lost.retyped) | self._run_switched(reached)
        unserved = [position for position in reached if found[position] is Lost.retyped]
        if self.sources.compiled:
            unserved = unserved[:compiles]
        # Each build has modules of its own, so they can share a process if no library holds state.
        restore = None if self.sources.compiled else restorer(self.sources, self._card.options)
        works = [partial(self._by_own_build, reached[position]) for position in unserved]
        answers = planted(works, clock.seconds_allowed(self._card), restore)
        found.update(zip(unserved, answers, strict=True))
        return [found.get(position, {}) for position in range(len(requests))]

    def _tasks_reaching(self, request: MutantRequest) -> list[int]:
        """Those that the parent answers and, as far as the switch can tell, that run the site."""
        site_number = self.sources.numbers[request.mutant.place]
        switchable = self._is_switchable(request.mutant)
        reaching = []
        for number in request.tasks:
            base = self.baselines[number]
            if isinstance(base.result, Lost):
                continue
            if site_number in base.reached or not switchable:
                reaching.append(number)
        return reaching

    def _is_switchable(self, mutant: Mutant) -> bool:
        """A site that runs on import has done its work before any switch can be turned."""
        return self.switched and self.sources.numbers[mutant.place] not in self.reached_at_import

    def _run_switched(self, requests: dict[int, MutantRequest]) -> dict[int, Results[R] | Lost]:
        """The results of those requests that the compiled switch can serve, under the same keys."""
        if not self.sources.compiled:
            return {}
        served = [key for key, request in requests.items() if self._is_switchable(request.mutant)]
        # Where the parent itself needs a compile, a mutant might have a hand in that.
        settled = not any(base.compiled for base in self.baselines)
        restore = None
        if served and settled:
            restore = restorer(self.sources, self._card.options)

        def run(asked: Sequence[MutantRequest], loops: int = LOOPS) -> list[Results[R] | Lost]:
            works = [partial(self._by_switch, request, settled, loops) for request in asked]
            return planted(works, clock.seconds_allowed(self._card), restore)

        found = dict(zip(served, run([requests[key] for key in served]), strict=True))
        for key in served:
            if self._patience and found[key] in _RETRIED:
                patiently = partial(run, loops=self._patience * LOOPS)
                found[key] = self._task_by_task(requests[key], patiently)
        return found

    def _task_by_task(
        self,
        request: MutantRequest,
        run: Callable[[Sequence[MutantRequest]], list[Results[R] | Lost]],
    ) -> Results[R]:
        """Compiled code is stopped by ending its process. That must not hide the other tasks."""
        results: Results[R] = {}
        for number in request.tasks:
            if results and self._spares(results.values(), number):
                continue
            (found,) = run([MutantRequest(request.mutant, [number])])
            results[number] = found if isinstance(found, Lost) else found[number]
            if found is Lost.overdue:
                break
        return results

    def _by_switch(self, request: MutantRequest, settled: bool, loops: int) -> Results[R]:
        mutant = request.mutant
        switch.SWITCH.compiles_barred = settled
        with switch.turned_on(self.sources.numbers[mutant.place], mutant.edit, mutant.factor):
            return self._answer(self.parent, request.tasks, loops)

    def _by_own_build(self, request: MutantRequest) -> Results[R] | Lost:
        switch.SWITCH.stops_by_raising = False
        _limit_loops(LOOPS * self._loops_to_open)
        trees = self.sources.edited(request.mutant)
        inside.bar_programs()
        try:
            solver = open_build(self._card, self.sources, trees, self._cache, warm_up)
        except Exception as error:
            return Lost.uncompilable if refused_by_numba(error) else Lost.crashed
        return self._answer(clock.within(self._shard, solver), request.tasks)

    def _answer(self, solver: Solver, tasks: Sequence[int], loops: int = LOOPS) -> Results[R]:
        inside.bar_programs()
        # Python can be stopped and go on, so a runaway in one task is still judged in the others.
        switch.SWITCH.stops_by_raising = not self.sources.compiled
        switch.LOOPS_LEFT.value = SPARE_LOOPS
        results: Results[R] = {}
        for number in tasks:
            if results and self._spares(results.values(), number):
                continue
            base = self.baselines[number]
            if self.sources.compiled:
                _limit_loops(loops * base.loops, spare=switch.LOOPS_LEFT.value)
                switch.SWITCH.interpreted_left = loops * base.interpreted + SPARE_LOOPS_A_TASK
            else:
                _limit_loops(loops * base.loops, SPARE_LOOPS_A_TASK)
            results[number] = self._tasks[number](solver)
        return results


def _limit_loops(loops: int, spare: int = SPARE_LOOPS) -> None:
    switch.LOOPS_LEFT.value = loops + spare
