"""How the work divides into jobs. Cheap to import, and needs nothing but the card."""

from __future__ import annotations

from typing import get_args

from council.contract.card import Card, Feature
from council.contract.record import Record

SLICES = 2


class Shard(Record):
    """A slice of the items, on the scenes that use no more than `features`.

    Where contact has files of its own, a slice is first taken on the scenes without contact, and
    that work outlives an edit of those files. A second shard then does what the first left.
    """

    name: str
    index: int
    count: int
    features: tuple[Feature, ...]  # its results depend on the files of these features alone
    after: str | None = None  # the shard that it completes

    @property
    def labels(self) -> tuple[str, ...]:
        """The shards whose labels its votes need."""
        return (self.after, self.name) if self.after else (self.name,)


def shards(card: Card, count: int = SLICES) -> list[Shard]:
    every = get_args(Feature)
    smooth = tuple(feature for feature in every if feature != "contact")
    if "contact" not in card.feature_files or "contact" not in card.features:
        return [Shard(name=f"all-{i}", index=i, count=count, features=every) for i in range(count)]
    return [
        shard
        for i in range(count)
        for shard in (
            Shard(name=f"smooth-{i}", index=i, count=count, features=smooth),
            Shard(name=f"contact-{i}", index=i, count=count, features=every, after=f"smooth-{i}"),
        )
    ]
