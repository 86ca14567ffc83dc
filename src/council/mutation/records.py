"""What the mutation jobs store: items, their labels, and the seats' votes on them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from council.contract.check import Outcome
from council.contract.record import Record

Kind = Literal["source", "boundary", "twin", "decoy"]
# Where probes disagree, the first of these holds.
Truth = Literal[
    "correct",  # a twin
    "faulty",  # beyond ten rounding bounds of the parent, or breaks an exact promise
    "uncompilable",
    "undrawn",  # needs a compile of its own, and the budget for those was spent
    # Raised, refused, gave NaN, ended its process or was stopped. One label serves them all, since
    # the processor's speed can decide whether an item is stopped before it raises.
    "crashed",
    "grey",  # differs, by less than a fault
    "identical",
    "unreached",
]

LARGE = 1e-3  # the smallest rung that counts in the headline rate
LETTERS: dict[Outcome, str] = {"pass": "P", "fail": "F", "inconclusive": "I", "not-applicable": "N"}
BROKE = "B"  # a failure with no judgement: the solver raised or gave NaN in the check's scenes
FAILED = ("F", BROKE)


def gravest(truths: Iterable[Truth]) -> Truth:
    return min(truths, key=get_args(Truth).index, default="unreached")


def worst_letter(letters: Iterable[str]) -> str:
    return min(letters, key="FBIPN".index, default="N")


class Item(Record):
    id: str  # stable under edits elsewhere
    kind: Kind
    family: str  # a boundary family, a source operator, a kind of twin, or a decoy's name
    site: str  # shared by a ladder's rungs and by the edits of one expression
    text: str  # a one-line diff, or a phrase
    size: float | None = None  # the rung of a ladder
    file: str = ""  # the source file of a source mutant
    feature: str | None = None  # the term that a boundary fault touches
    held_out: bool = False  # no seat may be tuned on it
    wraps_parent: bool = False  # a twin that is correct only if the parent is


class Label(Record):
    item: Item
    truth: Truth
    error: float | None = None  # the largest departure from the parent, over the size of the motion

    @property
    def voted(self) -> bool:
        return self.truth in ("faulty", "grey", "correct") or self.item.kind == "decoy"


class Labels(Record):
    """One shard's items, as the labeller's probes found them."""

    shard: str
    labels: list[Label]
    population: int = 0  # the faults that this shard's sample was drawn from
    switched_off: bool | None = None  # with no edit on, the output was the parent's bit for bit
    notes: list[str] = []  # sentences for the report


def merged(shards: Sequence[Labels]) -> list[Label]:
    """One label for each item, from all the shards that have looked at it."""
    found: dict[str, list[Label]] = {}
    for label in (label for shard in shards for label in shard.labels):
        found.setdefault(label.item.id, []).append(label)
    return [
        Label(
            item=labels[0].item,
            truth=gravest(label.truth for label in labels),
            error=max((label.error for label in labels if label.error is not None), default=None),
        )
        for labels in found.values()
    ]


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
    # By seat. `FAILED` is a catch or a false reject. "-" marks a failure that is no catch, since
    # the solver that the item was planted in does not pass that check.
    votes: dict[str, str] = {}

    @property
    def headline(self) -> bool:
        """A faulty mutant that is unsized, or on a rung of `LARGE` or more."""
        large = self.item.size is None or self.item.size >= LARGE
        return self.truth == "faulty" and self.item.kind != "decoy" and large

    def fired(self, seat: str | None = None) -> bool:
        """Whether that seat, or any, failed the item."""
        letters = self.votes.get(seat, "") if seat else "".join(self.votes.values())
        return any(letter in letters for letter in FAILED)


def floor(rows: Iterable[Row], seat: str | None) -> float | None:
    """The smallest rung from which that seat, or any, caught every faulty one of the rows."""
    faults = [(row.item.size or 0, row.fired(seat)) for row in rows if row.truth == "faulty"]
    missed = max((size for size, caught in faults if not caught), default=0)
    return min((size for size, _ in faults if size > missed), default=None)


class Matrix(Record):
    """Every item. Faulty and grey mutants, twins and decoys hold every seat's votes."""

    columns: list[Column]
    rows: list[Row]
    population: int  # the faults that could have been drawn
    switched_off: bool | None = None  # None without source mutants
    notes: list[str] = []
