"""From the vote matrix to power, floors, admission and survivors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from council.contract.check import Outcome
from council.mutation.cover import cover
from council.mutation.power import (
    Admission,
    FamilyPower,
    Faults,
    Power,
    Rejection,
    SeatPower,
    Survivor,
    Unreached,
)
from council.mutation.records import FAIL, NOT_APPLICABLE, PASS, Column, Matrix, Row, floor
from council.stats.rates import Rate, rate_over_sites

MOST_REJECTED = 0.01  # of the twins; a convention


def summarise(matrix: Matrix) -> Power:
    faults = [row for row in matrix.rows if row.item.kind in ("source", "boundary")]
    twins = [row for row in matrix.rows if row.truth == "correct"]
    headline = [row for row in faults if row.headline]
    seats = [_seat(column, faults, twins) for column in matrix.columns]
    council = _seat(None, faults, twins)
    applying = []
    for seat, column in zip(seats, matrix.columns, strict=True):
        if any(letter != NOT_APPLICABLE for letter in column.parent):
            applying.append(seat)
    outcome, message = _conclusion(council, applying)
    missed = [row for row in headline if not row.fired()]
    rejected = [row for row in twins if row.fired()]
    catches = {}
    for name in [seat.seat for seat in seats if seat.admitted]:
        catches[name] = {row.item.id for row in headline if row.fired(name)}
    return Power(
        outcome=outcome,
        message=message,
        faults=Faults(generated=len(faults), faulty=len(headline), caught=council.caught.count),
        population=max(matrix.population, len(faults)),
        excluded=_excluded(faults),
        council=council,
        seats=seats,
        survivors=survivors(missed),
        rejections=[_rejection(row, matrix.columns) for row in rejected],
        notes=_notes(matrix, faults),
        cover=cover(catches),
        unreached=_by_file(matrix.unreached),
    )


def _excluded(faults: Sequence[Row]) -> dict[str, int]:
    """How many faults are outside the headline rate, for each reason."""
    counts: Counter[str] = Counter()
    for row in faults:
        if row.truth != "faulty":
            counts[row.truth] += 1
        elif not row.headline:
            counts["small"] += 1
    return dict(sorted(counts.items()))


def _by_file(statements: Iterable[str]) -> list[Unreached]:
    by_file: dict[str, list[str]] = {}
    for id in statements:
        by_file.setdefault(id.partition(".py:")[0] + ".py", []).append(id)
    files = [Unreached(file=file, statements=ids) for file, ids in by_file.items()]
    return sorted(files, key=lambda each: len(each.statements), reverse=True)


def survivors(rows: Iterable[Row]) -> list[Survivor]:
    """The largest error first."""
    return [_survivor(row) for row in sorted(rows, key=lambda row: row.error or 0, reverse=True)]


def _survivor(row: Row) -> Survivor:
    item = row.item
    return Survivor(
        id=item.id,
        family=item.family,
        text=item.text,
        size=item.size,
        error=row.error,
        held_out=item.held_out,
        file=item.file,
    )


def _rate(rows: Sequence[Row], counts: Callable[[Row], bool]) -> Rate:
    return rate_over_sites([counts(row) for row in rows], [row.item.site for row in rows])


def _seat(column: Column | None, faults: Sequence[Row], twins: Sequence[Row]) -> SeatPower:
    """One seat's power, or without a column the council's."""
    name = column.seat if column else None
    fired = partial(Row.fired, seat=name)
    faulty = [row for row in faults if row.truth == "faulty"]
    headline = [row for row in faults if row.headline]
    held_out = [row for row in headline if row.item.held_out]

    checks = []
    if column:
        checks = [_check(column, position, faulty, twins) for position in range(len(column.checks))]
    rejected = _rate(twins, fired)
    caught_by_judgement = sum(FAIL in row.letters(name) for row in faulty)
    admitted, reason = _admit(caught_by_judgement, rejected, passed=bool(twins))
    if admitted and checks and not any(check.admitted for check in checks):
        admitted = False
        reason = "None of its checks is admitted."

    families = sorted({row.item.family for row in faulty})
    return SeatPower(
        seat=name or "council",
        admitted=admitted,
        reason=reason,
        caught=_rate(headline, fired),
        held_out=_rate(held_out, fired),
        alone=sum(fired(row) and _seats_fired(row) == 1 for row in headline),
        rejected=rejected,
        families=[_family(family, faulty, name) for family in families],
        checks=checks,
    )


def _seats_fired(row: Row) -> int:
    return sum(row.fired(seat) for seat in row.votes)


def _family(family: str, faulty: Sequence[Row], seat: str | None) -> FamilyPower:
    fired = partial(Row.fired, seat=seat)
    rows = [row for row in faulty if row.item.family == family]
    headline = [row for row in rows if row.headline]
    sizes = {row.item.size for row in rows if row.item.size}
    rungs = {}
    for size in sorted(sizes, reverse=True):
        on_rung = [row for row in rows if row.item.size == size]
        rungs[f"{size:g}"] = _rate(on_rung, fired)
    return FamilyPower(
        family=family, caught=_rate(headline, fired), floor=floor(rows, seat), rungs=rungs
    )


def _check(column: Column, position: int, faulty: Sequence[Row], twins: Sequence[Row]) -> Admission:
    """A check earns its place by its own judgement, not by a solver that broke in its scenes."""
    check = column.checks[position]

    def letter(row: Row) -> str:
        return row.votes[column.seat][position]

    caught = sum(letter(row) == FAIL for row in faulty)
    rejected = _rate(twins, lambda row: letter(row) == FAIL)
    passed = any(letter(row) == PASS for row in twins)
    admitted, reason = _admit(caught, rejected, passed)
    if column.parent[position] == NOT_APPLICABLE:
        reason = "It does not apply to this solver."
    return Admission(
        check=check,
        admitted=admitted,
        caught=caught,
        counted=sum(letter(row) == FAIL for row in faulty if row.headline),
        rejected=rejected,
        borrowed=check in column.borrowed,
        reason=reason,
    )


def _admit(caught: int, rejected: Rate, passed: bool) -> tuple[bool, str]:
    twins = f"{rejected.count} of {rejected.total} twins"
    if rejected.count > MOST_REJECTED * rejected.total:
        return False, f"It rejected {twins}, which is over {MOST_REJECTED:.0%}."
    if not caught:
        return False, "It caught no planted fault."
    if not passed:
        return False, "It passed no twin."
    return True, f"It caught {caught:,} planted faults of any size, and rejected {twins}."


def _rejection(row: Row, columns: Iterable[Column]) -> Rejection:
    checks = []
    for column in columns:
        for check, letter in zip(column.checks, row.votes[column.seat], strict=True):
            if letter == FAIL:
                checks.append(f"{column.seat}/{check}")
    return Rejection(id=row.item.id, text=row.item.text, checks=checks)


def _conclusion(council: SeatPower, seats: Sequence[SeatPower]) -> tuple[Outcome, str]:
    caught, rejected = council.caught, council.rejected
    message = (
        f"The seats caught {caught.count:,} of {caught.total:,} planted faults and rejected "
        f"{rejected.count} of {rejected.total} correct twins."
    )
    if not (caught.total and seats):
        return "inconclusive", "No planted fault changed the solver's answers enough to count."
    refused = [seat.seat for seat in seats if not seat.admitted]
    if refused:
        return "fail", f"{message} Not admitted: {', '.join(refused)}."
    return "pass", message


def _notes(matrix: Matrix, faults: Sequence[Row]) -> list[str]:
    source = sum(row.item.kind == "source" for row in faults)
    notes = [
        f"Faults were planted in this solver: {source:,} in its source and "
        f"{len(faults) - source:,} at its boundary. Each faced a short plan, so the rates are "
        "lower bounds for a full run."
    ]
    if matrix.population > len(faults):
        notes.append(
            f"The budget in steps drew a seeded, stratified sample of {len(faults):,} from "
            f"{matrix.population:,} faults; `mutation.steps` in the config changes it."
        )
    unvetted = [row.item.text for row in matrix.rows if row.truth == "unvetted"]
    if unvetted:
        notes.append(
            "These generated solvers did not show their order on the labeller's problems, so they "
            f"are no twins: {'; '.join(unvetted)}."
        )
    borrowed = []
    for column in matrix.columns:
        borrowed += [f"{column.seat}/{check}" for check in column.borrowed]
    if borrowed:
        notes.append(
            f"The solver fails {', '.join(borrowed)}, so for those the boundary faults were "
            "planted in a correct stand-in with a like card. They catch no source mutant."
        )
    if matrix.switched_off is False:
        notes.append("With every edit switched off, the solver did not repeat its own output.")
    return notes + matrix.notes
