"""The verdict's tables as CSV, with every digit."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

from council.audit.agreement import Agreement
from council.audit.independence_records import Independence
from council.contract.record import Record
from council.report.verdict import Verdict
from council.words import printable

CsvRow = Mapping[str, Any]


def sheets(verdict: Verdict) -> dict[str, str]:
    """Each table that has rows, by name."""
    return {name: _csv(rows) for name, rows in _tables(verdict) if rows}


def _tables(verdict: Verdict) -> Iterator[tuple[str, list[CsvRow]]]:
    yield "seats", [_row(seat, seat=name) for name, seat in verdict.seats]
    yield "checks", list(_checks(verdict))
    yield from _power_tables(verdict)
    yield "suspects", [_row(suspect) for suspect in verdict.suspects]
    if verdict.own_tests:
        yield "own-tests", [_row(test) for test in verdict.own_tests.tests]
    yield "referee", [_row(check) for check in verdict.integrity.checks]
    if isinstance(verdict.independence, Independence):
        yield "seat-pairs", [_row(pair) for pair in verdict.independence.channels]
    if verdict.agreement:
        yield "bland-altman", list(_engine_pairs(verdict.agreement))
    yield "validation", list(_comparisons(verdict))
    yield "influences", list(_influences(verdict))
    if verdict.sensitivity:
        yield "sensitivity", [_row(each) for each in verdict.sensitivity.conditions.influences]


def _checks(verdict: Verdict) -> Iterator[CsvRow]:
    for name, seat in verdict.seats.voting().items():
        for check in seat.checks:
            yield _row(check, seat=name, grade=seat.grade, accepted=check.id in seat.accepted)


def _power_tables(verdict: Verdict) -> Iterator[tuple[str, list[CsvRow]]]:
    power = verdict.power
    if power is None:
        return
    catches: list[CsvRow] = []
    admission: list[CsvRow] = []
    for seat in [*power.seats, power.council]:
        catches += [_row(family, seat=seat.seat) for family in seat.families]
        admission += [_row(check, seat=seat.seat) for check in seat.checks]
    yield "catches", catches
    yield "admission", admission
    yield "survivors", [_row(survivor) for survivor in power.survivors]


def _engine_pairs(agreement: Agreement) -> Iterator[CsvRow]:
    for measurand in agreement.measurands:
        for pair in measurand.against_exact + measurand.against_peers:
            yield _row(pair, measurand=measurand.name, unit=measurand.unit)


def _comparisons(verdict: Verdict) -> Iterator[CsvRow]:
    for experiment in verdict.validation.experiments:
        for comparison in experiment.comparisons:
            yield _row(comparison, experiment=experiment.name)


def _influences(verdict: Verdict) -> Iterator[CsvRow]:
    for found in verdict.validation.influences:
        for figure in found.figures:
            for cause in figure.causes:
                yield _row(figure, experiment=found.experiment) | _row(cause)


def _row(record: object, prefix: str = "", **keys: object) -> dict[str, Any]:
    """A record's single values, with those of the records inside it."""
    row = dict(keys)
    for name, value in vars(record).items():
        if isinstance(value, Record) or is_dataclass(value):
            row |= _row(value, f"{prefix}{name}_")
        elif isinstance(value, str | int | float):
            row[prefix + name] = value
    return row


def _csv(rows: Sequence[CsvRow]) -> str:
    columns: list[str] = []
    for row in rows:
        columns += [name for name in row if name not in columns]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    for row in rows:
        writer.writerow({name: _inert(value) for name, value in row.items()})
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless a quote mark comes first."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + printable(value)
    return printable(value)
