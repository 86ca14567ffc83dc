"""The referee's ruling on one voting seat."""

from __future__ import annotations

from council.audit.referee.records import Ruling
from council.audit.referee.rule import referee
from council.contract.card import Card
from council.jobs.compiled import ensure_built
from council.jobs.files import COMPILED
from council.jobs.seat_code import seat_code
from council.jobs.voters import Voter, open_seat, source_of
from council.mutation.matrix import assemble
from council.mutation.records import Labels, Votes


def grade_seat(
    card: Card, seat: Voter, labels: list[Labels], votes: list[Votes], steps: int | None
) -> Ruling:
    ensure_built(card)
    matrix, code = assemble(labels, votes), seat_code(source_of(seat), card)
    return referee(open_seat(seat), card, matrix, code, COMPILED.resolve(), steps)
