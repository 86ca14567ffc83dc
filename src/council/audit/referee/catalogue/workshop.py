"""A small battery that is run in this process, so that a sham can tamper with any part of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from council.audit.referee.battery import Ballots, Battery, seed_of
from council.audit.referee.catalogue.target import CARD
from council.audit.referee.hearing import Plant, hear
from council.audit.referee.records import Code
from council.contract.card import Card
from council.contract.seat import Seat
from council.contract.solver import Solver
from council.mutation.ballot import Ballot, References, letters
from council.mutation.bench import open_textbook
from council.mutation.boundary import faults
from council.mutation.fresh import fresh_draw
from council.mutation.labeller import label_items
from council.mutation.matrix import assemble
from council.mutation.records import Item, Label, Labels, Matrix, Votes
from council.mutation.roster import lesion, plant, roster
from council.mutation.shards import BOUNDARY
from council.solvers.load import open_solver

CODE = Code(digest="catalogue")
_FAMILIES = ("drag", "clamp", "dead-zone", "leaked-state", "axis-bias")  # that its seats claim
_EVERY = 9  # of the twins, one in so many


@dataclass
class Workshop:
    """Open it in a process of its own: it takes over how numba caches."""

    cache: Path
    solver: Solver = field(default_factory=lambda: open_solver(CARD))
    _draws: dict[object, Sequence[Label]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        open_textbook(CARD, self.cache)
        others = [item for item in roster(CARD, None, BOUNDARY).items if item.kind != "boundary"]
        self.items = [
            *(lesion(f, size) for f in faults(CARD) if f.family in _FAMILIES for size in f.sizes),
            *[item for item in others if item.kind == "twin"][::_EVERY],
            *(item for item in others if item.kind == "decoy"),
        ]
        self.labels = label_items(CARD, BOUNDARY, self.items, self.cache).labels

    def battery(self, make: Callable[[], Seat], planted: Plant = plant) -> Battery:
        """The seat is made afresh for each part, as it is for each job of a run."""
        seat = make()
        labels = [
            label
            for label in self.labels
            if label.item.kind != "boundary" or label.item.family in ("drag", *seat.families)
        ]
        matrix = self._matrix(seat, labels, planted)
        fresh = Ballots(seat, self._matrix(make(), self._fresh(seat), planted))
        hearing = hear(make(), self.solver, Ballots(seat, matrix).rivals(), planted)
        items = [label.item for label in labels]
        return Battery(seat, matrix, CARD, CODE, items, hearing, fresh, seed_of(CODE))

    def _fresh(self, seat: Seat) -> Sequence[Label]:
        if (key := (seat.families, seat.features)) not in self._draws:
            idle = replace(seat, plan=lambda card, effort: [])
            rows = fresh_draw(CARD, idle, seed_of(CODE), self.cache).rows
            self._draws[key] = [Label(item=r.item, truth=r.truth, error=r.error) for r in rows]
        return self._draws[key]

    def _matrix(self, seat: Seat, labels: Sequence[Label], planted: Plant) -> Matrix:
        ballots: dict[str, Ballot] = {}

        def ballot(card: Card) -> Ballot:
            if (key := card.model_dump_json()) not in ballots:
                ballots[key] = Ballot(seat, card, References())
            return ballots[key]

        def row(item: Item | None) -> str:
            solver = planted(item, self.solver) if item else self.solver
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
