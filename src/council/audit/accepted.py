"""Findings that someone has decided to live with, each up to a bound and perhaps a date."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Literal

from pydantic import FiniteFloat, StringConstraints

from council.contract.check import Check
from council.contract.record import Record

Status = Literal["accepted", "worsened", "expired", "fixed", "unconfirmed"]


class Acceptance(Record):
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    bound: FiniteFloat  # the worst measured value that is accepted, in the check's unit
    expires: date | None = None  # the last day on which it holds


# The file: for each solver, for each finding's id (SEAT/CHECK or SEAT.CHECK).
AcceptedFindings = dict[str, dict[str, Acceptance]]


class Review(Record):
    id: str  # SEAT/CHECK
    status: Status  # only "accepted" turns a failure into a pass
    acceptance: Acceptance
    message: str


def review(
    entries: Mapping[str, Acceptance], checks: Mapping[str, Sequence[Check]], today: date
) -> list[Review]:
    """Each of one solver's entries against the finished checks of each seat."""
    by_id = {f"{seat}/{check.id}": check for seat in checks for check in checks[seat]}
    reviews = []
    for written, entry in sorted(entries.items()):
        id = re.sub(r"[./]", "/", written, count=1)
        status, message = _status(entry, by_id.get(id), today)
        reviews.append(Review(id=id, status=status, acceptance=entry, message=message))
    return reviews


def _status(entry: Acceptance, check: Check | None, today: date) -> tuple[Status, str]:
    if check is None:
        return "unconfirmed", "No check of this run has that id."
    if check.outcome == "pass":
        return "fixed", "The check now passes; remove its entry from the accepted findings."
    if check.outcome != "fail":
        return "unconfirmed", f"The check is {check.outcome}, and only a failure can be accepted."
    if entry.expires and today > entry.expires:
        return "expired", f"The acceptance ended on {entry.expires}, so the finding fails again."
    if check.measured is None:
        return "worsened", "The check now fails with no figure to hold against the bound."
    figures = f"{check.measured:.4g} {check.unit}".strip()
    side = 1 if check.bound == "at most" else -1
    if side * check.measured <= side * entry.bound:
        return "accepted", f"{figures} is within the accepted bound of {entry.bound:g}."
    return "worsened", f"{figures} is past the accepted bound of {entry.bound:g}, so it fails."
