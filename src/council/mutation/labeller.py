"""Say what each item truly is, from probes of its own and with no help from any seat."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from council.contract.card import Card
from council.contract.controls import Comparison, Probe, solve_together
from council.contract.parts import controls
from council.contract.run import Solution
from council.contract.solver import Solver
from council.errors import InputError, SolverError, Unsupported
from council.launcher import inside
from council.mutation import bench
from council.mutation.bench import Task
from council.mutation.isolation import Lost
from council.mutation.records import Item, Label, Labels, Truth, gravest
from council.mutation.roster import mutants, plant, roster
from council.mutation.shards import Shard
from council.mutation.sources import Sources

_LARGEST_ERROR = 1e300  # so that it can be stored as JSON
_MOST_COMPILES = 12
_COMPILED_SITES = 2000  # separate compiles in a shard, times the solver's sites
_LOST: dict[Lost, Truth] = {Lost.retyped: "undrawn", Lost.uncompilable: "uncompilable"}
_UNCONFINED = (
    "No source mutant was run. This system cannot refuse their writes, and the solver uses "
    "libraries through which one could reach your files."
)


class Finding(NamedTuple):
    truth: Truth
    error: float = 0.0


class Question(NamedTuple):
    task: Task[Finding]
    features: frozenset[str]  # of its scenes


def label(card: Card, shard: Shard, cache: Path, steps: int | None = None) -> Labels:
    if shard.source and not inside.system_confines() and Sources(card).escapes_python:
        return Labels(shard=shard.name, labels=[], notes=[_UNCONFINED])
    drawn = roster(card, steps, shard)
    labels = label_items(card, shard, drawn.items, cache)
    # A second shard draws from all that its first does, so it counts for both.
    return labels.model_copy(update={"population": drawn.population if shard.final else 0})


def label_items(card: Card, shard: Shard, items: Sequence[Item], cache: Path) -> Labels:
    bench.preload(sources := Sources(card))
    questions = _questions(card, shard, cache)
    # A shard that completes another leaves out what the other has asked.
    every = range(len(questions))
    left = [n for n in every if not shard.after or shard.is_late(questions[n].features)]
    asked = [(item, every if item.file in sources.late_files else left) for item in items]
    tasks = [question.task for question in questions]
    return bench.in_session(
        partial(_source if shard.source else _wrapped, card, shard, tasks, asked, cache)
    )


Asked = Sequence[tuple[Item, Sequence[int]]]


def _source(
    card: Card, shard: Shard, tasks: list[Task[Finding]], asked: Asked, cache: Path
) -> Labels:
    runner = bench.Mutants(card, shard, tasks, cache)
    by_id = {mutant.id: mutant for mutant in mutants(runner.sources)}
    sites = sum(file not in runner.sources.late_files for file, _ in runner.sources.sites)
    compiles = min(_MOST_COMPILES, max(1, _COMPILED_SITES // (sites + 1)))
    answers = runner.run([(by_id[item.id], among) for item, among in asked], compiles)
    labels = [
        _label(item, found if isinstance(found, Lost) else found.values())
        for (item, _), found in zip(asked, answers, strict=True)
    ]
    same = all(base.result == Finding("identical") for base in runner.baselines)
    notes = [] if runner.switched else [_UNSWITCHED]
    return Labels(
        shard=shard.name, labels=labels, switched_off=same if tasks else None, notes=notes
    )


_UNSWITCHED = (
    "numba could not compile the solver with its sites switched, so each source mutant needed a "
    "compile of its own, and only a few got one."
)


def _wrapped(
    card: Card, shard: Shard, tasks: list[Task[Finding]], asked: Asked, cache: Path
) -> Labels:
    parent = bench.open_parent(card, cache)
    if any(item.kind == "twin" for item, _ in asked):
        bench.open_textbook(card, cache)

    def answer(item: Item, among: Sequence[int]) -> list[Finding]:
        solver = bench.within(shard, plant(item, parent))
        return [tasks[n](solver) for n in among]

    answers = bench.wrapping(parent, [partial(answer, *each) for each in asked])
    labels = [_label(item, found) for (item, _), found in zip(asked, answers, strict=True)]
    return Labels(shard=shard.name, labels=labels)


def _label(item: Item, findings: Iterable[Finding] | Lost) -> Label:
    if isinstance(findings, Lost):
        findings = [Finding(_LOST.get(findings, "crashed"))]
    truth = gravest(finding.truth for finding in findings)
    error = float(f"{max((finding.error for finding in findings), default=0):.3g}")
    if item.kind == "twin":
        return Label(item=item, truth="correct", error=error)
    return Label(item=item, truth=truth, error=error or None)


def _questions(card: Card, shard: Shard, cache: Path) -> list[Question]:
    """A comparison for each probe that the parent answers, and each promise that it keeps."""
    chosen = [probe for probe in controls(card).probes(card) if shard.runs(probe.features)]
    tests = [test for test in controls(card).promises(card) if shard.runs(test.features)]

    def ask() -> tuple[list[object], list[object]]:
        parent = bench.open_parent(card, cache)
        answers = (bench.baseline(partial(_answer, probe), parent) for probe in chosen)
        kept = (bench.baseline(partial(_keeps, test.holds), parent) for test in tests)
        return [base.result for base in answers], [base.result for base in kept]

    answers, kept = bench.in_session(ask)
    questions = []
    for probe, solutions in zip(chosen, answers, strict=True):
        compare = probe.against(solutions) if isinstance(solutions, list) else None
        if compare:
            questions.append(Question(partial(_compared, probe, compare), probe.features))
    return questions + [
        Question(partial(_keeps, test.holds), test.features)
        for test, finding in zip(tests, kept, strict=True)
        if finding == Finding("identical")
    ]


def _answer(probe: Probe, solver: Solver) -> list[Solution] | None:
    with suppress(Unsupported, SolverError), np.errstate(all="ignore"):
        solutions = solve_together(solver, probe.runs)
        if all(solution.finite for solution in solutions):
            return solutions
    return None


def _keeps(holds: Callable[[Solver], bool], solver: Solver) -> Finding:
    with suppress(Unsupported, SolverError, InputError), np.errstate(all="ignore"):
        return Finding("identical" if holds(solver) else "faulty")
    return Finding("crashed")


def _compared(probe: Probe, compare: Comparison, solver: Solver) -> Finding:
    solutions = _answer(probe, solver)
    if solutions is None:
        return Finding("crashed")
    with np.errstate(all="ignore"):
        difference = compare(solutions)
    error = min(difference.error, _LARGEST_ERROR)
    if difference.faulty:
        return Finding("faulty", error)
    return Finding("grey" if error else "identical", error)
