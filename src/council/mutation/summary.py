"""From the vote matrix to power, floors, admission and survivors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from council.contract.check import Outcome
from council.mutation.power import (
    Admission,
    FamilyPower,
    Faults,
    Power,
    Rejection,
    SeatPower,
    Survivor,
)
from council.mutation.records import Column, Matrix, Row, floor
from council.stats.rates import Rate, rate_over_sites

MOST_REJECTED = 0.01  # of the twins; a convention


def summarise(matrix: Matrix) -> Power:
    faults = [row for row in matrix.rows if row.item.kind in ("source", "boundary")]
    twins = [row for row in matrix.rows if row.item.kind == "twin"]
    headline = [row for row in faults if row.headline]
    seats = [_seat(column, faults, twins) for column in matrix.columns]
    council = _seat(None, faults, twins)
    excluded = Counter(
        "small" if row.truth == "faulty" else row.truth for row in faults if not row.headline
    )
    applying = [s for s, c in zip(seats, matrix.columns, strict=True) if set(c.parent) - {"N"}]
    outcome, message = _conclusion(matrix, council, applying)
    missed = sorted((row for row in headline if not row.fired()), key=lambda row: -(row.error or 0))
    return Power(
        outcome=outcome,
        message=message,
        faults=Faults(generated=len(faults), faulty=len(headline), caught=council.caught.count),
        population=max(matrix.population, len(faults)),
        excluded=dict(sorted(excluded.items())),
        council=council,
        seats=seats,
        survivors=[
            Survivor(error=row.error, **row.item.model_dump(include=set(Survivor.model_fields)))
            for row in missed
        ],
        rejections=[_rejection(row, matrix.columns) for row in twins if row.fired()],
        notes=_notes(matrix, faults),
    )


def _rate(rows: Iterable[Row], counts: Callable[[Row], bool]) -> Rate:
    rows = list(rows)
    return rate_over_sites(list(map(counts, rows)), [row.item.site for row in rows])


def _seat(column: Column | None, faults: Sequence[Row], twins: Sequence[Row]) -> SeatPower:
    """One seat's power, or without a column the council's."""
    name = column.seat if column else None
    fired = partial(Row.fired, seat=name)
    headline = [row for row in faults if row.headline]
    faulty = [row for row in faults if row.truth == "faulty"]
    checks = [_check(column, n, faulty, twins) for n in range(len(column.checks))] if column else []
    rejected = _rate(twins, fired)
    caught = sum(
        "F" in (row.votes[name] if name else "".join(row.votes.values())) for row in faulty
    )
    admitted, reason = _admit(caught, rejected, passed=bool(twins))
    if admitted and checks and not any(check.admitted for check in checks):
        admitted, reason = False, "None of its checks is admitted."
    return SeatPower(
        seat=name or "council",
        admitted=admitted,
        reason=reason,
        caught=_rate(headline, fired),
        held_out=_rate((row for row in headline if row.item.held_out), fired),
        alone=sum(fired(row) and sum(map(row.fired, row.votes)) == 1 for row in headline),
        rejected=rejected,
        families=[
            _family(family, [row for row in faults if row.item.family == family], name)
            for family in sorted({row.item.family for row in faulty})
        ],
        checks=checks,
    )


def _family(family: str, rows: Sequence[Row], seat: str | None) -> FamilyPower:
    fired = partial(Row.fired, seat=seat)
    faulty = [row for row in rows if row.truth == "faulty"]
    sizes = sorted({row.item.size for row in faulty if row.item.size}, reverse=True)
    rungs = {size: _rate((r for r in faulty if r.item.size == size), fired) for size in sizes}
    return FamilyPower(
        family=family,
        caught=_rate((row for row in rows if row.headline), fired),
        floor=floor(rows, seat),
        rungs={f"{size:g}": caught for size, caught in rungs.items()},
    )


def _check(column: Column, n: int, faulty: Sequence[Row], twins: Sequence[Row]) -> Admission:
    """A check earns its place by its own judgement, not by a solver that broke in its scenes."""
    caught = sum(row.votes[column.seat][n] == "F" for row in faulty)
    rejected = _rate(twins, lambda row: row.votes[column.seat][n] == "F")
    passed = any(row.votes[column.seat][n] == "P" for row in twins)
    admitted, reason = _admit(caught, rejected, passed)
    return Admission(
        check=column.checks[n],
        admitted=admitted,
        caught=caught,
        rejected=rejected,
        borrowed=column.checks[n] in column.borrowed,
        reason="It does not apply to this solver." if column.parent[n] == "N" else reason,
    )


def _admit(caught: int, rejected: Rate, passed: bool) -> tuple[bool, str]:
    twins = f"{rejected.count} of {rejected.total} twins"
    if rejected.count > MOST_REJECTED * rejected.total:
        return False, f"It rejected {twins}, which is over {MOST_REJECTED:.0%}."
    if not caught:
        return False, "It caught no planted fault."
    if not passed:
        return False, "It passed no twin."
    return True, f"It caught {caught:,} of the planted faults and rejected {twins}."


def _rejection(row: Row, columns: Iterable[Column]) -> Rejection:
    checks = [
        f"{column.seat}/{check}"
        for column in columns
        for check, letter in zip(column.checks, row.votes[column.seat], strict=True)
        if letter == "F"
    ]
    return Rejection(id=row.item.id, text=row.item.text, checks=checks)


def _conclusion(
    matrix: Matrix, council: SeatPower, seats: Sequence[SeatPower]
) -> tuple[Outcome, str]:
    caught, rejected = council.caught, council.rejected
    message = (
        f"The seats caught {caught.count:,} of {caught.total:,} planted faults and rejected "
        f"{rejected.count} of {rejected.total} correct twins."
    )
    if not (caught.total and seats):
        return "inconclusive", "No planted fault changed the solver's answers enough to count."
    if refused := [seat.seat for seat in seats if not seat.admitted]:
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
    if borrowed := [f"{c.seat}/{check}" for c in matrix.columns for check in c.borrowed]:
        notes.append(
            f"The solver fails {', '.join(borrowed)}, so for those the boundary faults were "
            "planted in a correct stand-in with a like card. They catch no source mutant."
        )
    if matrix.switched_off is False:
        notes.append("With every edit switched off, the solver did not repeat its own output.")
    return notes + matrix.notes
