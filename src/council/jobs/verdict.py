"""A solver's verdict and report from its stored records, and the page of all solvers."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from council.audit.accepted import Acceptance, review
from council.contract.card import Card
from council.contract.check import Check
from council.jobs.desk import Desk
from council.report.assemble import assemble
from council.report.publish import publish, publish_index
from council.report.verdict import Examined, Verdict


def report(
    desk: Desk,
    name: str,
    version: str,
    card: Card,
    probes: list[Check],
    seats: dict[str, Examined],
    accepted: dict[str, Acceptance],
    today: date,
    brief: bool,
    baseline: Path | None = None,
) -> None:
    checks = {seat: examined.checks for seat, examined in seats.items()}
    verdict = assemble(
        solver=name,
        version=version,
        card=card,
        seats=seats,
        selftest=probes,
        accepted=review(accepted, checks, today),
    )
    publish(verdict, desk.files, brief=brief, baseline=baseline and Verdict.read(baseline))


def index(desk: Desk, verdicts: list[Path]) -> None:
    publish_index([Verdict.read(path) for path in verdicts], desk.files)
