"""What the referee finds. Cheap to import."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from council.audit.grade import Grade, Graded, lowest
from council.contract.record import Record

RefereeOutcome = Literal["pass", "fail", "unknown"]
ClaimOutcome = Literal["inconclusive", "does-not-fire", "shared", "distinguishes"]


class RefereeCheck(Record):
    """One named check of the referee, on one subject."""

    subject: str
    id: str
    outcome: RefereeOutcome
    reason: str
    if_failed: Grade
    remedy: str = ""  # what the seat's author or the user can do about it

    @property
    def explanation(self) -> str:
        """The reason, and then the remedy."""
        if self.remedy:
            return f"{self.reason} {self.remedy}"
        return self.reason

    @property
    def grade(self) -> Grade:
        if self.outcome == "pass":
            return "CALIBRATED"
        if self.outcome == "unknown":
            return "UNMEASURED"
        return self.if_failed


def grade_of(checks: list[RefereeCheck]) -> Grade:
    return lowest(check.grade for check in checks)


class Claim(Record):
    """A statement about the parent. It is `shared` where it is true of a rival too."""

    statement: str
    outcome: ClaimOutcome
    grade: Grade
    evidence: str

    @classmethod
    def weighed(
        cls, statement: str, holds: bool | None, shared: bool, grade: Grade, evidence: str
    ) -> Claim:
        """`holds` is its truth of the parent, or None where that is not known."""
        outcome: ClaimOutcome
        if holds is None:
            outcome = "inconclusive"
        elif not holds:
            outcome = "does-not-fire"
        elif shared:
            outcome = "shared"
        else:
            outcome = "distinguishes"
        return cls(statement=statement, outcome=outcome, grade=grade, evidence=evidence)

    def __str__(self) -> str:
        return f"{self.statement}: {self.outcome} ({self.grade}). {self.evidence}"


class Scope(Record):
    """What a pass entitles one to say."""

    sentence: str
    floors: dict[str, float | None]  # by family or quantity: the rung from which all were caught
    features: tuple[str, ...]
    envelope: dict[str, float | None]
    misses: list[str]  # the large faults of those families that it let through
    idle: list[str]  # its checks that no planted fault made fail
    coarsened: float | None = None  # the smallest size claimed, where coarse numbers raise it


class Code(Record):
    """A seat's source, as the caller found it."""

    digest: str
    solver_code: tuple[str, ...] = ()  # what it imports of the solver, or to load one


class Provenance(Record):
    code: str  # digests, from here to `seed`
    limits: str
    card: str
    roster: str
    seed: int  # of the fresh draw; it follows from `code`
    author: tuple[str, ...]  # declared, as is `tuning`; no program can verify either
    tuning: tuple[str, ...]


class Ruling(Record):
    """The referee's word on one subject. Scope and provenance are those of a voting seat."""

    subject: str
    grade: Grade
    sentence: str  # the grade, and the first reason for it
    checks: list[RefereeCheck]
    claims: list[Claim] = []
    scope: Scope | None = None
    provenance: Provenance | None = None

    @classmethod
    def on(
        cls,
        checks: list[RefereeCheck],
        claims: Sequence[Claim] = (),
        scope: Scope | None = None,
        provenance: Provenance | None = None,
    ) -> Ruling:
        grade = grade_of(checks)
        if grade == "CALIBRATED":
            why = f"it passes all {len(checks)} of the referee's checks."
        else:
            deciding = next(check for check in checks if check.grade == grade)
            why = f"{deciding.id}: {deciding.explanation}"
        return cls(
            subject=checks[0].subject,
            grade=grade,
            sentence=f"{grade}; {why}",
            checks=checks,
            claims=list(claims),
            scope=scope,
            provenance=provenance,
        )


class GradedSeat(Graded):
    ruling: Ruling


class Integrity(Record):
    checks: list[RefereeCheck] = []  # of every subject
    rulings: dict[str, Ruling] = {}  # by subject, with their checks moved to `checks`
    blind_spots: list[str] = []  # the shams that still get through, each with its countermeasure
    trust_chain: list[str] = []  # where trust ends

    def grade(self, subject: str) -> Grade:
        return self.rulings[subject].grade if subject in self.rulings else "UNMEASURED"


class ShamResult(Record):
    name: str
    text: str
    countermeasure: str  # for one that gets through
    grade: Grade
    failed: list[str]  # the named checks


class SelfAudit(Record):
    """The referee as a subject."""

    shams: list[ShamResult]
    honest: dict[str, Grade]
    rulings: list[Ruling] = []  # on the referee, and on the independence audit
