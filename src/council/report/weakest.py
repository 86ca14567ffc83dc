"""Which seat holds the council's grade down, and why."""

from __future__ import annotations

from council.audit.grade import MEANINGS, lowest
from council.mutation.records import LARGE
from council.report.verdict import Verdict
from council.words import listed, percent


def weakest(verdict: Verdict) -> str:
    """One sentence, or none where all the voting seats that apply have the same grade."""
    voting = verdict.seats.voting().items()
    grades = {name: seat.grade for name, seat in voting if seat.outcome != "not-applicable"}
    low = [name for name, grade in grades.items() if grade == verdict.grade]
    better = [grade for grade in grades.values() if grade != verdict.grade]
    if not (low and better):
        return ""
    others = "voting seat is" if len(better) == 1 else f"{len(better)} voting seats are"
    rest = f"the other {others} {lowest(better)}"
    if len(set(better)) > 1:
        rest += " or better"
    if len(low) > 1:
        return f"The grade is held down by {listed(low)}; {rest}."
    return f"The grade is held down by {low[0]} alone, because {_reason(verdict, low[0])}; {rest}."


def shortfall(verdict: Verdict, seat: str) -> str:
    """Why a seat that was measured is not CALIBRATED; else nothing."""
    measured = dict(verdict.seats)[seat].grade not in ("CALIBRATED", "UNMEASURED")
    return _reason(verdict, seat) if measured else ""


def _reason(verdict: Verdict, seat: str) -> str:
    """The referee's first reason for that grade, as a clause."""
    grade = dict(verdict.seats)[seat].grade
    on_seat = [check for check in verdict.integrity.checks if check.subject == seat]
    check = next((check for check in on_seat if check.grade == grade), None)
    if check is None:
        return MEANINGS[grade]
    reason = check.reason.removesuffix(".")
    reason = reason[:1].lower() + reason[1:]
    if (seat, check.id, check.outcome) == ("validation", "power", "fail"):
        return f"its experiments cannot resolve faults as small as {percent(LARGE)}, so {reason}"
    return reason
