"""Search a Python solver's source for one edit that makes its checks pass.

Every edit is screened on a few steps. The most promising face a few of the scenes that failed, the
*gates*. The likeliest of those that get through is then put to every check.
"""

from __future__ import annotations

import ast
import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from council.contract.run import BaseRun
from council.diagnosis import screen
from council.diagnosis.brief import Brief
from council.diagnosis.bypass import Bypasses
from council.diagnosis.confirmation import Confirmation, confirm
from council.diagnosis.gates import Gates
from council.diagnosis.meter import Meter
from council.diagnosis.ranking import HARDLY, Candidate, Ranking
from council.diagnosis.ranks import ADDED
from council.diagnosis.records import Evidence, Lead
from council.diagnosis.trees import Place, Repair, parsed, places, replaced
from council.errors import SolverError
from council.launcher import inside
from council.mutation.isolation import Lost, forked
from council.mutation.parent import preload
from council.mutation.sources import Sources
from council.words import count

# Every number here is a convention.
BUDGET = 16_000_000  # in the meter's units, so about 10 s. Most searches end well before
# Of the budget, what is left as each stage of screening ends. Its best edits then face the gates.
EARLY, MIDDLE, LATE = 0.8, 0.5, 0.08
FOR_GATES = 0.08  # of the budget, for each list of candidates
NEARLY_AS_WELL = 0.5  # of the score of the edit that got through first
FOR_RIVALS = 0.1  # of the budget, for other lines once one edit has got through the gates
FOR_NEIGHBOURS = 0.08  # and for screening the lines that share a name with that edit
MOST_SCREENS = 3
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
        self._confirmed: dict[Repair, Confirmation | None] = {}
        self._gated: set[Repair] = set()
        self._meter = Meter(brief.card, sources, BUDGET)
        self._gates = Gates(brief, self._meter)
        # These two wait until the unchanged solver has been watched.
        self._bypasses: Bypasses
        self._ranking: Ranking

    @cached_property
    def _places(self) -> dict[str, list[Place]]:
        return {file: places(tree) for file, tree in self._trees.items()}

    @cached_property
    def _trees(self) -> dict[str, ast.Module]:
        sources = self._sources
        return {file: ast.parse(sources.text[path]) for file, path in sources.files.items()}

    def run(self) -> Found:
        self._meter.import_libraries()
        self._gates.open()
        if not self._gates.tasks:
            return Found([], _NOT_REPRODUCED)
        runs = _distinct(self._brief.runs)[:MOST_SCREENS]
        screens = screen.screens(self._card, self._meter, runs, self._brief.failed)
        # The largest problem comes first, since its arrays differ most in shape.
        glimpses = [each[-1].task for each in reversed(screens)]
        seen = self._meter.watched(glimpses, self._gates.tasks[:1])
        self._bypasses = Bypasses(self._meter, glimpses, self._places)
        self._ranking = Ranking(self._meter, screens, seen, self._brief.shown, self._trees)

        found = self._led_by_screens() if self._brief.shown else self._led_by_gates()
        found = found or self._partial_cure(self._ranking.better())
        if found:
            return found
        tried = count(self._ranking.tried, "edit")
        return Found(self._raised(), f"The search tried {tried}, and found none that mends it.")

    def _led_by_screens(self) -> Found | None:
        ranking = self._ranking
        return (
            self._of_screened(EARLY)
            or self._of_screened(MIDDLE)
            or self._of_second_edits()
            or self._best(ranking.no_better(), BUDGET * FOR_GATES)
            or self._of_screened(LATE)
            or self._best(ranking.no_better(), self._meter.left)
        )

    def _led_by_gates(self) -> Found | None:
        """The screens do not show the fault, and only keep harmful edits from the gates."""
        ranking, meter = self._ranking, self._meter
        ranking.screen(BUDGET * EARLY)
        found = self._best(ranking.harmless(), meter.left)
        while not found and ranking.has_more and meter.left > 0:
            ranking.screen(max(meter.left - BUDGET * FOR_GATES, 0))
            found = self._best(ranking.harmless(), meter.left)
        return found or self._best(ranking.no_better(), meter.left)

    def _of_screened(self, left: float) -> Found | None:
        self._ranking.screen(BUDGET * left)
        return self._best(self._ranking.better(), BUDGET * FOR_GATES)

    def _of_second_edits(self) -> Found | None:
        twice = self._ranking.of_second_edits(self._meter.left - BUDGET * FOR_GATES)
        return self._best(twice, BUDGET * FOR_GATES)

    def _best(self, candidates: list[Candidate], most: float) -> Found | None:
        """`most` is what the gates may cost before an edit gets through."""
        waiting = (each for each in candidates if each.repair not in self._gated)
        down_to = max(self._meter.left - most, 0)
        passed: list[Repair] = []
        while len(self._confirmed) < MOST_CONFIRMATIONS:
            passed = passed or self._through_the_gates(waiting, down_to)
            if not passed:
                break
            first, *rivals = passed
            confirmation = self._confirm(first)
            if confirmation and not confirmation.objections:
                leads = [_lead(first, "all-checks"), *self._bypasses.of(first)[:1]]
                for rival in self._on_other_lines(passed):
                    if not self._bypasses.of(rival):
                        leads.append(_lead(rival, "failed-scenes"))
                return Found(leads[:MOST_LEADS], case_stands=confirmation.passes_case)
            if confirmation and not self._gates.add(*next(iter(confirmation.objections.items()))):
                break  # the gates would let its like through again
            again = self._meter.each(rivals, self._gates.let_through, GATED_TOGETHER)
            passed = [rival for rival, passes in again if passes]
        return None

    def _partial_cure(self, better: Sequence[Candidate]) -> Found | None:
        """With two faults, no one edit passes all. One that mends most checks is a good lead."""
        plain = [each.repair for each in better if each.repair.rank <= ADDED]
        is_untried = plain and self._brief.shown and not self._confirmed
        if is_untried and self._meter.in_child(partial(self._gates.any_lets_through, plain[0])):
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

        while not passed:
            batch = list(islice(waiting, GATED_TOGETHER))
            if not batch or self._meter.left <= down_to:
                return []
            passed += self._let_through(batch, down_to)

        beside = []
        if passed[0].score < 0:
            down_to = self._meter.left - BUDGET * FOR_NEIGHBOURS
            beside = self._ranking.beside(passed[0].repair, down_to)

        worst = max(passed[0].score, passed[0].score * NEARLY_AS_WELL)
        if self._bypasses.of(passed[0].repair):  # a fallback may be far more accurate than the cure
            worst = max(worst, HARDLY)

        def rivals() -> Iterator[Candidate]:
            for candidate in heapq.merge(beside, waiting):
                if candidate.score > worst:
                    return
                ranks = [each.repair.rank for each in passed if self._same_line(each, candidate)]
                if candidate.repair.rank < min(ranks, default=math.inf):
                    yield candidate

        down_to = self._meter.left - BUDGET * FOR_RIVALS
        for candidate in self._let_through(rivals(), down_to):
            passed.append(candidate)
        passed.sort(key=lambda each: (bool(self._bypasses.of(each.repair)), each.repair.rank))
        return [each.repair for each in passed]

    def _let_through(self, candidates: Iterable[Candidate], down_to: float) -> Iterator[Candidate]:
        def passes(candidate: Candidate) -> bool:
            return self._gates.let_through(candidate.repair, promising=candidate.score < 0)

        for candidate, passed in self._meter.each(candidates, passes, GATED_TOGETHER, down_to):
            self._gated.add(candidate.repair)
            if passed:
                yield candidate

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

    def _confirm(self, repair: Repair) -> Confirmation | None:
        place = self._places[repair.file][repair.node]
        with replaced(place, parsed(place, repair.text), repair.statements):
            self._confirmed[repair] = confirm(self._brief, self._sources, self._trees, self._cache)
        return self._confirmed[repair]

    def _raised(self) -> list[Lead]:
        """The line at which the solver raises, if it does."""
        if not self._brief.raises:
            return []
        for gate in self._gates.tasks:
            seen = self._meter.watched([gate])
            if seen.raised:
                file, line = seen.raised
                for number, place in enumerate(self._places[file]):
                    if place.node.lineno == line:
                        return [Lead(file=file, node=number, evidence="raised")]
        return []


def _distinct(runs: Sequence[BaseRun]) -> list[BaseRun]:
    return list({repr(run.to_json()): run for run in runs}.values())


def _lead(repair: Repair, evidence: Evidence) -> Lead:
    return Lead(
        file=repair.file,
        node=repair.node,
        text=repair.text,
        statements=repair.statements,
        evidence=evidence,
    )
