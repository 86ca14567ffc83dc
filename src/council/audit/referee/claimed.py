"""The faults that a seat is held to. Those are all the large ones that it could resolve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from council.contract.card import Card
from council.contract.controls import LADDER, Decoy, Fault
from council.contract.parts import controls
from council.contract.seat import Seat
from council.mutation.records import LARGE, Row
from council.mutation.roster import lesion
from council.seats.validation.result import Resolved

# A convention: the multiples of a claimed size at which it is tried. The first is the hardest.
RUNGS = (1, 1.4, 2)


@dataclass(frozen=True)
class Claimed:
    """Worked out before any fault is planted."""

    smallest: float = LARGE  # more only where the card's numbers are coarse
    resolved: Sequence[Resolved] | None = None  # validation's, which differ by quantity

    @classmethod
    def on(cls, card: Card, resolved: Sequence[Resolved] | None = None) -> Claimed:
        if resolved is not None:  # those allow for the numbers already
            return cls(resolved=resolved)
        return cls(max(LARGE, controls(card).resolves(card)))

    def least(self, site: str) -> float | None:
        """The smallest size that is claimed there. None where none is."""
        if self.resolved is None:
            return self.smallest
        for each in self.resolved:
            if each.size and site == f"{each.family}/{each.name}":
                return max(each.size, LARGE)
        return None

    def holds(self, row: Row) -> bool:
        least = self.least(row.item.site)
        return row.headline and least is not None and (row.item.size or least) >= least

    def covers(self, decoy: Decoy) -> bool:
        """Whether it is gross beside the claim. A weight at rest says nothing of the time step."""
        if decoy.fault is None:
            return True
        least = self.least(f"{decoy.extreme_of}/{decoy.fault}")
        return least is not None and least <= max(LADDER)

    def faults(self, seat: Seat, card: Card) -> list[Fault]:
        """Those that can be planted in the seat's terms, each with the sizes that it claims."""
        features = (None, *seat.possible_features)
        found = []
        for fault in controls(card).faults(card):
            least = self.least(lesion(fault, LARGE).site)
            if least is None or fault.family not in seat.families or fault.feature not in features:
                continue
            sizes = [size for size in fault.sizes if size >= least]
            found.append(replace(fault, sizes=tuple(dict.fromkeys(sizes + self.rungs(fault)))))
        return found

    def rungs(self, fault: Fault) -> list[float]:
        """Sizes at the edge of a claim, from which the fault's own ladder may lie far."""
        least = self.least(lesion(fault, LARGE).site)
        if least is None or self == ALL_LARGE or least < min(fault.sizes):
            return []
        return [float(f"{least * rung:.3g}") for rung in RUNGS]

    @property
    def too_coarse(self) -> list[Resolved]:
        return [each for each in self.resolved or () if each.too_coarse]

    @property
    def is_empty(self) -> bool:
        """Experiments that resolve nothing, and of which no requirement asks that they should."""
        if self.resolved is None:
            return False
        return not any(each.size or each.too_coarse for each in self.resolved)

    @property
    def sizes(self) -> str:
        """The claimed sizes, to follow "faults"."""
        if self.resolved is not None:
            return "of the sizes that its uncertainty resolves"
        why = ", which is what the card's numbers resolve" if self.smallest > LARGE else ""
        return f"of size {self.smallest:g} or more{why}"


ALL_LARGE = Claimed()
