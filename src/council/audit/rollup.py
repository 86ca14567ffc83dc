"""From checks to a seat's vote, and from votes to the council's outcome. The worst decides."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from council.audit.grade import Grade, Graded, lowest
from council.contract.check import Check, Outcome, worst

# Agreement with a foreign engine cannot show a mistake that both share, so it passes nothing alone.
_AGREEMENT_ONLY = "differential"
_EXPERIMENTS = "validation"


class Vote(Graded):
    counts: bool  # False for a seat that does not apply, and for a pass that is worthless


def vote(
    checks: Sequence[Check],
    grade: Grade,
    accepted: Collection[str] = (),
    admitted: Collection[str] | None = None,
) -> Vote:
    """One seat's vote. `accepted` and `admitted` hold check ids; None is admission not measured.

    An accepted failure counts as a pass. A pass counts only if an admitted check gave it, but
    admission never removes a failure or a doubt.
    """
    outcomes: list[Outcome] = []
    backed = admitted is None
    for check in checks:
        if check.outcome == "fail" and check.id in accepted:
            outcomes.append("pass")
            backed = True  # a check that found a real fault has shown that it can fail
        else:
            outcomes.append(check.outcome)
            if check.outcome == "pass" and admitted and check.id in admitted:
                backed = True
    outcome = worst(outcomes)
    counts = backed if outcome == "pass" else outcome != "not-applicable"
    return Vote(outcome=outcome, grade=grade, counts=counts)


def bears_on_grade(name: str, vote: Graded) -> bool:
    """Experiments whose power is not known add nothing to the other seats, and cost nothing."""
    is_unmeasured_extra = name == _EXPERIMENTS and vote.grade == "UNMEASURED"
    return vote.outcome != "not-applicable" and not is_unmeasured_extra


def roll_up(votes: Mapping[str, Vote]) -> Graded:
    """The council's outcome and grade, from the voting seats by name."""
    counted = {name: vote.outcome for name, vote in votes.items() if vote.counts}
    outcome = worst(counted.values())
    if outcome != "fail" and counted.keys() <= {_AGREEMENT_ONLY}:
        outcome = "inconclusive"
    grade = lowest(vote.grade for name, vote in votes.items() if bears_on_grade(name, vote))
    return Graded(outcome=outcome, grade=grade)
