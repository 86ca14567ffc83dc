"""The referee's ruling on one voting seat."""

from __future__ import annotations

from council.audit.referee.records import Code, Ruling
from council.audit.referee.rule import referee
from council.contract.card import AnyCard
from council.jobs.voters import Voter, open_seat
from council.launcher import inside
from council.mutation.labeller import asking_once
from council.mutation.matrix import assemble
from council.mutation.records import Labels, Votes
from council.seats.validation.result import Validation


def grade_seat(
    card: AnyCard,
    seat: Voter,
    code: Code,
    labels: list[Labels],
    votes: list[Votes],
    steps: int | None,
) -> Ruling:
    matrix = assemble(labels, votes)
    resolved = Validation.model_validate(seat).resolved if isinstance(seat, dict) else None
    voter = open_seat(seat, card.domain)
    with asking_once():
        return referee(voter, card, matrix, code, inside.compiled(), steps, resolved)
