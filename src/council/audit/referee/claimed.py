"""The faults that a seat is held to. Unless it has a resolution, those are all the large ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from council.contract.card import Card
from council.contract.controls import Fault
from council.contract.parts import controls
from council.contract.seat import Seat
from council.mutation.records import LARGE, Row
from council.mutation.roster import lesion
from council.seats.validation.result import Resolved

# A convention: the multiples of a claimed size at which it is tried. The first is the hardest.
RUNGS = (1, 1.4, 2)


@dataclass(frozen=True)
class Claimed:
    """`resolved` is worked out from the seat's uncertainties, before any fault is planted."""

    resolved: Sequence[Resolved] | None = None

    def least(self, site: str) -> float | None:
        """The smallest size that is claimed there. None where none is."""
        if self.resolved is None:
            return LARGE
        for each in self.resolved:
            if each.size and site == f"{each.family}/{each.name}":
                return max(each.size, LARGE)
        return None

    def holds(self, row: Row) -> bool:
        least = self.least(row.item.site)
        return row.headline and least is not None and (row.item.size or least) >= least

    def faults(self, seat: Seat, card: Card) -> list[Fault]:
        """Those that can be planted in the seat's terms, each with the sizes that it claims."""
        features = (None, *seat.possible_features)
        found = []
        for fault in controls(card).faults(card):
            least = self.least(lesion(fault, LARGE).site)
            if least is None or fault.family not in seat.families or fault.feature not in features:
                continue
            sizes = {size for size in fault.sizes if size >= least}
            if self.resolved is not None:
                sizes |= {float(f"{least * rung:.3g}") for rung in RUNGS}
            found.append(replace(fault, sizes=tuple(sorted(sizes, reverse=True))))
        return found

    @property
    def too_coarse(self) -> list[Resolved]:
        return [each for each in self.resolved or () if each.too_coarse]

    @property
    def sizes(self) -> str:
        """The claimed sizes, to follow "faults"."""
        if self.resolved is None:
            return f"of size {LARGE:g} or more"
        return "of the sizes that its uncertainty resolves"


ALL_LARGE = Claimed()
