"""One verdict from the stored records. Whatever was not run is marked as not measured."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from council.audit.accepted import Review
from council.audit.agreement import Agreement
from council.audit.grade import Grade, Graded
from council.audit.independence_records import Independence
from council.audit.referee.records import Integrity
from council.audit.rollup import roll_up, vote
from council.contract.card import Card
from council.contract.check import Check
from council.contract.parts import wording
from council.contract.reach import farthest
from council.contract.seat import VERIFICATION
from council.diagnosis.records import Diagnosis, Suspect
from council.mutation.own_records import OwnTests
from council.mutation.power import Faults, Power
from council.report.gaps import unchecked
from council.report.verdict import Adviser, Examined, Seats, Unaudited, Verdict, VotingSeat
from council.seats.sensitivity import result as sensitivity_seat
from council.seats.sensitivity.result import Sensitivity
from council.seats.validation import result as validation_seat
from council.seats.validation.result import Validation
from council.words import count

_NOT_RUN = "This seat was not run."
_NO_EXPERIMENT = Validation(
    outcome="not-applicable", message="Not applicable: nothing here was compared with reality."
)
_ABSENT = Examined(question="", blind_spot="", note=_NOT_RUN)


def assemble(
    *,
    solver: str,
    version: str,
    card: Card,
    seats: Mapping[str, Examined],
    selftest: Sequence[Check] = (),
    validation: Validation | None = None,
    sensitivity: Sensitivity | None = None,
    mutation: Power | None = None,
    accepted: Sequence[Review] = (),
    independence: Independence | None = None,
    agreement: Agreement | None = None,
    integrity: Integrity | None = None,
    diagnosis: Diagnosis | None = None,
    suspects: Sequence[Suspect] = (),
    own_tests: OwnTests | None = None,
    system_confined: bool = True,
) -> Verdict:
    """`seats` holds the voting seats but validation, the user's own included."""
    validation = validation or _NO_EXPERIMENT
    integrity = integrity or Integrity()
    examined = dict.fromkeys(VERIFICATION, _ABSENT)
    examined |= {**seats, "validation": _validation(validation)}
    voters = {
        name: _voter(name, seat, integrity.grade(name), accepted, mutation)
        for name, seat in examined.items()
    }
    panel = Seats(
        **voters,
        mutation=_mutation(mutation, integrity.grade("mutation")),
        sensitivity=_sensitivity(card, sensitivity, validation, integrity.grade("sensitivity")),
    )
    result = roll_up(voters)
    reach = farthest(seat.reach for seat in voters.values())
    tested = f"Tested {wording(card).tested(card, reach)}, " if reach else ""
    return Verdict(
        format=1,
        solver=solver,
        version=version,
        outcome=result.outcome,
        grade=result.grade,
        claim=f"{tested}{solver} (version {version}) "
        f"{_judgement(result, voters)} (grade {result.grade}).",
        card=card,
        seats=panel,
        unchecked=unchecked(card, panel, validation, mutation, sensitivity, system_confined),
        faults=mutation.faults if mutation else Faults(generated=0, faulty=0, caught=0),
        independence=independence or Unaudited(),
        integrity=integrity,
        probes=list(selftest),
        accepted=list(accepted),
        power=mutation,
        validation=validation,
        sensitivity=sensitivity,
        agreement=agreement,
        diagnosis=diagnosis,
        suspects=list(suspects),
        own_tests=own_tests,
    )


def _voter(
    name: str, seat: Examined, grade: Grade, reviews: Sequence[Review], power: Power | None
) -> VotingSeat:
    tolerated = {review.id for review in reviews if review.status == "accepted"}
    accepted = [check.id for check in seat.checks if f"{name}/{check.id}" in tolerated]
    admitted = _admitted_checks(name, power)
    worthless = []
    if admitted is not None:
        passed = [check.id for check in seat.checks if check.outcome == "pass"]
        worthless = [id for id in passed if id not in admitted]
    cast = vote(seat.checks, grade, accepted, admitted)
    return VotingSeat(**dict(seat), **dict(cast), accepted=accepted, worthless=worthless)


def _admitted_checks(name: str, power: Power | None) -> set[str] | None:
    """None where that seat's power was not measured."""
    if power is None:
        return None
    measured = next((seat for seat in power.seats if seat.seat == name), None)
    if measured is None:
        return None
    if not measured.admitted:
        return set()
    return {check.check for check in measured.checks if check.admitted}


def _validation(validation: Validation) -> Examined:
    checks = validation.checks
    if not checks and validation.outcome == "inconclusive":
        checks = [Check(id="experiments", outcome="inconclusive", message=validation.message)]
    return Examined(
        question=validation_seat.QUESTION,
        blind_spot=validation_seat.BLIND_SPOT,
        checks=checks,
        note=validation.message,
    )


def _mutation(power: Power | None, grade: Grade) -> VotingSeat:
    measured_seats = power.seats if power else []
    checks = [
        Check(
            id=seat.seat,
            outcome="pass" if seat.admitted else "fail",
            measured=sum(check.admitted for check in seat.checks),
            limit=1,
            unit="admitted checks",
            limit_origin="convention",
            bound="at least",
            message=seat.reason,
        )
        for seat in measured_seats
    ]
    return VotingSeat(
        question="Can the other seats fail?",
        blind_spot="Faults that no operator makes, such as a missing algorithm or an overflow.",
        checks=checks,
        note=power.message if power else _NOT_RUN,
        outcome=power.outcome if power else "not-applicable",
        grade=grade,
        counts=False,
    )


def _sensitivity(
    card: Card, found: Sensitivity | None, validation: Validation, grade: Grade
) -> Adviser:
    absent = _NOT_RUN
    if validation.influences:
        absent = "It shows what each experiment's figures depend on."
    elif "sensitivity" not in card.FURTHER_SEATS and not validation.experiments:
        absent = f"For `domain: {card.domain}`, this seat needs an experiment."
    return Adviser(
        question=sensitivity_seat.QUESTION,
        blind_spot=sensitivity_seat.BLIND_SPOT,
        note=found.location.message if found else absent,
        grade=grade,
    )


def _judgement(result: Graded, voters: Mapping[str, VotingSeat]) -> str:
    outcomes = []
    for seat in voters.values():
        outcomes += [check.outcome for check in seat.checks]
    made = count(len(outcomes) - outcomes.count("not-applicable"), "check")
    accepted = sum(len(seat.accepted) for seat in voters.values())
    aside = f", with {count(accepted, 'accepted finding')}" if accepted else ""
    if result.outcome == "fail":
        return f"fails {outcomes.count('fail') - accepted} of {made}{aside}"
    if result.outcome == "pass":
        return f"passes {outcomes.count('pass')} of {made}{aside}"
    undecided = outcomes.count("inconclusive")
    if undecided:
        return f"is inconclusive, as {undecided} of {made} could not be decided{aside}"
    if voters["differential"].counts:
        return "is inconclusive, as agreement with other engines is all that speaks for it"
    return "is inconclusive, as no seat gave a result that counts"
