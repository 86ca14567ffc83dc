"""A solver's verdict and report from its stored records, and the page of all solvers."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from council.audit.accepted import Acceptance, review
from council.audit.table import TableResult
from council.contract.card import Card
from council.contract.check import Check
from council.jobs.desk import Desk
from council.report.assemble import assemble
from council.report.publish import publish, publish_index
from council.report.verdict import Examined, Verdict
from council.seats.validation.result import Validation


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
) -> Verdict:
    checks = {seat: examined.checks for seat, examined in seats.items()}
    checks["validation"] = validation.checks if validation else []
    verdict = assemble(
        solver=name,
        version=version,
        card=card,
        seats=seats,
        selftest=probes,
        validation=validation,
        accepted=review(accepted, checks, today),
    )
    publish(verdict, desk.files, brief=brief, baseline=baseline and Verdict.read(baseline))
    return verdict


def index(desk: Desk, verdicts: list[Verdict], tables: dict[str, TableResult]) -> None:
    publish_index(verdicts, desk.files)
