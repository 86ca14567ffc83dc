"""A solver's verdict and report from its stored records, and the page of all solvers."""

from __future__ import annotations

import re
from datetime import date
from typing import Any

from council.audit.accepted import Acceptance, review
from council.audit.agreement import Agreement
from council.audit.independence_records import Independence
from council.audit.referee.apart import grade_sensitivity
from council.audit.referee.integrity import integrity
from council.audit.referee.records import Ruling
from council.audit.table import TableResult
from council.contract.card import AnyCard
from council.contract.check import Check
from council.contract.record import Record
from council.diagnosis.listing import suspects
from council.diagnosis.records import Diagnosed
from council.jobs.context import JobContext
from council.jobs.files import MISSING, digest_bytes
from council.mutation.own_records import OwnTests
from council.mutation.power import Power
from council.mutation.sources import Sources, located
from council.mutation.unreached import with_lines
from council.report import gallery
from council.report.assemble import assemble
from council.report.gallery import Picture
from council.report.private import without_private
from council.report.publish import publish, publish_index
from council.report.verdict import Examined, Verdict
from council.seats.sensitivity.result import Sensitivity
from council.seats.validation.result import Influences, Validation


class Audited(Record):
    """The result of `audit.audit_matrix`, whose module is too slow to import for a check."""

    power: Power
    independence: Independence
    rulings: list[Ruling]


class Evidence(Record):
    """All that a verdict is assembled from."""

    name: str
    sources: str  # a digest of the files that its card names
    receipts: list[dict[str, Any]]  # of its build and its self-test
    card: AnyCard
    probes: list[Check]
    seats: dict[str, Examined]
    validation: Validation | None
    sensitivity: Sensitivity | None = None
    influences: list[Influences] = []
    agreement: Agreement | None = None
    audit: Audited | None = None
    own_tests: OwnTests | None = None
    rulings: list[Ruling] = []
    accepted: dict[str, Acceptance] = {}
    today: date = date.min
    diagnosed: Diagnosed = Diagnosed()

    def verdict(self) -> Verdict:
        checks = {seat: examined.checks for seat, examined in self.seats.items()}
        checks["validation"] = self.validation.checks if self.validation else []
        validation = self.validation
        if validation:
            validation = validation.model_copy(update={"influences": self.influences})
        rulings = list(self.rulings)
        if self.audit:
            rulings += self.audit.rulings
        if self.sensitivity:
            rulings.append(grade_sensitivity(self.sensitivity.locating))
        verdict = assemble(
            solver=self.name,
            version=self._version(),
            card=self.card,
            seats=self.seats,
            selftest=self.probes,
            validation=validation,
            sensitivity=self.sensitivity,
            mutation=self._located_power(),
            independence=self.audit.independence if self.audit else None,
            agreement=self.agreement,
            integrity=integrity(rulings),
            accepted=review(self.accepted, checks, self.today),
            diagnosis=self.diagnosed.diagnosis,
            suspects=suspects(self.card, self.diagnosed.leads),
            own_tests=self._located_tests(),
            system_confined=all(receipt["system_confined"] for receipt in self.receipts),
        )
        return without_private(verdict, self.card)

    def _located_power(self) -> Power | None:
        if self.audit is None:
            return None
        power = self.audit.power
        survivors = located(power.survivors, self.card)
        unreached = with_lines(power.unreached, Sources(self.card))
        return power.model_copy(update={"survivors": survivors, "unreached": unreached})

    def _located_tests(self) -> OwnTests | None:
        tests = self.own_tests
        return tests and tests.model_copy(update={"missed": located(tests.missed, self.card)})

    def _version(self) -> str:
        """The sources, and the project's other files that it was seen to read."""
        read = []
        for receipt in self.receipts:
            for question, answer in receipt["used"].items():
                if re.match(r"reads @project/(?!\.)", question) and answer != MISSING:
                    read.append((question, answer))
        return digest_bytes(repr([self.sources, sorted(read)]).encode())[:8]


def draw(evidence: Evidence) -> list[Picture]:
    return gallery.draw(gallery.plots(evidence.verdict(), brief=False))


def report(
    context: JobContext, evidence: Evidence, pictures: list[Picture], baseline: str | None
) -> Verdict:
    """With no `pictures` it is brief, and draws only its findings."""
    verdict = evidence.verdict()
    if verdict.suspects:  # a comment moves their lines
        context.quoted += Sources(evidence.card).files.values()
    old = None
    if baseline:
        old = Verdict.model_validate_json(baseline)
        old = without_private(old, old.card)
    publish(verdict, context.files, brief=True, baseline=old, pictures=pictures)
    return verdict


def index(context: JobContext, verdicts: list[Verdict], tables: dict[str, TableResult]) -> None:
    publish_index(verdicts, context.files, tables)
