"""Grade seat files on one solver, without a whole run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from council.audit.referee.records import Code, GradedSeat
from council.audit.referee.rule import referee
from council.contract.card import Card
from council.contract.check import Outcome, worst
from council.contract.examine import examine
from council.contract.seat import Seat
from council.jobs.compiled import borrow_twins, keep_twins
from council.jobs.config import read_project
from council.jobs.files import COMPILED
from council.jobs.launching import launched
from council.jobs.seat_code import seat_code
from council.jobs.seat_file import load_seat
from council.launcher import inside
from council.mutation.labeller import asking_once, label
from council.mutation.matrix import assemble
from council.mutation.parent import in_session, open_parent, open_textbook, preload_for
from council.mutation.shards import BOUNDARY
from council.mutation.voting import vote
from council.report.rulings import print_seats, print_self_audit
from council.transports.load import bundled_card, reference


def grade_files(files: Sequence[Path], solver: str | None = None) -> list[GradedSeat]:
    """`solver` is in the config, or else bundled; by default it is the config's first."""
    card, steps = _card(solver)
    codes = [seat_code(file, card) for file in files]
    return grade_seats(zip(map(load_seat, files), codes, strict=True), card, steps)


def grade_seats(
    seats: Iterable[tuple[Seat, Code]], card: Card, steps: int | None = None
) -> list[GradedSeat]:
    """The seats are not drawn from `seats` until the launch, since loading one runs its code."""
    borrow_twins()
    graded = launched(card, partial(_graded, seats, card, steps), COMPILED)
    keep_twins()
    return graded


@asking_once()
def _graded(seats: Iterable[tuple[Seat, Code]], card: Card, steps: int | None) -> list[GradedSeat]:
    """Source mutants enter no grade, so they are left out."""
    cache = inside.compiled()
    if preload_for([card]):
        open_textbook(card, cache)
    outcomes = []
    for seat, code in seats:
        outcome = in_session(partial(_outcome, seat, card))
        outcomes.append((seat, code, outcome))
    labels = [label(card, BOUNDARY, cache, steps)]
    graded = []
    for seat, code, outcome in outcomes:
        matrix = assemble(labels, [vote(card, seat, BOUNDARY, labels, cache)])
        ruling = referee(seat, card, matrix, code, cache, steps)
        graded.append(GradedSeat(outcome=outcome, grade=ruling.grade, ruling=ruling))
    return graded


def grade_command(files: Sequence[Path], solver: str | None, as_json: bool) -> int:
    """With no files, an honest seat and a hollow one that make the same claim."""
    if files:
        graded = grade_files(files, solver)
    else:
        from council.shams.catalogue import side_by_side

        graded = grade_seats(side_by_side(), *_card(solver))
    if as_json:
        print(TypeAdapter(list[GradedSeat]).dump_json(graded, indent=2).decode())
    else:
        print_seats(graded)
    if files and any(seat.grade != "CALIBRATED" for seat in graded):
        return 1
    return 0


def referee_command(as_json: bool) -> int:
    """The referee and the independence audit, each as a subject."""
    from council.shams.self_audit import audit_self

    found = audit_self(COMPILED)
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        print_self_audit(found)
    if any(ruling.grade != "CALIBRATED" for ruling in found.rulings):
        return 1
    return 0


def _outcome(seat: Seat, card: Card) -> Outcome:
    solver = open_parent(card, inside.compiled())
    checks = examine(seat.plan(card, card.effort), solver, reference)
    return worst(check.outcome for check in checks)


def _card(solver: str | None) -> tuple[Card, int | None]:
    project = read_project()
    if solver is None or solver in project.subjects:
        name = solver or next(iter(project.subjects), "")
        subject = project.subject(name)
        return subject.card, subject.mutation.steps
    return bundled_card(solver), project.mutation.steps
