"""The verdict's tables as CSV, with every digit."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

from council.audit.independence_records import Independence
from council.contract.record import Record
from council.report.verdict import Verdict
from council.words import printable

Row = Mapping[str, Any]


def sheets(verdict: Verdict) -> dict[str, str]:
    """Each table that has rows, by name."""
    return {name: _csv(rows) for name, rows in _tables(verdict) if rows}


def _tables(verdict: Verdict) -> Iterator[tuple[str, list[Row]]]:
    yield "seats", [_row(seat, seat=name) for name, seat in verdict.seats]
    yield (
        "checks",
        [
            _row(check, seat=name, grade=seat.grade, accepted=check.id in seat.accepted)
            for name, seat in verdict.seats.voting().items()
            for check in seat.checks
        ],
    )
    if power := verdict.power:
        seats = [*power.seats, power.council]
        yield "catches", [_row(family, seat=s.seat) for s in seats for family in s.families]
        yield "admission", [_row(check, seat=s.seat) for s in seats for check in s.checks]
        yield "survivors", [_row(survivor) for survivor in power.survivors]
    yield "referee", [_row(check) for check in verdict.integrity.checks]
    if isinstance(verdict.independence, Independence):
        yield "seat-pairs", [_row(pair) for pair in verdict.independence.channels]
    measurands = verdict.agreement.measurands if verdict.agreement else []
    yield (
        "bland-altman",
        [
            _row(pair, measurand=measurand.name, unit=measurand.unit)
            for measurand in measurands
            for pair in measurand.against_exact + measurand.against_peers
        ],
    )
    experiments = verdict.validation.experiments
    yield "validation", [_row(c, experiment=e.name) for e in experiments for c in e.comparisons]
    if verdict.sensitivity:
        yield "sensitivity", [_row(each) for each in verdict.sensitivity.conditions.influences]


def _row(record: object, prefix: str = "", **keys: object) -> dict[str, Any]:
    """A record's single values, with those of the records inside it."""
    row = dict(keys)
    for name, value in vars(record).items():
        if isinstance(value, Record) or is_dataclass(value):
            row |= _row(value, f"{prefix}{name}_")
        elif isinstance(value, str | int | float):
            row[prefix + name] = value
    return row


def _csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless a quote mark comes first."""
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
