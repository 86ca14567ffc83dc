"""What the mutation jobs store: items, their labels, and the seats' votes on them."""

from __future__ import annotations

from typing import Literal

from council.contract.check import Outcome
from council.contract.record import Record

Kind = Literal["source", "boundary", "twin", "decoy"]
Truth = Literal[
    "faulty",  # beyond ten rounding bounds of the parent, or breaks an exact promise
    "grey",  # differs, by less
    "correct",  # a twin
    "identical",
    "unreached",
    "crashed",
    "runaway",
    "uncompilable",
    "undrawn",  # needs a compile of its own, and the budget for those was spent
]

LARGE = 1e-3  # the smallest rung that counts in the headline rate
LETTERS: dict[Outcome, str] = {"pass": "P", "fail": "F", "inconclusive": "I", "not-applicable": "N"}


class Item(Record):
    id: str  # stable under edits elsewhere
    kind: Kind
    family: str  # a boundary family, a source operator, a kind of twin, or a decoy's name
    site: str  # shared by a ladder's rungs and by the edits of one expression
    text: str  # a one-line diff, or a phrase
    size: float | None = None  # the rung of a ladder
    file: str = ""  # the source file of a source mutant
    held_out: bool = False  # no seat may be tuned on it


class Label(Record):
    item: Item
    truth: Truth
    error: float | None = None  # the largest departure from the parent, over the size of the motion


class Labels(Record):
    """One shard's items, as the labeller's probes found them."""

    shard: str
    labels: list[Label]
    population: int  # the faults that this shard's sample was drawn from
    notes: list[str] = []  # sentences for the report


class Votes(Record):
    """One seat on one shard. Outcomes are `LETTERS`, one for each check."""

    seat: str
    shard: str
    checks: list[str]
    parent: str
    rows: dict[str, str]  # by item id
    stand_in: str = ""  # as `parent` and `rows`, for the trials of the checks that the parent fails
    stand_in_rows: dict[str, str] = {}


class Column(Record):
    seat: str
    checks: list[str]
    parent: str  # the unchanged solver's outcomes on the short plan
    borrowed: list[str] = []  # checks that the parent fails, whose votes come from the stand-in


class Row(Label):
    # By seat. "F" is a catch or a false reject. "-" marks a failure that counts as neither, since
    # the solver that the item was planted in does not pass that check.
    votes: dict[str, str] = {}

    @property
    def headline(self) -> bool:
        """A faulty mutant that is unsized, or on a rung of `LARGE` or more."""
        large = self.item.size is None or self.item.size >= LARGE
        return self.truth == "faulty" and self.item.kind != "decoy" and large

    def fired(self, seat: str | None = None) -> bool:
        """Whether that seat, or any, failed the item."""
        return "F" in (self.votes.get(seat, "") if seat else "".join(self.votes.values()))


class Matrix(Record):
    """Every item. Those that are faulty, grey or correct, and the decoys, hold every seat's votes."""

    columns: list[Column]
    rows: list[Row]
    population: int  # the faults that could have been drawn
    notes: list[str] = []
