"""What the whole vote matrix shows: each seat's power, and how independent the seats are."""

from __future__ import annotations

from council.audit.independence import audit
from council.audit.referee.apart import grade_mutation
from council.audit.referee.statistical import grade_audit
from council.jobs.voters import Voter, open_seat
from council.mutation.matrix import assemble
from council.mutation.records import Labels, Votes
from council.mutation.summary import summarise


def audit_matrix(
    domain: str,
    labels: list[Labels],
    votes: list[Votes],
    seats: dict[str, Voter],
    modules: dict[str, list[str]],
) -> dict[str, object]:
    matrix = assemble(labels, votes)
    channels = {name: open_seat(seat, domain).channels for name, seat in seats.items()}
    return {
        "power": summarise(matrix),
        "independence": audit(matrix, channels, modules),
        "rulings": [grade_mutation(matrix), grade_audit(matrix)],
    }
