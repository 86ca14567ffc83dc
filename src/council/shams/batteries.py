"""A small battery that is run in this process, so that a sham can tamper with any part of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from council.audit.referee.battery import Battery, SeatVotes, seed_of
from council.audit.referee.claimed import ALL_LARGE
from council.audit.referee.records import Code
from council.audit.referee.reruns import Plant, rerun
from council.contract.particles.card import ParticleCard
from council.contract.seat import Seat
from council.contract.solver import Solver
from council.domains.particles.boundary import faults
from council.mutation.ballot import Ballot, References, letters
from council.mutation.fresh import fresh_draw
from council.mutation.labeller import label_items
from council.mutation.matrix import assemble
from council.mutation.parent import open_textbook
from council.mutation.records import Item, Label, Labels, Matrix, Votes
from council.mutation.roster import lesion, plant, roster
from council.mutation.shards import BOUNDARY
from council.shams.parent import CARD
from council.transports.load import open_solver

CODE = Code(digest="catalogue")
_TWIN_STRIDE = 9  # a convention, for speed: one twin in so many is kept


@dataclass
class BatteryMaker:
    """Makes the battery of any seat, and labels each lesion only once.

    Open it in a process of its own: it takes over how numba caches.
    """

    cache: Path
    parent: Solver = field(default_factory=lambda: open_solver(CARD))
    _draws: dict[object, Sequence[Label]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        open_textbook(CARD, self.cache)
        items = roster(CARD, None, BOUNDARY).items
        twins = [item for item in items if item.kind == "twin"]
        decoys = [item for item in items if item.kind == "decoy"]
        self._controls = self._labelled(twins[::_TWIN_STRIDE] + decoys)

    def _labelled(self, items: Sequence[Item]) -> list[Label]:
        return label_items(CARD, BOUNDARY, items, self.cache).labels

    def _ladders(self, family: str) -> Sequence[Label]:
        if family not in self._draws:
            lesions = []
            for fault in faults(CARD):
                if fault.family == family:
                    lesions += [lesion(fault, size) for size in fault.sizes]
            self._draws[family] = self._labelled(lesions)
        return self._draws[family]

    def battery(self, make: Callable[[], Seat], planted: Plant = plant) -> Battery:
        """The seat is made afresh for each part, as it is for each job of a run."""
        seat = make()
        labels = list(self._controls)
        for family in dict.fromkeys(("drag", *seat.families)):
            labels += self._ladders(family)
        matrix = self._matrix(seat, labels, planted)
        fresh = SeatVotes(seat, self._matrix(make(), self._fresh(seat), planted))
        reruns = rerun(make(), self.parent, SeatVotes(seat, matrix).rivals(), planted)
        items = [label.item for label in labels]
        return Battery(seat, matrix, CARD, CODE, items, reruns, fresh, seed_of(CODE))

    def _fresh(self, seat: Seat) -> Sequence[Label]:
        key = (seat.families, seat.features)
        if key not in self._draws:
            idle = replace(seat, plan=lambda card, effort: [])
            rows = fresh_draw(
                CARD, idle, ALL_LARGE.faults(idle, CARD), seed_of(CODE), self.cache
            ).rows
            self._draws[key] = [
                Label(item=row.item, truth=row.truth, error=row.error) for row in rows
            ]
        return self._draws[key]

    def _matrix(self, seat: Seat, labels: Sequence[Label], planted: Plant) -> Matrix:
        ballots: dict[str, Ballot] = {}

        def ballot(card: ParticleCard) -> Ballot:
            key = card.model_dump_json()
            if key not in ballots:
                ballots[key] = Ballot(seat, card, References())
            return ballots[key]

        def row(item: Item | None) -> str:
            solver = planted(item, self.parent) if item else self.parent
            return letters(
                ballot(CARD).checks, [part(solver) for part in ballot(solver.card).parts]
            )

        votes = Votes(
            seat=seat.name,
            shard=BOUNDARY.name,
            checks=ballot(CARD).checks,
            parent=row(None),
            rows={label.item.id: row(label.item) for label in labels if label.voted},
        )
        return assemble([Labels(shard=BOUNDARY.name, labels=list(labels))], [votes])
