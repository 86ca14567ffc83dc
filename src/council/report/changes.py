"""What changed since a stored verdict."""

from __future__ import annotations

from dataclasses import dataclass

from council.audit.grade import Graded
from council.contract.check import Outcome
from council.contract.parts import wording
from council.report.verdict import Verdict
from council.words import amount


@dataclass(frozen=True)
class Change:
    what: str
    before: str
    after: str


def changes(baseline: Verdict, verdict: Verdict) -> list[Change]:
    """Outcomes, grades, the size of each finding, and the scope. A pass that moves is no news."""
    before, after = _facts(baseline), _facts(verdict)
    # A new grade is reported for its seat, not again for each of the seat's checks.
    for id, _ in _results(baseline).items() & _results(verdict).items():
        before[id] = after[id]
    return [
        Change(what, before.get(what, "absent"), after.get(what, "absent"))
        for what in after | before
        if before.get(what) != after.get(what)
    ]


def _results(verdict: Verdict) -> dict[str, tuple[Outcome, str]]:
    """Each check's outcome, with the size of a finding."""
    results = {}
    for id, check in verdict.checks().items():
        size = amount(check.measured, check.unit) if check.outcome == "fail" else ""
        remarks = [size, "accepted" if verdict.accepts(id) else ""]
        results[id] = check.outcome, "".join(f", {remark}" for remark in remarks if remark)
    return results


def _facts(verdict: Verdict) -> dict[str, str]:
    voting = verdict.seats.voting()
    facts = {"council": str(verdict)} | wording(verdict.card).claims(verdict.card)
    facts |= {f"seat {name}": str(seat) for name, seat in voting.items()}
    for id, (outcome, remarks) in _results(verdict).items():
        facts[id] = f"{Graded(outcome=outcome, grade=voting[id.split('/')[0]].grade)}{remarks}"
    return facts
