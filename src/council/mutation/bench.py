"""Put tasks to the parent and to each planted item, every item in a process of its own."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from council.contract.card import Card
from council.contract.scene import Scene
from council.contract.solver import Solver, Trajectory
from council.errors import InputError, SolverError, Unsupported
from council.mutation import switch
from council.mutation.builds import compiling, open_build
from council.mutation.isolation import Lost, isolated, planted
from council.mutation.probes import warm_up
from council.mutation.shards import Shard
from council.mutation.sources import Mutant, Sources
from council.mutation.twins import stand_in
from council.mutation.wrapper import Wrapper

R = TypeVar("R")
Task = Callable[[Solver], R]

LOOPS = 10  # a mutant is a runaway once it has looped this many times as often as its parent
_SPARE_LOOPS = 100_000
_SLACK = 4  # times the card's limit, for the parent on one task with its sites watched
_LONGEST = 900.0  # s of processor time, for a compile or for the parent on a whole plan


def in_session(work: Callable[[], R]) -> R:
    """Open solvers in a child, since that changes how its process imports and compiles."""
    result = isolated(work)
    if isinstance(result, Lost):
        raise SolverError("the solver crashed while it was loaded for planting faults")
    return result


@dataclass(frozen=True)
class Baseline(Generic[R]):
    """The parent on one task, from a fresh state."""

    result: R | Lost
    reached: frozenset[int] = frozenset()
    loops: int = 0
    seconds: float = 0.0  # elapsed, which covers a solver that runs in another process


def baseline(task: Task[R], solver: Solver) -> Baseline[R]:
    def watched() -> Baseline[R]:
        switch.watch()
        start, result = time.monotonic(), task(solver)
        return Baseline(result, *switch.stop_watching(), time.monotonic() - start)

    found = isolated(watched, _SLACK * solver.card.limits.seconds)
    return Baseline(found) if isinstance(found, Lost) else found


def patience(baselines: Iterable[Baseline[R]]) -> float:
    """The processor time after which an item is stopped, though it has loops left."""
    return 3 + 20 * sum(base.seconds for base in baselines)


def within(shard: Shard, solver: Solver) -> Solver:
    """The solver, refusing any scene that would make its answer depend on other files."""
    features = tuple(feature for feature in solver.card.features if feature in shard.features)
    return Solver(solver.adapter, solver.card.model_copy(update={"features": features}))


def open_parent(card: Card, cache: Path) -> Solver:
    return open_build(card, Sources(card), {}, cache, _warm)


def open_textbook(card: Card, cache: Path) -> None:
    """Compile the twins' kernel, or load it, before any child needs it."""
    file = Path(__file__).resolve().with_name("textbook.py")
    with compiling(cache, [file.read_text("utf-8")], [file]):
        _warm(stand_in(card).make(None))


def _warm(solver: Solver) -> None:
    """Have numba compile once for all the children. Other solvers may start threads, so wait."""
    for probe in warm_up(solver.card) if "numba" in sys.modules else ():
        try:
            with np.errstate(all="ignore"):
                probe.run(solver)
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
        switch.stop_watching()
        self._solver = within(shard, solver)
        self.baselines = [baseline(task, self._solver) for task in tasks]

    def _imported(self, solver: Solver) -> None:
        self._at_import = switch.stop_watching()[0]
        _warm(solver)

    def run(
        self, mutant: Mutant, among: Iterable[int], compile: bool = True
    ) -> dict[int, R] | Lost:
        """The results of those tasks that can differ from the parent's.

        A mutant that the switch cannot serve gets a compile of its own, if `compile` allows it.
        """
        number = self.sources.numbers[mutant.place]
        apart = number in self._at_import or not self.switched
        live = {
            n: self.baselines[n] for n in among if not isinstance(self.baselines[n].result, Lost)
        }
        chosen = {n: base for n, base in live.items() if apart or number in base.reached}
        if not chosen:
            return {}
        seconds = patience(chosen.values())
        if self.sources.compiled:
            found = Lost.retyped if apart else planted(partial(self._on, mutant, chosen), seconds)
            if found is not Lost.retyped or not compile:
                return found
            seconds += _LONGEST
        return planted(partial(self._apart, mutant, chosen), seconds)

    def _on(self, mutant: Mutant, chosen: dict[int, Baseline[R]]) -> dict[int, R]:
        switch.turn_on(self.sources.numbers[mutant.place], mutant.edit, mutant.factor)
        return self._answer(self._solver, chosen)

    def _apart(self, mutant: Mutant, chosen: dict[int, Baseline[R]]) -> dict[int, R] | Lost:
        switch.FUEL.value = 100 * _SPARE_LOOPS
        trees = self.sources.edited(mutant)
        try:
            solver = open_build(self._card, self.sources, trees, self._cache, _warm)
        except Exception as error:
            return Lost.uncompilable if _refused_by_numba(error) else Lost.crashed
        return self._answer(within(self._shard, solver), chosen)

    def _answer(self, solver: Solver, chosen: dict[int, Baseline[R]]) -> dict[int, R]:
        switch.FUEL.value = LOOPS * sum(base.loops for base in chosen.values()) + _SPARE_LOOPS
        return {n: self._tasks[n](solver) for n in chosen}


class Remembering(Solver):
    """The parent, which simulates each known scene once for all the faults in its read-out."""

    def __init__(self, solver: Solver, known: Iterable[Scene]) -> None:
        super().__init__(solver.adapter, solver.card)
        self._plain = solver
        self._known = {id(scene): scene for scene in known}
        self._answers: dict[object, Trajectory] = {}
        self._learning = False

    def learn(self, tasks: Iterable[Task[R]]) -> None:
        def answers() -> dict[object, Trajectory]:
            self._learning = True
            reader = Wrapper(after=lambda scene, dt, x, v: (x, v)).around(self, self.card)
            for task in tasks:
                task(reader)
            return self._answers

        found = isolated(answers, _LONGEST)
        self._answers = {} if isinstance(found, Lost) else found

    def simulate(self, scene: Scene, dt: float, steps: int) -> Trajectory:
        return self._recall(self._plain.simulate, [scene], scene, dt, steps)

    def simulate_batch(
        self, scenes: Sequence[Scene], dt: float, steps: int, stride: int = 1
    ) -> Trajectory:
        return self._recall(self._plain.simulate_batch, scenes, scenes, dt, steps, stride)

    def _recall(
        self, call: Callable[..., Trajectory], scenes: Sequence[Scene], *arguments: object
    ) -> Trajectory:
        ids = tuple(map(id, scenes))
        if (key := (ids, arguments[1:])) in self._answers:
            return self._answers[key]
        answer = call(*arguments)
        if self._learning and self._known.keys() >= set(ids):
            self._answers[key] = answer
        return answer
