"""The council's grade in words: which seats hold it down, and why."""

from __future__ import annotations

from council.audit.grade import MEANINGS
from council.audit.rollup import bears_on_grade
from council.report.verdict import Verdict
from council.words import listed, percent

_MOST_REASONS = 2  # that are given in full; a convention
_SOUND = "caught the kinds of fault that it claims, and passed the correct solvers"


def weak_seats(verdict: Verdict) -> list[str]:
    """The voting seats that apply and are not CALIBRATED."""
    weak = []
    for name, seat in verdict.seats.voting().items():
        if bears_on_grade(name, seat) and seat.grade != "CALIBRATED":
            weak.append(name)
    return weak


def is_unreliable(verdict: Verdict) -> bool:
    """A pass from a seat that was measured and fell short."""
    grades = [dict(verdict.seats)[name].grade for name in weak_seats(verdict)]
    return verdict.outcome == "pass" and any(grade != "UNMEASURED" for grade in grades)


def weakest(verdict: Verdict) -> str:
    sentences = [_by_grade(verdict)]
    scopes = [ruling.scope for ruling in verdict.integrity.rulings.values() if ruling.scope]
    coarsened = max((scope.coarsened or 0 for scope in scopes), default=0)
    if coarsened:
        sentences.append(f"In these numbers the seats claim no fault under {percent(coarsened)}.")
    sizes = [each.size for each in verdict.validation.resolved if each.size]
    if sizes:
        sentences.append(
            f"The experiments may miss a fault under {percent(max(sizes))}; the report's "
            "validation section gives the size for each quantity."
        )
    return " ".join(sentences)


def _by_grade(verdict: Verdict) -> str:
    weak = weak_seats(verdict)
    if not weak and verdict.validation.checks and not verdict.validation.uses_solver:
        return (
            f"Each seat that runs the solver {_SOUND}. No experiment gave a figure through it, "
            "so the validation seat was not measured."
        )
    if not weak and _is_unmeasured(verdict):
        return (
            f"The validation seat was not measured: {shortfall(verdict, 'validation')}. "
            f"Each other voting seat {_SOUND}."
        )
    if not weak:
        return f"Each voting seat {_SOUND}."
    reasons: dict[str, list[str]] = {}
    for name in weak:
        reasons.setdefault(shortfall(verdict, name), []).append(name)
    if len(reasons) > _MOST_REASONS:
        reasons = {"its own section of the report says why": weak}
    sentences = []
    for reason, names in reasons.items():
        subject = f"The {names[0]} seat falls short:"
        if len(names) > 1:
            subject = f"The seats {listed(names)} fall short. For each,"
        sentences.append(f"{subject} {reason}.")
    graded = [name for name, seat in verdict.seats.voting().items() if bears_on_grade(name, seat)]
    if len(graded) > len(weak):
        kind = "measured" if _is_unmeasured(verdict) else "voting"
        sentences.append(f"Each other {kind} seat {_SOUND}.")
    return " ".join(sentences)


def _is_unmeasured(verdict: Verdict) -> bool:
    """Whether there are experiments, and they have no part in the grade."""
    seat = verdict.seats.validation
    return seat.outcome != "not-applicable" and not bears_on_grade("validation", seat)


def shortfall(verdict: Verdict, seat: str) -> str:
    """The referee's first reason for the seat's grade, as a clause."""
    grade = dict(verdict.seats)[seat].grade
    on_seat = [check for check in verdict.integrity.checks if check.subject == seat]
    check = next((check for check in on_seat if check.grade == grade), None)
    if check is None or grade == "CALIBRATED":
        return MEANINGS[grade]
    reason = check.reason.removesuffix(".")
    return reason[:1].lower() + reason[1:]
