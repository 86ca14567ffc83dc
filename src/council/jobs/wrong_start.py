"""A wrong first row ends the run before any seat. No traceback shows its line, so it is sought."""

from __future__ import annotations

import textwrap

from council.contract.card import Card
from council.contract.examine import examine
from council.contract.seat import VERIFICATION
from council.diagnosis.diagnose import diagnose
from council.diagnosis.explain import failures
from council.diagnosis.listing import suspects
from council.jobs.voters import open_seat
from council.launcher import inside
from council.transports.isolated import isolated
from council.transports.load import reference


def where(card: Card) -> str:
    """A paragraph for the end of the error. It is empty where no edit passes every check."""
    seats = {name: open_seat(name, card.domain) for name in VERIFICATION}
    checks = {}
    for name, seat in seats.items():
        with isolated(card) as solver:
            checks[name] = examine(seat.plan(card, card.effort), solver, reference)
    failed = failures(checks, [])
    if not failed:
        return ""
    leads = diagnose(card, seats, checks, failed, inside.compiled()).leads
    for suspect in suspects(card, leads):
        if suspect.edit and suspect.evidence == "all-checks":
            sentence = f"{suspect.file}:{suspect.line}. With this edit, the seats' checks pass:"
            return f"\n\n{sentence}\n{textwrap.indent(suspect.edit, '  ')}"
    return ""
