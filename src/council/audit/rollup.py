"""From checks to a seat's vote, and from votes to the council's outcome. The worst decides."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from council.audit.grade import Grade, Graded, lowest
from council.contract.check import Check, Outcome, worst

# Agreement with a foreign engine cannot show a mistake that both share, so it passes nothing alone.
_AGREEMENT_ONLY = "differential"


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


def roll_up(votes: Mapping[str, Vote], ungraded: Collection[str] = ()) -> Graded:
    """The council's outcome and grade, from the voting seats by name.

    The `ungraded` seats never run the solver, so they have no part in its grade.
    """
    counted = {name: vote.outcome for name, vote in votes.items() if vote.counts}
    outcome = worst(counted.values())
    if outcome != "fail" and counted.keys() <= {_AGREEMENT_ONLY}:
        outcome = "inconclusive"
    graded = [vote for name, vote in votes.items() if name not in ungraded]
    grade = lowest(vote.grade for vote in graded if vote.outcome != "not-applicable")
    return Graded(outcome=outcome, grade=grade)
