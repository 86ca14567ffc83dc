"""The edits that may be cures, the most promising first."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from council.diagnosis import fitting
from council.diagnosis.bench import Bench
from council.diagnosis.ranks import ADDED, FAR_FETCHED
from council.diagnosis.repairs import repairs
from council.diagnosis.screen import BETTER, Screen, score
from council.diagnosis.trees import Place, Repair, parsed, places, replaced
from council.diagnosis.values import Seen
from council.mutation.operators import callee

# Every number here is a convention.
FOR_FITS = 0.2  # of what is left of the budget
FOCUS = 3  # statements whose edits are tried early
AHEAD = 2.5  # by so many ranks
TOGETHER = 250  # edits in one child
FIRST_EDITS = 6  # of those that help, which get a second edit in the same statement
# The scores of edits that do no better on the screens.
SUSPICIOUS, UNCHANGED, WORSE = 0, 1, 2
_LIMITERS = ("min", "max", "minimum", "maximum", "clip", "where", "round")


class Candidate(NamedTuple):
    score: float  # negative where it does better on the screens; lower is more promising
    repair: Repair


class Ranking:
    """`shown` is False where the fault is known not to show in the screens."""

    def __init__(
        self,
        bench: Bench,
        screens: Sequence[Screen],
        seen: Seen,
        shown: bool,
        trees: Mapping[str, ast.Module],
    ) -> None:
        self.tried = 0
        self._trees = trees
        self._places = {file: places(tree) for file, tree in trees.items()}
        self._bench, self._seen, self._shown = bench, seen, shown
        self._screens = screens if shown else screens[:1]

    def of_single_edits(self, down_to: float) -> list[Candidate]:
        edits: list[Repair] = []
        dials: list[fitting.Dial] = []
        for file, own in self._places.items():
            edits += repairs(file, own, self._seen)
            dials += fitting.dials(file, own, self._seen)
        dials.sort(key=lambda dial: bool(dial.term))
        fit = partial(fitting.fitted, self._bench, [screen[0] for screen in self._screens])
        fits = list(self._bench.each(dials, fit, TOGETHER, self._bench.left * (1 - FOR_FITS)))
        fits.sort(key=lambda each: each[1].left)
        for _, found in reversed(fits):
            edits[:0] = found.repairs

        # Where a number fits the error, some other edit of that statement may fit it better.
        fitting_best = dict.fromkeys(self._statement(dial) for dial, _ in fits)
        focus = list(fitting_best)[:FOCUS]
        edits.sort(key=lambda repair: repair.rank - AHEAD * (self._statement(repair) in focus))
        return self._screened(edits, down_to)

    def _statement(self, edit: Repair | fitting.Dial) -> ast.stmt:
        return self._places[edit.file][edit.node].statement

    def of_second_edits(self, helpful: Sequence[Candidate], down_to: float) -> list[Candidate]:
        """Those that do better than any single edit. Each rewrites one statement in two places."""
        plain = [each.repair for each in helpful if each.repair.rank <= ADDED]
        edits: list[Repair] = []
        for first in plain[:FIRST_EDITS]:
            edits += self._after(first)
        edits.sort(key=lambda repair: repair.rank)
        best = helpful[0].score if helpful else 0
        return [each for each in self._screened(edits, down_to) if each.score < best]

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
            for second in list(repairs(first.file, within, self._seen)):
                other = within[second.node]
                if other.node is not statement and second.rank <= ADDED:
                    with replaced(other, parsed(other, second.text)):
                        text = ast.unparse(statement)
                    rank = FAR_FETCHED + first.rank + second.rank
                    edits.append(Repair(first.file, number, text, rank))
        return edits

    def _screened(self, edits: Iterable[Repair], down_to: float) -> list[Candidate]:
        def scored(repair: Repair) -> tuple[float | None]:
            return (score(self._bench, self._screens, repair),)

        candidates = []
        for repair, (found,) in self._bench.each(dict.fromkeys(edits), scored, TOGETHER, down_to):
            self.tried += 1
            if found is not None:
                ties = repair.rank, round(abs(found), 2), self._growth(repair), len(repair.text)
                candidates.append((self._promise(found, repair), ties, repair))
        return [Candidate(promise, repair) for promise, _, repair in sorted(candidates)]

    def _growth(self, repair: Repair) -> int:
        """The characters that it adds, so that `a - 2 * b` goes before `a + -2 * b`."""
        place = self._places[repair.file][repair.node]
        after = "\n".join(map(ast.unparse, parsed(place, repair.text)))
        return len(after) - len(ast.unparse(place.node))

    def _promise(self, score: float, repair: Repair) -> float:
        """Rounded, so that the rank decides between edits that do alike.

        A fault that the screens do not show lies most often in a decision, or behind one.
        """
        if score < BETTER / 2:
            return round(score, 1)
        place = self._places[repair.file][repair.node]
        is_behind = (repair.file, place.statement.lineno) in self._seen.later_lines
        if score > -BETTER:
            return WORSE
        return SUSPICIOUS if is_behind or _decides(place) else UNCHANGED


def _decides(place: Place) -> bool:
    """Whether it is part of a condition, or of a statement that holds a limiter."""
    if isinstance(place.statement, ast.If | ast.While):
        return True
    for node in ast.walk(place.statement):
        if isinstance(node, ast.Call) and callee(node) in _LIMITERS:
            return place.node is node or place.holder is node or place.node is place.statement
    return isinstance(place.holder, ast.Compare) or isinstance(place.node, ast.Compare)
