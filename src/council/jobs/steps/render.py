"""A solver's verdict and report from its stored records, and the page of all solvers."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from council.audit.accepted import Acceptance, review
from council.audit.agreement import Agreement
from council.audit.independence_records import Independence
from council.audit.referee.apart import grade_sensitivity
from council.audit.referee.integrity import integrity
from council.audit.referee.records import Ruling
from council.audit.table import TableResult
from council.contract.card import Card
from council.contract.check import Check
from council.contract.record import Record
from council.jobs.desk import Desk
from council.mutation.power import Power
from council.mutation.sources import locate
from council.report.assemble import assemble
from council.report.publish import publish, publish_index
from council.report.verdict import Examined, Verdict
from council.seats.sensitivity.result import Sensitivity
from council.seats.validation.result import Validation


class Audited(Record):
    """The result of `audit.audit_matrix`, whose module is too slow to import for a check."""

    power: Power
    independence: Independence
    rulings: list[Ruling]


def report(
    desk: Desk,
    name: str,
    version: str,
    card: Card,
    probes: list[Check],
    seats: dict[str, Examined],
    validation: Validation | None,
    accepted: dict[str, Acceptance],
    today: date,
    brief: bool,
    baseline: Path | None,
    rulings: list[Ruling],
    sensitivity: Sensitivity | None = None,
    agreement: Agreement | None = None,
    audit: Audited | None = None,
) -> Verdict:
    checks = {seat: examined.checks for seat, examined in seats.items()}
    checks["validation"] = validation.checks if validation else []
    rulings = rulings + (audit.rulings if audit else [])
    rulings += [grade_sensitivity(sensitivity.locating)] if sensitivity else []
    verdict = assemble(
        solver=name,
        version=version,
        card=card,
        seats=seats,
        selftest=probes,
        validation=validation,
        sensitivity=sensitivity,
        mutation=locate(audit.power, card) if audit else None,
        independence=audit.independence if audit else None,
        agreement=agreement,
        integrity=integrity(rulings),
        accepted=review(accepted, checks, today),
    )
    publish(verdict, desk.files, brief=brief, baseline=Verdict.read(baseline) if baseline else None)
    return verdict


def index(desk: Desk, verdicts: list[Verdict], tables: dict[str, TableResult]) -> None:
    publish_index(verdicts, desk.files, tables)
