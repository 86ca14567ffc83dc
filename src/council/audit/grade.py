"""What a seat's word is worth. An outcome never travels without its grade."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, get_args

from council.contract.check import Outcome
from council.contract.record import Record

# Worst first: the first that applies is given.
Grade = Literal["CONTAMINATED", "HOLLOW", "DETECTOR_INADEQUATE", "UNMEASURED", "CALIBRATED"]

MEANINGS: dict[Grade, str] = {
    "CONTAMINATED": "its power was measured only on faults that it was tuned on",
    "HOLLOW": "a decoy passes, or its controls are inert, incomplete or give away their identity",
    "DETECTOR_INADEQUATE": "it misses large faults of a kind that it claims, or rejects twins",
    "UNMEASURED": "its power to catch faults has not been fully measured",
    "CALIBRATED": "it caught the planted faults that it claims, and passed the correct twins",
}


def lowest(grades: Iterable[Grade]) -> Grade:
    """The worst of them. With none, nothing was measured."""
    return min(grades, key=get_args(Grade).index, default="UNMEASURED")


class Graded(Record):
    outcome: Outcome
    grade: Grade

    @property
    def unproven(self) -> bool:
        """A pass from a battery that has not been shown able to fail."""
        return self.outcome == "pass" and self.grade != "CALIBRATED"

    def __str__(self) -> str:
        outcome = "unproven pass" if self.unproven else self.outcome.replace("-", " ")
        return f"{outcome} ({self.grade})"
