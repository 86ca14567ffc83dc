"""The order in which edits are screened, since the budget seldom reaches them all.

A wrong edit still shows where it acts. If some multiple of its effect matches the solver's error,
the slip may well lie in that statement, and its other edits move ahead.
"""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from council.diagnosis.fitting import Dial
from council.diagnosis.trees import Place, Repair

Entry = Repair | Dial

# Every number here is a convention.
SAMPLED = 2  # of each statement's entries, which go before all others
AHEAD = 3  # in lateness: the statement that matches best gets 2³ times the turns of the worst
PERFECT = 0.02  # of the error: matches that leave less are all alike


def lateness(rank: int, turn: int) -> float:
    """A statement with hundreds of edits, such as a tableau, must not keep the others waiting."""
    return rank / 2 + math.log2(SAMPLED + turn)


class Agenda:
    def __init__(self, places: Mapping[str, list[Place]]) -> None:
        self._places = places
        self._waiting: list[Entry] = []
        self._turns: dict[Entry, int] = {}  # among the entries of its statement
        self._counts: Counter[ast.stmt] = Counter()
        self._matches: dict[ast.stmt, float] = {}  # the logarithm of how far the error falls

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, entries: Iterable[Entry], fitted: bool = False) -> None:
        """Those that were `fitted` to the error go first."""
        for entry in sorted(entries, key=lambda entry: entry.rank):
            if entry not in self._turns:
                statement = self._statement(entry)
                self._turns[entry] = 0 if fitted else self._counts[statement]
                self._counts[statement] += 1
                self._waiting.append(entry)

    def first(self, count: int) -> list[Entry]:
        best = max(self._matches.values(), default=0) or 1

        def place(entry: Entry) -> tuple[bool, float, int]:
            match = self._matches.get(self._statement(entry), 0) / best
            turn = self._turns[entry]
            return turn >= SAMPLED, round(lateness(entry.rank, turn) - AHEAD * match), turn

        self._waiting.sort(key=place)
        return self._waiting[:count]

    def drop(self, count: int) -> None:
        """So many of those that `first` gave."""
        del self._waiting[:count]

    def take(self, is_wanted: Callable[[Place], bool]) -> list[Repair]:
        """The edits of those places, out of their turn."""
        taken: list[Repair] = []
        others: list[Entry] = []
        for entry in self._waiting:
            if isinstance(entry, Repair) and is_wanted(self._places[entry.file][entry.node]):
                taken.append(entry)
            else:
                others.append(entry)
        self._waiting = others
        return sorted(taken, key=lambda repair: repair.rank)

    def learn(self, entry: Entry, unexplained: float) -> None:
        """A loop matches as well as the best statement in it."""
        place = self._places[entry.file][entry.node]
        match = round(-math.log(max(unexplained, PERFECT)), 2)
        for statement in (place.statement, place.loop or place.statement):
            self._matches[statement] = max(match, self._matches.get(statement, 0))

    def _statement(self, entry: Entry) -> ast.stmt:
        return self._places[entry.file][entry.node].statement
