"""All that the council found about one solver. Every page and summary is rendered from this."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field, ValidationError

from council.audit.accepted import Review
from council.audit.agreement import Agreement
from council.audit.grade import Grade, Graded
from council.audit.independence_records import Independence
from council.audit.referee.records import Integrity
from council.audit.rollup import Vote
from council.contract.card import AnyCard
from council.contract.check import Check
from council.contract.reach import Reach
from council.contract.record import Record
from council.diagnosis.records import SELF_TEST, Diagnosis, Suspect
from council.errors import InputError
from council.mutation.own_records import OwnTests
from council.mutation.power import Faults, Power
from council.seats.sensitivity.result import Sensitivity
from council.seats.validation.result import Validation


class Examined(Record):
    """What one seat asked, and what its checks gave."""

    question: str
    blind_spot: str
    checks: list[Check] = []
    steps: int = 0  # the solver's steps that it took
    reach: Reach = {}  # of the runs behind its passes and failures
    note: str = ""  # the seat's result in a sentence, where its checks do not say it


class VotingSeat(Vote, Examined):
    """A seat with an outcome. `counts` says whether that entered the roll-up."""

    accepted: list[str] = []  # failed checks that count as passes
    worthless: list[str] = []  # checks whose pass does not count, since they were not admitted

    @property
    def tally(self) -> str:
        """The checks that applied, as in "2 failed, 9 passed"."""
        outcomes = [check.outcome for check in self.checks]
        counts = {
            "failed": outcomes.count("fail") - len(self.accepted),
            "accepted": len(self.accepted),
            "undecided": outcomes.count("inconclusive"),
            "passed": outcomes.count("pass") - len(self.worthless),
            "worthless": len(self.worthless),
        }
        return ", ".join(f"{number} {word}" for word, number in counts.items() if number)


class Adviser(Examined):
    """A seat that locates errors and cannot give an outcome."""

    grade: Grade


class Seats(Record):
    """The seven, in their order, and then the user's own."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, VotingSeat] = Field(init=False)

    manufactured: VotingSeat
    metamorphic: VotingSeat
    validation: VotingSeat
    mutation: VotingSeat
    sensitivity: Adviser
    conservation: VotingSeat
    differential: VotingSeat

    def voting(self) -> dict[str, VotingSeat]:
        return {name: seat for name, seat in self if name not in ("mutation", "sensitivity")}


class Uncounted(Record):
    items: Literal[0] = 0
    n_eff: None = None


class Unaudited(Record):
    """Stands for `Independence` where no faults were planted."""

    false_accept: Uncounted = Uncounted()
    false_reject: Uncounted = Uncounted()


class Unchecked(Record):
    """Something that nobody checked."""

    topic: str
    text: str


class Verdict(Graded):
    format: Literal[1]
    solver: str
    version: str  # a digest of the solver's sources
    claim: str  # what the outcome entitles one to say
    card: AnyCard
    seats: Seats
    unchecked: list[Unchecked]
    faults: Faults
    independence: Independence | Unaudited
    integrity: Integrity
    validation: Validation
    probes: list[Check] = []  # the adapter self-test, which never votes
    accepted: list[Review] = []
    power: Power | None = None
    sensitivity: Sensitivity | None = None
    agreement: Agreement | None = None
    diagnosis: Diagnosis | None = None
    suspects: list[Suspect] = []  # likeliest first; empty where there is no good lead
    own_tests: OwnTests | None = None

    @classmethod
    def read(cls, path: Path) -> Verdict:
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; give a run's verdict.json") from None
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the file"
            raise InputError(
                f"{path} is no verdict of format 1 ({place}: {first['msg']}); "
                "give a run's verdict.json"
            ) from None

    def checks(self) -> dict[str, Check]:
        """The voting seats' checks, by their stable ids."""
        by_id = {}
        for name, seat in self.seats.voting().items():
            for check in seat.checks:
                by_id[f"{name}/{check.id}"] = check
        return by_id

    def findings(self) -> list[tuple[str, Check]]:
        """Every failed vote: the one that says most, then the seats in turn, the accepted last."""
        ranked = []
        for name, seat in self.seats.voting().items():
            failed = [check for check in seat.checks if check.outcome == "fail"]
            for rank, check in enumerate(sorted(failed, key=_severity)):
                id = f"{name}/{check.id}"
                order = (self.accepts(id), id != self._lead, rank)
                ranked.append((order, id, check))
        ranked.sort(key=lambda entry: entry[0])
        return [(id, check) for _, id, check in ranked]

    @property
    def _lead(self) -> str:
        return self.diagnosis.lead if self.diagnosis else ""

    def all_checks(self) -> dict[str, Check]:
        """With the probes of the self-test."""
        return self.checks() | {f"{SELF_TEST}/{probe.id}": probe for probe in self.probes}

    def all_findings(self) -> list[tuple[str, Check]]:
        """As `findings`, with those of the self-test."""
        probes = [(f"{SELF_TEST}/{probe.id}", probe) for probe in self.failed_probes()]
        found = [*self.findings(), *probes]
        return sorted(found, key=lambda each: (self.accepts(each[0]), each[0] != self._lead))

    def failed_probes(self) -> list[Check]:
        """The self-test's findings."""
        return [probe for probe in self.probes if probe.outcome == "fail"]

    def reported(self) -> list[str]:
        """The self-test's figures for the first screen, such as what the step costs."""
        sentences = [probe.message for probe in self.probes if probe.reason == "reported"]
        if sentences and self.outcome == "fail":
            sentences[-1] += " These figures assume the right forces, so a fault can distort them."
        return sentences

    def doubts(self) -> list[tuple[str, Check]]:
        """The undecided checks: the first one for each reason."""
        first: dict[str, tuple[str, Check]] = {}
        for id, check in self.checks().items():
            if check.outcome == "inconclusive":
                first.setdefault(check.message, (id, check))
        return list(first.values())

    def review(self, id: str) -> Review | None:
        return next((review for review in self.accepted if review.id == id), None)

    def accepts(self, id: str) -> bool:
        return any(review.id == id and review.status == "accepted" for review in self.accepted)


def _severity(check: Check) -> float:
    """Lower is worse. A breakdown comes first, and a miss of an exact promise has no ratio."""
    if check.measured is None:
        return -math.inf
    if not (check.measured and check.limit):
        return -1.0
    ratio = abs(check.measured / check.limit)
    return -(ratio if check.bound == "at most" else 1 / ratio)
