"""Open the parent, see what it does on a task, and run the items that wrap it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from council.contract.card import Card
from council.contract.controls import solve_together
from council.contract.parts import controls
from council.contract.solver import Solver
from council.errors import SolverError, Unsupported
from council.mutation import clock, switch
from council.mutation.builds import compiling, open_build
from council.mutation.footprint import restorer, unbound_caches, uses_other_libraries
from council.mutation.isolation import Lost, forked, planted
from council.mutation.sources import Sources

R = TypeVar("R")
SolverTask = Callable[[Solver], R]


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


def preload_for(cards: Sequence[Card]) -> bool:
    """As `preload`, for the twins too. Returns whether it did.

    Not for a parent with other libraries, where only numba's presence tells that they use it.
    """
    with_kernels = [card for card in cards if controls(card).kernels]
    every = [Sources(card) for card in cards]
    if not with_kernels or any(map(uses_other_libraries, every)):
        return False
    import_module("council.mutation.native")
    for sources in every:
        preload(sources)
    return True


def open_parent(card: Card, cache: Path) -> Solver:
    sources = Sources(card)

    def prepare(parent: Solver) -> None:
        unbound_caches(sources)
        warm_up(parent)

    return clock.Clocked(open_build(card, sources, {}, cache, prepare))


def open_textbook(card: Card, cache: Path) -> None:
    """Compile the twins' kernel, or load it, before any child needs it."""
    kernels = controls(card).kernels
    if not kernels:
        return
    texts = [file.read_text("utf-8") for file in kernels]
    with compiling(cache, texts, kernels, twins=True):
        _run_briefly(controls(card).stand_in(card))


def warm_up(solver: Solver) -> None:
    """Have numba compile once for all the children. Other solvers may start threads, so wait."""
    if "numba" not in sys.modules:
        return
    sources = Sources(solver.card)
    if sources.compiled or uses_other_libraries(sources):
        _run_briefly(solver)


def _run_briefly(solver: Solver) -> None:
    for runs in controls(solver.card).warm_up(solver.card):
        try:
            with np.errstate(all="ignore"):
                solve_together(solver, runs)
        except (Unsupported, SolverError) as error:
            if refused_by_numba(error):
                raise


def refused_by_numba(error: Exception) -> bool:
    """It goes by the error's module, so that a solver without numba need not import it."""
    cause = error.__cause__ or error
    return type(cause).__module__.startswith("numba")


@dataclass(frozen=True)
class Baseline(Generic[R]):
    """The parent on one task, from a fresh state."""

    result: R | Lost
    reached: frozenset[int] = frozenset()  # the numbers of the sites that it ran
    loops: int = 0
    interpreted: int = 0  # those of the loops that Python made
    compiled: bool = False  # numba met types that the warm-up had not shown it
    ran: frozenset[int] = frozenset()  # `reached`, and the sites that worked on text


def settled_baseline(task: SolverTask[R], parent: Solver) -> Baseline[R]:
    """If the task needs a compile, it is first run in this process, so that no child needs one."""
    base = baseline(task, parent)
    if not base.compiled:
        return base
    task(parent)
    return baseline(task, parent)


def baseline(task: SolverTask[R], parent: Solver) -> Baseline[R]:
    def watched() -> Baseline[R]:
        switch.watch()
        result = task(parent)
        seen = switch.stop_watching()
        return Baseline(result, seen.reached, seen.loops, seen.interpreted, seen.compiled, seen.ran)

    found = forked(watched, clock.seconds_allowed(parent.card))
    if isinstance(found, Lost):
        return Baseline(found)
    return found


def run_wrapped(parent: Solver, works: Sequence[Callable[[], R]]) -> list[R | Lost]:
    """The results of works that each wrap the parent, or stand in for it."""
    card = parent.card
    restore = restorer(Sources(card), card.options)
    return planted(works, clock.seconds_allowed(card), restore)
