"""Let the parent's own code guide the labeller: while some stays unreached, its probes grow."""

from __future__ import annotations

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from council.contract.card import Card
from council.contract.controls import Probe
from council.contract.parts import controls
from council.contract.run import Solution
from council.contract.solver import Solver
from council.mutation.isolation import Lost
from council.mutation.parent import Baseline, settled_baseline
from council.mutation.runner import MutantRunner
from council.mutation.shards import Shard

# A series ends with the first probe that costs the parent more than one of these. All are counts,
# so that results repeat, and conventions. Memory stands for the work inside a library's calls.
MOST_PLAIN_LOOPS = 20_000
MOST_COMPILED_LOOPS = 10_000_000
MOST_BYTES = 2**26

Answer = Callable[[Probe, Solver], list[Solution] | None]


class Grown(NamedTuple):
    probe: Probe
    solutions: list[Solution]  # the parent's
    baseline: Baseline[Any]
    sites: set[int]  # those that only it reaches, and those whose work any code may use


class _Metered(NamedTuple):
    solutions: list[Solution] | None
    peak_bytes: int


def grow(card: Card, shard: Shard, runner: MutantRunner[Any], answer: Answer) -> Iterator[Grown]:
    """The probes that reach more code. Add each to the runner before asking for the next."""
    most_loops = MOST_COMPILED_LOOPS if runner.sources.compiled else MOST_PLAIN_LOOPS
    for series in controls(card).growing_probes(card):
        probes = iter(series)
        while wanted := _wanted(shard, runner):
            probe = next(probes, None)
            if probe is None or not shard.runs(probe.features):
                break
            if shard.after and not shard.is_late(probe.features):  # the first shard has grown it
                break
            task = partial(_metered, partial(answer, probe))
            base = settled_baseline(task, runner.parent)
            if isinstance(base.result, Lost) or base.result.solutions is None:
                break
            newly_reached = wanted & base.reached
            if newly_reached:
                sites = newly_reached | runner.reached_at_import
                yield Grown(probe, base.result.solutions, base, sites)
            if base.loops > most_loops or base.result.peak_bytes > MOST_BYTES:
                break


def _wanted(shard: Shard, runner: MutantRunner[Any]) -> set[int]:
    """A first shard must not depend on the late files."""
    return runner.not_run() if shard.final else not_run_early(runner)


def not_run_early(runner: MutantRunner[Any]) -> set[int]:
    """The numbers of the sites that no task ran, outside the late files."""
    sources = runner.sources
    return {each for each in runner.not_run() if sources.sites[each].file not in sources.late_files}


def _metered(task: Callable[[Solver], list[Solution] | None], solver: Solver) -> _Metered:
    tracemalloc.start()
    solutions = task(solver)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return _Metered(solutions, peak)
