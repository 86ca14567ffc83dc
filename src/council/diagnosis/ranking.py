"""The edits that may be cures, the most promising first."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, zip_longest
from typing import NamedTuple

from council.diagnosis import fitting
from council.diagnosis.agenda import Agenda, Entry, lateness
from council.diagnosis.meter import Meter
from council.diagnosis.ranks import ADDED, FAR_FETCHED
from council.diagnosis.repairs import repairs
from council.diagnosis.scope import Scopes
from council.diagnosis.screen import BETTER, Screen, Screening, screened
from council.diagnosis.trees import Place, Repair, parsed, places, replaced
from council.diagnosis.values import Seen
from council.mutation.operators import callee

# Every number here is a convention.
ROUND = 350_000  # in the meter's units: after so much, the edits that wait are put in order again
TOGETHER = 250  # edits in one child
FIRST_EDITS = 6  # of those that help, which get a second edit in the same statement
# The scores of edits that do not do clearly better on the screens.
A_LITTLE_BETTER, SUSPICIOUS, UNCHANGED, WORSE = 0, 1, 2, 3
TRUST_A_RANK = 0.92  # of a gain: the rarer kinds of edit are many, and some gain by chance
HARDLY = -0.01  # a score above this is no gain at all
_LIMITERS = ("min", "max", "minimum", "maximum", "clip", "where", "round")


class Candidate(NamedTuple):
    score: float  # negative where it does better on the screens; lower is more promising
    ties: tuple[float, ...]
    repair: Repair
    gain: float  # the logarithm of how far the errors fall on the screens


class Ranking:
    """`shown` is False where the fault is known not to show in the screens."""

    def __init__(
        self,
        meter: Meter,
        screens: Sequence[Screen],
        seen: Seen,
        shown: bool,
        trees: Mapping[str, ast.Module],
    ) -> None:
        self.tried = 0
        self._trees = trees
        self._places = {file: places(tree) for file, tree in trees.items()}
        self._meter, self._seen, self._shown = meter, seen, shown
        self._scopes = Scopes(trees, seen)
        self._screens = screens if shown else screens[:1]
        self._screened: list[Candidate] = []
        self._agenda = Agenda(self._places)
        for file, own in self._places.items():
            self._agenda.add(fitting.dials(file, own, self._scopes))
            self._agenda.add(repairs(file, own, self._scopes))

    def screen(self, down_to: float) -> None:
        """Each call goes on where the last one stopped."""
        while self._agenda and self._meter.left > down_to:
            batch = self._agenda.first(TOGETHER)
            pause = max(down_to, self._meter.left - ROUND)
            last = batch[0]  # even if its child is lost
            for last, found in self._meter.each(batch, self._tried, TOGETHER, pause):
                if self._shown:
                    self._agenda.learn(last, found.unexplained)
                if isinstance(found, fitting.Fit):
                    self._agenda.add(found.repairs, fitted=True)
                elif isinstance(last, Repair):
                    self._screened += self._candidates([(last, found)])
            self._agenda.drop(batch.index(last) + 1)
        self._screened.sort()

    @property
    def has_more(self) -> bool:
        return bool(self._agenda)

    def better(self) -> list[Candidate]:
        return [each for each in self._screened if each.score < 0]

    def no_better(self) -> list[Candidate]:
        """The screens cannot choose among these, so the statements take turns."""
        candidates = [each for each in self._screened if each.score >= 0]
        turns: Counter[ast.stmt] = Counter()
        places = {}
        for candidate in candidates:
            repair = candidate.repair
            statement = self._places[repair.file][repair.node].statement
            places[candidate] = candidate.score, lateness(repair.rank, turns[statement])
            turns[statement] += 1
        return sorted(candidates, key=places.__getitem__)

    def harmless(self) -> list[Candidate]:
        """Those that do better take turns with those that do about as well."""
        alike = [each for each in self.no_better() if each.score < WORSE]
        in_turns = chain.from_iterable(zip_longest(self.better(), alike))
        return [each for each in in_turns if each]

    def _tried(self, entry: Entry) -> fitting.Fit | Screening:
        if isinstance(entry, Repair):
            return screened(self._meter, self._screens, entry)
        return fitting.fitted(self._meter, [screen[0] for screen in self._screens], entry)

    def beside(self, cure: Repair, down_to: float) -> list[Candidate]:
        """What can be mended where a name is set can often be mended where it is read."""
        cured = self._places[cure.file][cure.node]
        sets, reads = _names(cured.statement, ast.Store), _names(cured.node, ast.Load)

        def is_beside(place: Place) -> bool:
            if place.statement is cured.statement or hasattr(place.statement, "body"):
                return False
            return bool(
                sets & _names(place.node, ast.Load) or reads & _names(place.statement, ast.Store)
            )

        screen = partial(screened, self._meter, self._screens)
        edits = self._agenda.take(cache(is_beside))
        candidates = sorted(self._candidates(self._meter.each(edits, screen, TOGETHER, down_to)))
        self._screened = sorted(self._screened + candidates)
        return candidates

    def of_second_edits(self, down_to: float) -> list[Candidate]:
        """Those that do better than any single edit. Each rewrites one statement in two places."""
        helpful = self.better()
        plain = [each.repair for each in helpful if each.repair.rank <= ADDED]
        edits: list[Repair] = []
        for first in plain[:FIRST_EDITS]:
            edits += self._after(first)
        edits.sort(key=lambda repair: repair.rank)
        best = max((each.gain for each in helpful), default=0)
        screen = partial(screened, self._meter, self._screens)
        results = self._meter.each(dict.fromkeys(edits), screen, TOGETHER, down_to)
        return sorted(each for each in self._candidates(results) if each.gain > best)

    def _after(self, first: Repair) -> list[Repair]:
        tree, before = self._trees[first.file], self._places[first.file]
        place = before[first.node]
        statement = place.statement
        if place.node is statement or hasattr(statement, "body"):
            return []
        number = next(number for number, each in enumerate(before) if each.node is statement)
        edits = []
        with replaced(place, parsed(place, first.text)):
            within = [each for each in places(tree) if each.statement is statement]
            for second in list(repairs(first.file, within, self._scopes)):
                other = within[second.node]
                if other.node is not statement and second.rank <= ADDED:
                    with replaced(other, parsed(other, second.text)):
                        text = ast.unparse(statement)
                    rank = FAR_FETCHED + first.rank + second.rank
                    edits.append(Repair(first.file, number, text, rank))
        return edits

    def _candidates(self, results: Iterable[tuple[Repair, Screening]]) -> list[Candidate]:
        candidates = []
        for repair, (score, _) in results:
            self.tried += 1
            if score is not None:
                ties = repair.rank, round(abs(score), 2), self._growth(repair), len(repair.text)
                promise = self._promise(score, repair)
                candidates.append(Candidate(promise, ties, repair, round(-score, 1)))
        return candidates

    def _growth(self, repair: Repair) -> int:
        """The characters that it adds, so that `a - 2 * b` goes before `a + -2 * b`."""
        place = self._places[repair.file][repair.node]
        after = "\n".join(map(ast.unparse, parsed(place, repair.text)))
        return len(after) - len(ast.unparse(place.node))

    def _promise(self, score: float, repair: Repair) -> float:
        """Rounded, so that the rank decides between edits that do alike.

        A fault that the screens do not show lies most often in a decision, or behind one, or else
        its cure changes nothing on them.
        """
        if score < BETTER / 2:
            return round(score * TRUST_A_RANK**repair.rank, 1)
        place = self._places[repair.file][repair.node]
        is_behind = (repair.file, place.statement.lineno) in self._seen.later_lines
        if score > -BETTER:
            return WORSE
        if self._shown and score < HARDLY:
            return A_LITTLE_BETTER
        return SUSPICIOUS if is_behind or score == 0 or _decides(place) else UNCHANGED


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """Those that it sets, or those that it reads. A dotted name goes by its last word."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, use):
            names.add(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, use):
            names.add(node.attr)
    return names


def _decides(place: Place) -> bool:
    """Whether it is part of a condition, or of a statement that holds a limiter."""
    if isinstance(place.statement, ast.If | ast.While):
        return True
    for node in ast.walk(place.statement):
        if isinstance(node, ast.Call) and callee(node) in _LIMITERS:
            return place.node is node or place.holder is node or place.node is place.statement
    return isinstance(place.holder, ast.Compare) or isinstance(place.node, ast.Compare)
