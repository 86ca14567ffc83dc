"""Which jobs examine a solver, and what each of them depends on."""

from __future__ import annotations

from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

from council.contract.card import Feature
from council.jobs.config import VOTING, Project, Subject
from council.jobs.files import FILES, PACKAGE
from council.jobs.keys import Keys
from council.jobs.seat import load_seat
from council.jobs.store import Job

REFERENCES = ("scipy", "mujoco-rk4")
TEMPLATES = sorted(p for p in (PACKAGE / "report" / "templates").rglob("*") if p.is_file())


class Examination:
    """The jobs of one solver."""

    def __init__(self, subject: Subject, project: Project, keys: Keys) -> None:
        self.subject, self.project, self.keys = subject, project, keys
        self.card = subject.card
        self.sources = keys.sources(self.card)

    def job(self, step: str, function: str, arguments: dict[str, Any], **depends: Any) -> Job:
        return self.keys.job(self.subject.name, step, function, arguments, **depends)

    @cached_property
    def self_test(self) -> Job:
        return self.job("self-test", "seat:self_test", {"card": self.card}, solver=self.sources)

    @cached_property
    def seats(self) -> dict[str, Job]:
        return {name: self._seat(name) for name in (*VOTING, *self.project.seats)}

    def _seat(self, name: str) -> Job:
        own = self.project.seats.get(name)
        features = get_args(Feature) if own else load_seat(name).features
        sources = self.keys.sources(self.card, features)
        return self.job(
            name,
            "seat:examine_solver",
            {"card": self.card, "seat": str(own or name)},
            solver=sources,
            files=self._seat_code(name) | self.keys.engines(*REFERENCES),
            after=[] if sources.waived else [self.self_test],
        )

    def _seat_code(self, name: str) -> frozenset[Path]:
        if own := self.project.seats.get(name):
            return self.keys.imports.closure([own.resolve()], [own.resolve().parent, Path.cwd()])
        return self.keys.code(f"council.seats.{name}")

    def report(self, *, brief: bool, baseline: Path | None = None) -> Job:
        """A `brief` report waits only for the voting seats."""
        arguments = {
            "name": self.subject.name,
            "version": self.keys.version(self.subject.name, self.card),
            "card": self.card,
            "probes": self.self_test,
            "seats": self.seats,
            "accepted": self.subject.accepted,
            "today": self._today(),
            "brief": brief,
            "baseline": baseline,
        }
        return self.job("report", "verdict:report", arguments, files=TEMPLATES)

    def _today(self) -> date:
        """The first day that is like today for each acceptance, so that only an expiry rekeys."""
        ends = [entry.expires for entry in self.subject.accepted.values() if entry.expires]
        return max((end + timedelta(1) for end in ends if end < date.today()), default=date.min)


def index(keys: Keys, reports: list[Job]) -> Job:
    verdicts = [report.folder / FILES / "verdict.json" for report in reports]
    return keys.job(
        "_all", "index", "verdict:index", {"verdicts": verdicts}, files=TEMPLATES, after=reports
    )
