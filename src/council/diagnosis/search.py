"""Search a Python solver's source for one edit that makes its checks pass.

Every edit is screened on a few steps. The most promising face a few of the scenes that failed, the
*gates*. The likeliest of those that get through is then put to every check.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from council.contract import parts
from council.contract.card import Card
from council.contract.check import Check, Outcome
from council.contract.examine import examine
from council.contract.run import BaseRun
from council.contract.seat import Effort, Seat, Trial
from council.contract.solver import Solver
from council.diagnosis import screen
from council.diagnosis.bench import Bench, Task
from council.diagnosis.ranking import Candidate, Ranking
from council.diagnosis.records import Evidence, Lead
from council.diagnosis.repairs import ADDED
from council.diagnosis.shrink import judge_case
from council.diagnosis.trees import Place, Repair, parsed, places, replaced
from council.errors import SolverError, Unsupported
from council.launcher import inside
from council.mutation import clock
from council.mutation.ballot import References
from council.mutation.builds import open_build
from council.mutation.isolation import Lost, forked, planted
from council.mutation.parent import preload, warm_up
from council.mutation.sources import Sources
from council.words import count

# Every number here is a convention.
BUDGET = 7_000_000  # in the bench's units. With one more run of the checks, it is about 10 s
KEPT_FROM_SCREENS = 0.35  # of the budget, for all that follows the screening of single edits
FOR_GATES = 0.12  # of the budget, for each list of candidates
NEARLY_AS_WELL = 0.5  # of the score of the edit that got through first
FOR_RIVALS = 0.1  # of the budget, for other lines once one edit has got through the gates
MOST_SCREENS = 3
MOST_GATES = 4
MOST_ATTEMPTS = 3  # to reproduce each failed check
MOST_CONFIRMATIONS = 3
MOST_LEADS = 3
LEFT_FAILING = 1 / 3  # of the failed checks, at most, for an edit that mends the rest to be offered
GATED_TOGETHER = 6  # edits in one child

_UNCONFINED = "No edit was tried: this system could not keep an edited solver from your files."
_NOT_REPRODUCED = (
    "No edit was tried: the failure did not show again when the solver ran as plain Python, on one "
    "thread and on one scene at a time."
)


class Found(NamedTuple):
    leads: list[Lead]
    note: str = ""  # why no edit is offered
    case_stands: bool = True  # False where the mended solver fails the small case too
    unmended: Sequence[str] = ()


class _Confirmation(NamedTuple):
    """What all the checks say of an edit."""

    objections: dict[str, Check]  # by id, those that it does not pass and should
    passes_case: bool


@dataclass(frozen=True)
class Brief:
    """What is known before the search."""

    card: Card
    seats: Mapping[str, Seat]
    checks: Mapping[str, Sequence[Check]]  # by seat
    failed: Mapping[str, Check]  # by id, those that an edit must mend
    runs: Sequence[BaseRun]  # short problems, the smallest first
    shown: bool  # False where the fault is known not to show in those
    case: BaseRun | None


def search(brief: Brief, cache: Path) -> Found:
    sources = Sources(brief.card)
    if not inside.system_confines() and sources.escapes_python:
        return Found([], _UNCONFINED)
    preload(sources)
    found = forked(lambda: _Search(brief, sources, cache).run())
    if isinstance(found, Lost):
        raise SolverError("the solver crashed as it was loaded")
    return found


class _Search:
    def __init__(self, brief: Brief, sources: Sources, cache: Path) -> None:
        self._brief, self._card = brief, brief.card
        self._sources, self._cache = sources, cache
        self._references = References()
        self._plans: dict[tuple[str, Effort], list[Trial]] = {}
        self._gates: list[Task[Outcome]] = []
        self._confirmed: dict[Repair, _Confirmation | None] = {}
        self._bench = Bench(brief.card, sources, BUDGET)

    @cached_property
    def _places(self) -> dict[str, list[Place]]:
        return {file: places(tree) for file, tree in self._trees.items()}

    @cached_property
    def _trees(self) -> dict[str, ast.Module]:
        sources = self._sources
        return {file: ast.parse(sources.text[path]) for file, path in sources.files.items()}

    def run(self) -> Found:
        self._bench.import_libraries()
        self._open_gates()
        if not self._gates:
            return Found([], _NOT_REPRODUCED)
        runs = self._brief.runs[:MOST_SCREENS]
        screens = screen.screens(self._card, self._bench, runs, self._brief.failed)
        # The largest problem comes first, since its arrays differ most in shape.
        glimpses = [each[-1].task for each in reversed(screens)]
        seen = self._bench.watched(glimpses, self._gates[:1])
        ranking = Ranking(self._bench, screens, seen, self._brief.shown, self._trees)

        candidates = ranking.of_single_edits(BUDGET * KEPT_FROM_SCREENS)
        better = [each for each in candidates if each.score < 0]
        found = self._best(better, BUDGET * FOR_GATES)
        if not found and self._brief.shown:
            twice = ranking.of_second_edits(better, BUDGET * FOR_GATES)
            found = self._best(twice, BUDGET * FOR_GATES)
        if not found:
            # Where the fault shows in the screens, an edit that leaves it there is hardly a cure.
            most = BUDGET * FOR_GATES if self._brief.case else self._bench.left
            found = self._best([each for each in candidates if each.score >= 0], most)
        found = found or self._partial_cure(better)
        if found:
            return found
        note = f"The search tried {count(ranking.tried, 'edit')}, and found none that mends it."
        return Found(self._raised(), note)

    def _plan(self, seat: str, effort: Effort) -> list[Trial]:
        if (seat, effort) not in self._plans:
            self._plans[seat, effort] = list(self._brief.seats[seat].plan(self._card, effort))
        return self._plans[seat, effort]

    def _open_gates(self) -> None:
        """For each of a few failed checks, the cheapest trial that the solver fails here too."""
        choices = []
        for id, check in self._brief.failed.items():
            seat = id.partition("/")[0]
            if seat in self._brief.seats:
                scenes = {each.scene for each in (check, *check.others)}
                own = [each for each in self._plan(seat, self._card.effort) if each.id == check.id]
                short = [each for each in self._plan(seat, "short") if each.id == check.id]
                known = sorted((each for each in own if each.scene in scenes), key=_steps)
                alike = [each for each in short if not known or _steps(each) < _steps(known[0])]
                alike.sort(key=lambda each: (each.scene not in scenes, _steps(each)))
                trials = [*alike[:MOST_ATTEMPTS], *known[:MOST_ATTEMPTS]]
                if trials:
                    choices.append(trials)
        for trials in sorted(choices, key=lambda trials: _steps(trials[0])):
            if len(self._gates) < MOST_GATES:
                self._add_first_failing(trials)

    def _add_first_failing(self, trials: Sequence[Trial]) -> None:
        for trial in trials:
            measured = self._measured([trial])
            if measured and measured[0] == "fail":
                self._gates.append(measured[1])
                return

    def _measured(self, trials: Sequence[Trial]) -> tuple[Outcome, Task[Outcome]] | None:
        self._prepare(trials)
        return self._bench.measured(partial(self._outcome, trials), sum(map(_steps, trials)))

    def _prepare(self, trials: Sequence[Trial]) -> None:
        """Compute the references here, so that every child inherits them."""
        for trial in trials:
            for run in trial.runs:
                if run.engine:
                    with suppress(SolverError, Unsupported):
                        self._references(run)

    def _outcome(self, trials: Sequence[Trial], solver: Solver) -> Outcome:
        (check,) = examine(trials, solver, self._references, replays=False)
        return check.outcome

    def _best(self, candidates: list[Candidate], most: float) -> Found | None:
        """`most` is what the gates may cost before an edit gets through."""
        waiting = iter(candidates)
        down_to = max(self._bench.left - most, 0)
        passed: list[Repair] = []
        while len(self._confirmed) < MOST_CONFIRMATIONS:
            passed = passed or self._through_the_gates(waiting, down_to)
            if not passed:
                break
            first, *rivals = passed
            confirmation = self._confirm(first)
            if confirmation and not confirmation.objections:
                leads = [_lead(first, "all-checks")]
                leads += [_lead(rival, "failed-scenes") for rival in self._on_other_lines(passed)]
                return Found(leads[:MOST_LEADS], case_stands=confirmation.passes_case)
            if confirmation:
                self._add_gate(*next(iter(confirmation.objections.items())))
            passed = [each for each in rivals if self._bench.in_child(partial(self._passes, each))]
        return None

    def _partial_cure(self, better: Sequence[Candidate]) -> Found | None:
        """With two faults, no one edit passes all. One that mends most checks is a good lead."""
        plain = [each.repair for each in better if each.repair.rank <= ADDED]
        is_untried = plain and self._brief.shown and not self._confirmed
        if is_untried and self._bench.in_child(partial(self._passes_any, plain[0])):
            self._confirm(plain[0])
        failed = {id for id in self._brief.failed if id.partition("/")[0] in self._brief.seats}
        for repair, confirmation in self._confirmed.items():
            if confirmation and confirmation.passes_case:
                left = confirmation.objections
                if left.keys() <= failed and len(left) <= LEFT_FAILING * len(failed):
                    evidence: Evidence = "most-checks" if left else "all-checks"
                    return Found([_lead(repair, evidence)], unmended=list(left))
        return None

    def _through_the_gates(self, waiting: Iterator[Candidate], down_to: float) -> list[Repair]:
        """The first edits that pass and those that do nearly as well, the likeliest first."""
        passed: list[Candidate] = []

        def passes(candidate: Candidate) -> bool | None:
            return self._passes(candidate.repair) or None

        while not passed:
            batch = list(islice(waiting, GATED_TOGETHER))
            if not batch or self._bench.left <= down_to:
                return []
            passed += [each for each, _ in self._bench.each(batch, passes, GATED_TOGETHER, down_to)]

        def rivals() -> Iterator[Candidate]:
            for candidate in waiting:
                if candidate.score > max(passed[0].score, passed[0].score * NEARLY_AS_WELL):
                    return
                ranks = [each.repair.rank for each in passed if self._same_line(each, candidate)]
                if candidate.repair.rank < min(ranks, default=math.inf):
                    yield candidate

        down_to = self._bench.left - BUDGET * FOR_RIVALS
        for candidate, _ in self._bench.each(rivals(), passes, GATED_TOGETHER, down_to):
            passed.append(candidate)
        passed.sort(key=lambda each: each.repair.rank)
        return [each.repair for each in passed]

    def _passes(self, repair: Repair) -> bool:
        return all(self._bench.run(repair, gate) == "pass" for gate in self._gates)

    def _passes_any(self, repair: Repair) -> bool:
        return any(self._bench.run(repair, gate) == "pass" for gate in self._gates)

    def _line(self, repair: Repair) -> tuple[str, int]:
        return repair.file, self._places[repair.file][repair.node].node.lineno

    def _same_line(self, one: Candidate, other: Candidate) -> bool:
        return self._line(one.repair) == self._line(other.repair)

    def _on_other_lines(self, edits: Sequence[Repair]) -> list[Repair]:
        """The first edit of each line, but for the line of the very first."""
        by_line: dict[tuple[str, int], Repair] = {}
        for repair in edits:
            by_line.setdefault(self._line(repair), repair)
        return list(by_line.values())[1:]

    def _add_gate(self, id: str, check: Check) -> None:
        plan = self._plan(id.partition("/")[0], self._card.effort)
        trials = [each for each in plan if (each.id, each.scene) == (check.id, check.scene)]
        measured = self._measured(trials)
        if measured:
            self._gates.append(measured[1])

    def _confirm(self, repair: Repair) -> _Confirmation | None:
        """Put the edit to every check, built as a mutant is. None if its process is lost."""
        plans = {seat: self._plan(seat, self._card.effort) for seat in self._brief.seats}
        place = self._places[repair.file][repair.node]
        trees = {self._sources.files[file]: tree for file, tree in self._trees.items()}

        def confirm() -> _Confirmation:
            inside.bar_programs()
            built = open_build(self._card, self._sources, trees, self._cache, warm_up)
            solver = clock.Clocked(built)
            objections = {}
            for seat, trials in plans.items():
                for check in examine(trials, solver, self._references, replays=False):
                    if not self._will_do(seat, check):
                        objections[f"{seat}/{check.id}"] = check
            cases, case = parts.cases(self._card), self._brief.case
            fails_case = cases and case and judge_case(cases, solver, case).outcome != "pass"
            return _Confirmation(objections, not fails_case)

        with replaced(place, parsed(place, repair.text), repair.statements):
            (answer,) = planted([confirm], clock.seconds_allowed(self._card))
        self._confirmed[repair] = None if isinstance(answer, Lost) else answer
        return self._confirmed[repair]

    def _will_do(self, seat: str, now: Check) -> bool:
        """A check must pass, unless it gave no pass before and was not to be mended."""
        if now.outcome == "pass":
            return True
        before = next(check for check in self._brief.checks[seat] if check.id == now.id)
        if f"{seat}/{now.id}" in self._brief.failed or before.outcome == "pass":
            return False
        return now.outcome != "fail" or before.outcome == "fail"

    def _raised(self) -> list[Lead]:
        """The line at which the solver raises, if it does."""
        if not any(check.traceback for check in self._brief.failed.values()):
            return []
        for gate in self._gates:
            seen = self._bench.watched([gate])
            if seen.raised:
                file, line = seen.raised
                for number, place in enumerate(self._places[file]):
                    if place.node.lineno == line:
                        return [Lead(file=file, node=number, evidence="raised")]
        return []


def _steps(trial: Trial) -> int:
    return sum(run.steps for run in trial.runs if not run.engine)


def _lead(repair: Repair, evidence: Evidence) -> Lead:
    return Lead(
        file=repair.file,
        node=repair.node,
        text=repair.text,
        statements=repair.statements,
        evidence=evidence,
    )
