"""What the search is asked to mend, and the checks by which it judges an edit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from council.contract.card import Card
from council.contract.check import Check
from council.contract.run import BaseRun
from council.contract.seat import Effort, Seat, Trial
from council.mutation.ballot import References


@dataclass(frozen=True)
class Brief:
    """What is known before the search."""

    card: Card
    seats: Mapping[str, Seat]
    checks: Mapping[str, Sequence[Check]]  # by seat
    failed: Mapping[str, Check]  # by id, those that an edit must mend
    runs: Sequence[BaseRun]  # short problems, the smallest first
    shown: bool  # False where the fault is known not to show in those
    case: BaseRun | None
    references: References = field(default_factory=References)
    _plans: dict[tuple[str, Effort], list[Trial]] = field(default_factory=dict)

    @property
    def raises(self) -> bool:
        return any(check.traceback for check in self.failed.values())

    def plan(self, seat: str, effort: Effort) -> list[Trial]:
        if (seat, effort) not in self._plans:
            self._plans[seat, effort] = list(self.seats[seat].plan(self.card, effort))
        return self._plans[seat, effort]
