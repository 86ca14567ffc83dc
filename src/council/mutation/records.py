"""What the mutation jobs store: items, their labels, and the seats' votes on them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from council.contract.check import Outcome
from council.contract.record import Record

ItemKind = Literal["source", "boundary", "twin", "decoy"]
# Where probes disagree, the first of these holds.
Truth = Literal[
    "unvetted",  # a generated twin that the labeller did not find correct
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

LARGE = 1e-3  # the smallest rung that counts in the headline rate; a convention

# A vote is stored as one letter for each check.
PASS = "P"
FAIL = "F"
INCONCLUSIVE = "I"
NOT_APPLICABLE = "N"
BROKE = "B"  # a failure with no judgement: the solver raised or gave NaN in the check's scenes
NO_CATCH = "-"  # a failure of a check that the parent does not pass either

LETTERS: dict[Outcome, str] = {
    "pass": PASS,
    "fail": FAIL,
    "inconclusive": INCONCLUSIVE,
    "not-applicable": NOT_APPLICABLE,
}
FAILED = (FAIL, BROKE)
_WORST_FIRST = (FAIL, BROKE, INCONCLUSIVE, PASS, NOT_APPLICABLE)


def gravest(truths: Iterable[Truth]) -> Truth:
    return min(truths, key=get_args(Truth).index, default="unreached")


def worst_letter(letters: Iterable[str]) -> str:
    return min(letters, key=_WORST_FIRST.index, default=NOT_APPLICABLE)


class Item(Record):
    id: str  # stable under edits elsewhere
    kind: ItemKind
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
    error: float | None = None  # from the parent, over the motion; up to the first faulty probe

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
    unreached: list[str] | None = None  # the ids of the statements that no probe ran, if known
    reached_by_growth: list[str] = []  # a second shard does not grow the first one's probes again


def merged(shards: Sequence[Labels]) -> list[Label]:
    """One label for each item, from all the shards that have looked at it."""
    by_item: dict[str, list[Label]] = {}
    for shard in shards:
        for label in shard.labels:
            by_item.setdefault(label.item.id, []).append(label)
    return [_joined(labels) for labels in by_item.values()]


def _joined(labels: Sequence[Label]) -> Label:
    truth = gravest(label.truth for label in labels)
    errors = [label.error for label in labels if label.error is not None]
    return Label(item=labels[0].item, truth=truth, error=max(errors, default=None))


class Votes(Record):
    """One seat on one shard. Outcomes are `LETTERS`, one for each check."""

    seat: str
    shard: str
    checks: list[str]
    parent: str
    rows: dict[str, str]  # by item id
    stand_in: str = ""  # as `parent` and `rows`, for the trials of the checks that the parent fails
    stand_in_rows: dict[str, str] = {}
    unreached: list[str] | None = None  # the ids of the statements that its short plan never ran


class Column(Record):
    seat: str
    checks: list[str]
    parent: str  # the parent's outcomes on the short plan
    borrowed: list[str] = []  # checks that the parent fails, whose votes come from the stand-in


class Row(Label):
    # By seat, a letter for each check. One of `FAILED` is a catch, or on a twin a false reject.
    votes: dict[str, str] = {}

    @property
    def headline(self) -> bool:
        """A faulty mutant that is unsized, or on a rung of `LARGE` or more."""
        large = self.item.size is None or self.item.size >= LARGE
        return self.truth == "faulty" and self.item.kind != "decoy" and large

    def letters(self, seat: str | None = None) -> str:
        """That seat's votes, or those of all."""
        if seat:
            return self.votes.get(seat, "")
        return "".join(self.votes.values())

    def fired(self, seat: str | None = None) -> bool:
        """Whether that seat, or any, failed the item."""
        letters = self.letters(seat)
        return any(letter in letters for letter in FAILED)


def floor(rows: Iterable[Row], seat: str | None) -> float | None:
    """The smallest rung from which that seat, or any, caught every faulty one of the rows."""
    faulty = [row for row in rows if row.truth == "faulty"]
    missed = [row for row in faulty if not row.fired(seat)]
    largest_missed = max((row.item.size or 0 for row in missed), default=0)
    sizes = [row.item.size or 0 for row in faulty]
    return min((size for size in sizes if size > largest_missed), default=None)


class Matrix(Record):
    """Every item. Faulty and grey mutants, twins and decoys hold every seat's votes."""

    columns: list[Column]
    rows: list[Row]
    population: int  # the faults that could have been drawn
    switched_off: bool | None = None  # None without source mutants
    unreached: list[str] = []  # the ids of the statements that no probe and no short plan ran
    notes: list[str] = []
