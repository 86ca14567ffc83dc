"""A seat's battery: its column of the vote matrix, its hearing and its fresh draw."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from council.audit.grade import Grade
from council.audit.referee.hearing import Hearing
from council.audit.referee.records import Audited, Code, Result
from council.contract.card import Card
from council.contract.seat import Seat
from council.mutation.records import Column, Item, Matrix, Row

# Conventions.
POWER = 0.9  # the share of a claimed family's large faults that must be caught
FEWEST_FAULTS = 3  # fewer measure nothing
FEWEST_TWINS = 10

Finding = tuple[Result, str]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def seed_of(code: Code) -> int:
    """Any edit of a seat moves its seed, so no seat can be fitted to its own draw."""
    return int(digest(code.digest)[:8], 16)


def listed(names: Iterable[str], most: int = 3) -> str:
    names = list(dict.fromkeys(names))
    return "; ".join(names[:most]) + (f"; and {len(names) - most} more" * (len(names) > most))


@dataclass(frozen=True)
class SeatVotes:
    """One seat's votes in a matrix."""

    seat: Seat
    matrix: Matrix

    @property
    def column(self) -> Column:
        return next(column for column in self.matrix.columns if column.seat == self.seat.name)

    @property
    def twins(self) -> list[Row]:
        return [row for row in self.matrix.rows if row.truth == "correct"]

    @property
    def decoys(self) -> dict[str, Row]:
        return {row.item.family: row for row in self.matrix.rows if row.item.kind == "decoy"}

    @property
    def lesions(self) -> dict[str, list[Row]]:
        """Of each claimed family that can be planted in the terms that the seat's scenes use."""
        within = [
            row
            for row in self.matrix.rows
            if row.item.kind == "boundary"
            and row.item.feature in (None, *self.seat.possible_features)
        ]
        every = {f: [row for row in within if row.item.family == f] for f in self.seat.families}
        return {family: rows for family, rows in every.items() if rows}

    def large(self, family: str | None = None) -> list[Row]:
        """The large faults of one claimed family, or of all."""
        claimed = [rows for name, rows in self.lesions.items() if family in (None, name)]
        return [row for rows in claimed for row in rows if row.headline]

    def letters(self, row: Row) -> str:
        return row.votes.get(self.seat.name, "")

    def fired(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row.fired(self.seat.name)]

    def passed(self, row: Row) -> bool:
        return set(self.letters(row)) - {"N"} == {"P"}

    def strong(self, family: str) -> bool:
        large = self.large(family)
        return len(self.fired(large)) >= POWER * len(large)

    def own_catch(self, row: Row) -> bool:
        """Whether it was caught in the target itself, and not only in a stand-in."""
        votes = zip(self.column.checks, self.letters(row), strict=False)
        return any(letter == "F" and id not in self.column.borrowed for id, letter in votes)

    def rivals(self) -> list[Item]:
        """For each claimed family, the smallest large fault that is caught with a rung to spare."""
        chosen = []
        for family, rows in self.lesions.items():
            caught = sorted((r.item for r in rows if self.own_catch(r)), key=lambda i: i.size or 0)
            lowest = {item.site: item for item in reversed(caught)}.values()
            large = [item for item in caught if item in {row.item for row in self.large(family)}]
            chosen += ([item for item in large if item not in lowest] or large[::-1])[:1]
        return chosen


@dataclass(frozen=True)
class Battery(SeatVotes):
    card: Card
    code: Code
    roster: Sequence[Item]  # generated again, apart from the matrix
    hearing: Hearing
    fresh: SeatVotes | None
    seed: int  # that the fresh draw was made with


@dataclass(frozen=True)
class Rule:
    """A named check of the referee."""

    id: str
    if_failed: Grade
    find: Callable[[Battery], Finding]
    on_rivals: bool = False  # it looks at nothing else

    def apply(self, battery: Battery) -> Audited:
        find = _no_rival if self.on_rivals and not battery.hearing.rivals else self.find
        return audited(battery.seat.name, self.id, self.if_failed, find(battery))


def _no_rival(b: Battery) -> Finding:
    if b.column.borrowed:
        return "pass", "Not asked: it fails the target itself, so there is no pass to doubt."
    return "unknown", "It catches no large fault in the target, so there is no rival to try."


def audited(subject: str, id: str, if_failed: Grade, finding: Finding) -> Audited:
    outcome, reason = finding
    return Audited(subject=subject, id=id, outcome=outcome, reason=reason, if_failed=if_failed)
