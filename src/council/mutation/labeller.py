"""Say what each item truly is, from probes of its own and with no help from any seat."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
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
from council.mutation.clock import seconds_allowed, within
from council.mutation.growth import grow, not_run_early
from council.mutation.isolation import Lost, forked
from council.mutation.parent import (
    SolverTask,
    baseline,
    in_session,
    open_parent,
    open_textbook,
    preload,
    run_wrapped,
)
from council.mutation.records import Item, Label, Labels, Truth, gravest
from council.mutation.remembering import Remembering
from council.mutation.roster import is_fast, mutants, plant, roster, twin_of, wrapper_of
from council.mutation.runner import MutantRequest, MutantRunner
from council.mutation.shards import SOURCE, Shard
from council.mutation.sources import Sources
from council.mutation.unreached import statements_among

_LARGEST_ERROR = 1e300  # so that it can be stored as JSON
# A shard gives only so many mutants a compile of their own. A parent with more sites is slower to
# compile, so compiles times sites is bounded too. Both are conventions.
_MOST_COMPILES = 12
_MOST_COMPILED_SITES = 2000
# A convention: so many faults of the read-out repay one more pass of the parent over the probes.
_WORTH_REMEMBERING = 16
_TRUTH_OF_LOST: dict[Lost, Truth] = {
    Lost.crashed: "crashed",
    Lost.runaway: "crashed",
    Lost.overdue: "crashed",
    Lost.uncompilable: "uncompilable",
    Lost.retyped: "undrawn",
}
_UNSWITCHED = (
    "numba could not compile the solver with its sites switched, so each source mutant needed a "
    "compile of its own, and only a few got one."
)
_UNCONFINED = (
    "No source mutant was run. This system cannot refuse their writes, and the solver uses "
    "libraries through which one could reach your files."
)


class ProbeResult(NamedTuple):
    """What one probe or promise shows of one item."""

    truth: Truth
    error: float = 0.0


_AS_THE_PARENT = ProbeResult("identical")


class Question(NamedTuple):
    task: SolverTask[ProbeResult]
    features: frozenset[str]  # of its scenes
    problems: Sequence[object] = ()  # that it poses, where they are known beforehand
    costly: bool = False
    further: bool = False  # only for a mutant that has crashed


class _LabelRequest(NamedTuple):
    item: Item
    tasks: Sequence[int]  # the numbers of those to put to it


_ASKED: ContextVar[dict[tuple[str, Shard], list[Question]]] = ContextVar("asked")


@contextmanager
def asking_once() -> Iterator[None]:
    """Within this block the parent does not change, so it need answer each probe only once."""
    token = _ASKED.set(_ASKED.get({}))
    try:
        yield
    finally:
        _ASKED.reset(token)


def label(card: Card, shard: Shard, cache: Path, steps: int | None = None) -> Labels:
    if shard.source and not _may_mutate(card):
        return Labels(shard=shard.name, labels=[], notes=[_UNCONFINED])
    drawn = roster(card, steps, shard)
    labels = label_items(card, shard, drawn.items, cache)
    # A second shard draws from all that its first does, so it counts for both.
    return labels.model_copy(update={"population": drawn.population if shard.final else 0})


def compile_switched(card: Card, cache: Path) -> None:
    """Fill the cache ahead of the labels. The solver may be untested, so it runs on the clock."""

    def open_switched() -> None:
        MutantRunner(card, SOURCE, [], cache)

    with suppress(Exception):  # the job that meets the same error will tell of it
        if Sources(card).compiled and _may_mutate(card):
            forked(open_switched, seconds_allowed(card))


def _may_mutate(card: Card) -> bool:
    return inside.system_confines() or not Sources(card).escapes_python


def label_items(card: Card, shard: Shard, items: Sequence[Item], cache: Path) -> Labels:
    sources = Sources(card)
    preload(sources)
    asked = _ASKED.get({})
    key = card.model_dump_json(), shard
    if key not in asked:
        asked[key] = _questions(card, shard, cache, is_fast(card, sources))
    questions = asked[key]

    every_task = list(range(len(questions)))
    not_yet_asked = every_task
    if shard.after:  # the first shard has asked the rest, of all items but those in the late files
        not_yet_asked = [each for each in every_task if shard.is_late(questions[each].features)]
    requests = []
    for item in items:
        is_new = item.file in sources.late_files
        requests.append(_LabelRequest(item, every_task if is_new else not_yet_asked))

    label_all = _label_source if shard.source else _label_wrapped
    return in_session(partial(label_all, card, shard, questions, requests, cache))


def _is_settled(results: Collection[ProbeResult]) -> bool:
    """No other probe can outrank a fault."""
    return any(result.truth == "faulty" for result in results)


def _has_crashed(results: Collection[ProbeResult]) -> bool:
    return any(result.truth == "crashed" for result in results)


def _label_source(
    card: Card,
    shard: Shard,
    questions: list[Question],
    requests: Sequence[_LabelRequest],
    cache: Path,
) -> Labels:
    tasks = [question.task for question in questions]
    further = {number for number, question in enumerate(questions) if question.further}

    def spares(so_far: Collection[ProbeResult | Lost], number: int) -> bool:
        results = _as_results(so_far)
        return _is_settled(results) or (number in further and not _has_crashed(results))

    runner = MutantRunner(card, shard, tasks, cache, spares, patience=1)
    before_growth = _early_unreached(runner)
    grown = _add_grown(card, shard, runner) if tasks else {}
    by_id = {mutant.id: mutant for mutant in mutants(runner.sources)}
    to_run = []
    for item, numbers in requests:
        mutant = by_id[item.id]
        own = grown.get(runner.sources.numbers[mutant.place], [])
        to_run.append(MutantRequest(mutant, [*numbers, *own]))
    answers = runner.run(to_run, _compiles_allowed(runner))
    labels = []
    for request, found in zip(requests, answers, strict=True):
        results = [found] if isinstance(found, Lost) else found.values()
        labels.append(_label(request.item, results))

    switched_off = None
    if tasks:
        switched_off = all(base.result == _AS_THE_PARENT for base in runner.baselines)
    notes = [] if runner.switched else [_UNSWITCHED]
    return Labels(
        shard=shard.name,
        labels=labels,
        switched_off=switched_off,
        notes=notes,
        unreached=runner.unreached(),
        reached_by_growth=sorted(before_growth - _early_unreached(runner)),
    )


def _early_unreached(runner: MutantRunner[ProbeResult]) -> set[str]:
    """The ids of the statements that no task has run, outside the late files."""
    return set(statements_among(runner.sources, not_run_early(runner)))


def _add_grown(card: Card, shard: Shard, runner: MutantRunner[ProbeResult]) -> dict[int, list[int]]:
    """Add the grown probes that reach more code. Returns their numbers for each site."""
    by_site: dict[int, list[int]] = {}
    for grown in grow(card, shard, runner, _answer):
        question = _question(grown.probe, grown.solutions, costly=True)
        if question is None:
            continue
        number = runner.add(question.task, replace(grown.baseline, result=_AS_THE_PARENT))
        for site in grown.sites:
            by_site.setdefault(site, []).append(number)
    return by_site


def _compiles_allowed(runner: MutantRunner[ProbeResult]) -> int:
    """The late files do not count, so that an edit of them leaves the first shard as it was."""
    sources = runner.sources
    sites = sum(each.file not in sources.late_files for each in sources.sites)
    affordable = _MOST_COMPILED_SITES // (sites + 1)
    if not runner.switched:  # or no mutant at all would be run
        affordable = max(1, affordable)
    return min(_MOST_COMPILES, affordable)


def _label_wrapped(
    card: Card,
    shard: Shard,
    questions: list[Question],
    requests: Sequence[_LabelRequest],
    cache: Path,
) -> Labels:
    parent = open_parent(card, cache)
    if any(request.item.kind == "twin" for request in requests):
        open_textbook(card, cache)

    items = [request.item for request in requests]
    reading = {each for each in items if each.kind != "twin" and wrapper_of(each, card).reads_only}
    problems = [each for asked in questions for each in asked.problems]
    remembering = Remembering(parent, problems, room=0)
    if len(reading) >= _WORTH_REMEMBERING:
        remembering.learn(question.task for question in questions if question.problems)

    def answer(request: _LabelRequest) -> list[ProbeResult]:
        item = request.item
        solver = within(shard, plant(item, parent if item.kind == "twin" else remembering))
        vetted = item.kind == "twin" and twin_of(item, card).vetted
        if vetted and _keeps(vetted, solver) != _AS_THE_PARENT:
            return [ProbeResult("unvetted")]
        results: list[ProbeResult] = []
        for number in request.tasks:
            is_moot = item.kind == "twin" and questions[number].costly  # its label is known
            if not (is_moot or _is_settled(results)):
                results.append(questions[number].task(solver))
        return results

    answers = run_wrapped(parent, [partial(answer, request) for request in requests])
    labels = []
    for request, found in zip(requests, answers, strict=True):
        labels.append(_label(request.item, [found] if isinstance(found, Lost) else found))
    return Labels(shard=shard.name, labels=labels)


def _as_results(found: Collection[ProbeResult | Lost]) -> list[ProbeResult]:
    return [ProbeResult(_TRUTH_OF_LOST[each]) if isinstance(each, Lost) else each for each in found]


def _label(item: Item, found: Collection[ProbeResult | Lost]) -> Label:
    results = _as_results(found)
    largest_error = max((result.error for result in results), default=0)
    error = float(f"{largest_error:.3g}")
    truth = gravest(result.truth for result in results)
    if item.kind == "twin" and truth != "unvetted":
        return Label(item=item, truth="correct", error=error)
    return Label(item=item, truth=truth, error=error or None)


def _questions(card: Card, shard: Shard, cache: Path, fast: bool) -> list[Question]:
    """A comparison for each probe that the parent answers, and each promise that it keeps.

    The costly ones come late, and the further ones last.
    """
    own = controls(card)
    costly = list(own.costly_probes(card, fast))
    further = list(own.further_probes(card)) if fast and shard.source else []
    every = *own.probes(card), *costly, *further
    probes = [probe for probe in every if shard.runs(probe.features)]
    promises = [each for each in own.promises(card) if shard.runs(each.features)]
    promise_questions = [Question(partial(_keeps, each.holds), each.features) for each in promises]

    def ask_parent() -> tuple[list[object], list[object]]:
        parent = open_parent(card, cache)
        return (
            [baseline(partial(_answer, probe), parent).result for probe in probes],
            [baseline(question.task, parent).result for question in promise_questions],
        )

    on_probes, on_promises = in_session(ask_parent)
    questions = []
    for probe, solutions in zip(probes, on_probes, strict=True):
        question = _question(probe, solutions, probe in costly)
        if question:
            questions.append(question._replace(further=probe in further))
    for question, result in zip(promise_questions, on_promises, strict=True):
        if result == _AS_THE_PARENT:
            questions.append(question)
    return sorted(questions, key=lambda question: (question.further, question.costly))


def _question(probe: Probe, solutions: object, costly: bool) -> Question | None:
    """None where the parent's answer is of no use."""
    compare = probe.against(solutions) if isinstance(solutions, list) else None
    if compare is None:
        return None
    problems = [run.posed for run in probe.runs]
    return Question(partial(_compared, probe, compare), probe.features, problems, costly)


def _answer(probe: Probe, solver: Solver) -> list[Solution] | None:
    with suppress(Unsupported, SolverError), np.errstate(all="ignore"):
        solutions = solve_together(solver, probe.runs)
        if all(solution.finite for solution in solutions):
            return solutions
    return None


def _keeps(holds: Callable[[Solver], bool], solver: Solver) -> ProbeResult:
    with suppress(Unsupported, SolverError, InputError), np.errstate(all="ignore"):
        return ProbeResult("identical" if holds(solver) else "faulty")
    return ProbeResult("crashed")


def _compared(probe: Probe, compare: Comparison, solver: Solver) -> ProbeResult:
    solutions = _answer(probe, solver)
    if solutions is None:
        return ProbeResult("crashed")
    with np.errstate(all="ignore"):
        difference = compare(solutions)
    error = min(difference.error, _LARGEST_ERROR)
    if difference.faulty:
        return ProbeResult("faulty", error)
    return ProbeResult("grey" if error else "identical", error)
