"""How the work divides into jobs. Cheap to import, and needs nothing but the card."""

from __future__ import annotations

from typing import get_args

from council.contract.card import Card, Feature
from council.contract.record import Record


class Shard(Record):
    """The source mutants or the other items, on the scenes that use no more than `features`.

    Where contact has files of its own, items first face the scenes without contact, and that work
    outlives an edit of those files. A second shard then does what the first left.
    """

    name: str
    source: bool  # source mutants, or else boundary faults, twins and decoys
    features: tuple[Feature, ...] = get_args(Feature)  # its results depend on their files alone
    after: str | None = None  # the shard that it completes

    @property
    def labels(self) -> tuple[str, ...]:
        """The shards whose labels its votes need."""
        return (self.after, self.name) if self.after else (self.name,)

    @property
    def final(self) -> bool:
        return "contact" in self.features


SOURCE, BOUNDARY = Shard(name="source", source=True), Shard(name="boundary", source=False)


def splits(card: Card) -> bool:
    return "contact" in card.feature_files and "contact" in card.features


def shards(card: Card) -> list[Shard]:
    wholes = [SOURCE, BOUNDARY] if card.python else [BOUNDARY]
    if not splits(card):
        return wholes
    smooth = tuple(feature for feature in get_args(Feature) if feature != "contact")
    return [
        shard
        for whole in wholes
        for shard in (
            Shard(name=f"{whole.name}-smooth", source=whole.source, features=smooth),
            Shard(name=f"{whole.name}-contact", source=whole.source, after=f"{whole.name}-smooth"),
        )
    ]
