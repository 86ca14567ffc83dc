"""Findings that someone has decided to live with, each up to a bound and perhaps a date."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date
from math import inf, isnan
from typing import Annotated, Literal

from pydantic import FiniteFloat, StringConstraints

from council.contract.check import Check
from council.contract.record import Record

Status = Literal["accepted", "worsened", "expired", "fixed", "unconfirmed"]


class Acceptance(Record):
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    # The worst measured value that is accepted in any scene: in the check's unit, or by unit.
    bound: FiniteFloat | dict[str, FiniteFloat]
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
    by_id = {}
    for seat, own in checks.items():
        for check in own:
            by_id[f"{seat}/{check.id}"] = check
    reviews = []
    for written, entry in sorted(entries.items()):
        id = finding_id(written)
        status, message = _status(entry, by_id.get(id), today)
        reviews.append(Review(id=id, status=status, acceptance=entry, message=message))
    return reviews


def finding_id(written: str) -> str:
    return re.sub(r"[./]", "/", written, count=1)


def _status(entry: Acceptance, check: Check | None, today: date) -> tuple[Status, str]:
    if check is None:
        return "unconfirmed", "No check of this run has that id."
    if check.outcome == "pass":
        return "fixed", "The check now passes; remove its entry from the accepted findings."
    if check.outcome != "fail":
        return "unconfirmed", f"The check is {check.outcome}, and only a failure can be accepted."
    if entry.expires and today > entry.expires:
        return "expired", f"The acceptance ended on {entry.expires}, so the finding fails again."
    bounds = entry.bound if isinstance(entry.bound, dict) else {check.unit: entry.bound}
    scenes = [each for each in (check, *check.others) if each.reason != "waived"]
    verdicts = [_against(bounds, each) for each in scenes]
    # The scene that is farthest past the bound tells the user what a new bound would have to be.
    _, status, message = max(verdicts, key=lambda verdict: verdict[0])
    return status, message


def _against(bounds: Mapping[str, float], check: Check) -> tuple[float, Status, str]:
    """How far one scene of a check is past the bound, and what follows."""
    place = f" ({check.scene})" if check.scene else ""
    if check.outcome != "fail":
        return inf, "unconfirmed", f"A scene{place} is inconclusive, so the finding still fails."
    if check.measured is None or isnan(check.measured):
        return inf, "worsened", f"The check now fails{place} with no figure to hold to the bound."
    figure = f"{check.measured:.4g} {check.unit}".strip() + place
    bound = bounds.get(check.unit)
    if bound is None:
        return inf, "worsened", f"It also fails by {figure}; give a bound for each unit."
    excess = check.measured - bound
    if check.bound != "at most":
        excess = -excess
    if excess <= 0:
        return excess, "accepted", f"{figure} is within the accepted bound of {bound:g}."
    return excess, "worsened", f"{figure} is past the accepted bound of {bound:g}, so it fails."
