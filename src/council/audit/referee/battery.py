"""A seat's battery: its column of the vote matrix, the referee's reruns and the fresh draw.

A vote is one letter for each check: P(ass), F(ail), I(nconclusive) or N(ot applicable).
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from council.audit.grade import Grade
from council.audit.referee.claimed import ALL_LARGE, Claimed
from council.audit.referee.records import Code, RefereeCheck, RefereeOutcome
from council.audit.referee.reruns import Reruns
from council.contract.card import Card
from council.contract.seat import Seat
from council.mutation.records import Column, Item, Matrix, Row

# Conventions.
POWER = 0.9  # the share of a claimed family's large faults that must be caught
FEWEST_FAULTS = 3  # fewer measure nothing
FEWEST_TWINS = 10


@dataclass(frozen=True)
class Assessment:
    """What one of the referee's checks found."""

    outcome: RefereeOutcome
    reason: str
    remedy: str = ""


def applies(letters: str) -> bool:
    """Whether any check of this vote applied."""
    return any(letter != "N" for letter in letters)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def seed_of(code: Code) -> int:
    """Any edit of a seat moves its seed, so no seat can be fitted to its own draw."""
    return int(digest(code.digest)[:8], 16)


def listed(names: Iterable[str], most: int = 3) -> str:
    distinct = list(dict.fromkeys(names))
    text = "; ".join(distinct[:most])
    if len(distinct) > most:
        text += f"; and {len(distinct) - most} more"
    return text


@dataclass(frozen=True)
class SeatVotes:
    """One seat's votes in a matrix."""

    seat: Seat
    matrix: Matrix
    claimed: Claimed = field(default=ALL_LARGE, kw_only=True)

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
        features = (None, *self.seat.possible_features)
        boundary = [row for row in self.matrix.rows if row.item.kind == "boundary"]
        reachable = [row for row in boundary if row.item.feature in features]
        by_family = {}
        for family in self.seat.families:
            rows = [row for row in reachable if row.item.family == family]
            if rows:
                by_family[family] = rows
        return by_family

    def large(self, family: str | None = None) -> list[Row]:
        """The faults of one claimed family, or of all, that are large enough to be claimed."""
        faults = []
        for name, rows in self.lesions.items():
            if family is None or name == family:
                faults += [row for row in rows if self.claimed.holds(row)]
        return faults

    def letters(self, row: Row) -> str:
        return row.votes.get(self.seat.name, "")

    def fired(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row.fired(self.seat.name)]

    def passed(self, row: Row) -> bool:
        """Whether some check applied, and all that did passed."""
        return set(self.letters(row)) - {"N"} == {"P"}

    def strong(self, family: str) -> bool:
        large = self.large(family)
        return len(self.fired(large)) >= POWER * len(large)

    def own_catch(self, row: Row) -> bool:
        """Whether it was caught in the parent itself, and not only in a stand-in."""
        votes = zip(self.column.checks, self.letters(row), strict=False)
        failed = [id for id, letter in votes if letter == "F"]
        return any(id not in self.column.borrowed for id in failed)

    def rivals(self) -> list[Item]:
        """For each claimed family, the smallest large fault that is caught with a rung to spare.

        Where none has a rung to spare, it is the largest that is caught.
        """
        chosen = []
        for family, rows in self.lesions.items():
            caught = [row.item for row in rows if self.own_catch(row)]
            caught.sort(key=lambda item: item.size or 0)
            lowest_at_site: dict[str, Item] = {}
            for item in caught:
                lowest_at_site.setdefault(item.site, item)
            large = {row.item for row in self.large(family)}
            candidates = [item for item in caught if item in large]
            with_spare_rung = [item for item in candidates if item != lowest_at_site[item.site]]
            if with_spare_rung:
                chosen.append(with_spare_rung[0])
            elif candidates:
                chosen.append(candidates[-1])
        return chosen


@dataclass(frozen=True)
class Battery(SeatVotes):
    card: Card
    code: Code
    roster: Sequence[Item]  # generated again, apart from the matrix
    reruns: Reruns
    fresh: SeatVotes | None
    seed: int  # that the fresh draw was made with


@dataclass(frozen=True)
class Rule:
    """A named check of the referee."""

    id: str
    if_failed: Grade
    assess: Callable[[Battery], Assessment]
    on_rivals: bool = False  # it looks at nothing else

    def apply(self, battery: Battery) -> RefereeCheck:
        if self.on_rivals and not battery.reruns.rivals:
            assessment = _no_rival(battery)
        else:
            assessment = self.assess(battery)
        return referee_check(battery.seat.name, self.id, self.if_failed, assessment)


def _no_rival(battery: Battery) -> Assessment:
    if battery.column.borrowed:
        return Assessment(
            "pass", "Not asked: it fails the target itself, so there is no pass to doubt."
        )
    return Assessment(
        "unknown", "It catches no large fault in the target, so there is no rival to try."
    )


def referee_check(subject: str, id: str, if_failed: Grade, assessment: Assessment) -> RefereeCheck:
    return RefereeCheck(
        subject=subject,
        id=id,
        outcome=assessment.outcome,
        reason=assessment.reason,
        remedy=assessment.remedy,
        if_failed=if_failed,
    )
