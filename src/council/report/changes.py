"""What changed since a stored verdict."""

from __future__ import annotations

from dataclasses import dataclass

from council.audit.grade import Graded
from council.contract.check import Outcome
from council.contract.parts import wording
from council.report.verdict import Verdict
from council.words import amount


@dataclass(frozen=True)
class VerdictChange:
    what: str
    before: str
    after: str


def changes(baseline: Verdict, verdict: Verdict) -> list[VerdictChange]:
    """Outcomes, grades, the size of each finding, and the scope. A pass that moves is no news."""
    before, after = _facts(baseline), _facts(verdict)
    # A new grade is reported for its seat, not again for each of the seat's checks.
    for id, _ in _results(baseline).items() & _results(verdict).items():
        before[id] = after[id]
    found = []
    for what in after | before:
        if before.get(what) != after.get(what):
            found.append(VerdictChange(what, before.get(what, "absent"), after.get(what, "absent")))
    return found


def _results(verdict: Verdict) -> dict[str, tuple[Outcome, str]]:
    """Each check's outcome, with the size of a finding."""
    results = {}
    for id, check in verdict.checks().items():
        size = amount(check.measured, check.unit) if check.outcome == "fail" else ""
        remarks = ""
        if size:
            remarks += f", {size}"
        if verdict.accepts(id):
            remarks += ", accepted"
        results[id] = check.outcome, remarks
    return results


def _facts(verdict: Verdict) -> dict[str, str]:
    voting = verdict.seats.voting()
    facts = {"council": str(verdict)} | wording(verdict.card).claims(verdict.card)
    facts |= {f"seat {name}": str(seat) for name, seat in voting.items()}
    for id, (outcome, remarks) in _results(verdict).items():
        seat_name = id.partition("/")[0]
        graded = Graded(outcome=outcome, grade=voting[seat_name].grade)
        facts[id] = f"{graded}{remarks}"
    return facts
