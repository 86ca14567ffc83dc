"""One voting seat's examination of one solver."""

from __future__ import annotations

from council.contract.card import AnyCard
from council.jobs.context import JobContext
from council.jobs.examining import examined
from council.jobs.voters import open_seat
from council.transports.isolated import isolated


def examine_solver(context: JobContext, card: AnyCard, seat: str) -> dict[str, object]:
    with isolated(card) as solver:  # first, so that its process holds nothing of the seat
        examiner = open_seat(seat, card.domain)
        return examined(examiner, solver, sets_threads=True, progress=context.progress)
