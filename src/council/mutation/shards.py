"""How the work divides into jobs. Cheap to import, and needs nothing but the card."""

from __future__ import annotations

from collections.abc import Set

from council.contract.card import Card
from council.contract.record import Record


class Shard(Record):
    """The source mutants or the other items, on all scenes or on some.

    Where a feature has files of its own, items first face the scenes without it, and that work
    outlives an edit of those files. A second shard then does what the first left.
    """

    name: str
    source: bool  # source mutants, or else boundary faults, twins and decoys
    late: str | None = None  # the feature that the work is divided by
    after: str | None = None  # the shard that it completes

    @property
    def final(self) -> bool:
        return self.late is None or self.after is not None

    @property
    def without(self) -> frozenset[str]:
        """The features that its scenes lack. Its results do not depend on their files."""
        if self.late and not self.final:
            return frozenset([self.late])
        return frozenset()

    @property
    def labels(self) -> tuple[str, ...]:
        """The shards whose labels its votes need."""
        return (self.after, self.name) if self.after else (self.name,)

    def is_late(self, features: Set[str]) -> bool:
        """Whether scenes with these features are left to the second shard."""
        return self.late in features

    def runs(self, features: Set[str]) -> bool:
        return self.final or not self.is_late(features)


SOURCE = Shard(name="source", source=True)
BOUNDARY = Shard(name="boundary", source=False)


def late_feature(card: Card) -> str | None:
    """Of the features with files of their own, the last: later ones are in fewer scenes."""
    supported = [feature for feature in card.FEATURES if feature in card.features]
    with_files = [feature for feature in supported if card.feature_files.get(feature)]
    if with_files and len(card.features) > 1:
        return with_files[-1]
    return None


def shards(card: Card) -> list[Shard]:
    late = late_feature(card)
    found = _divided(SOURCE, late) if card.python else []
    # A planted fault must not bring the late feature into the first shard's scenes.
    if late in card.FAULT_FEATURES:
        return [*found, BOUNDARY]
    return found + _divided(BOUNDARY, late)


def _divided(whole: Shard, late: str | None) -> list[Shard]:
    if late is None:
        return [whole]
    first = Shard(name=f"{whole.name}-without-{late}", source=whole.source, late=late)
    second = Shard(name=f"{whole.name}-{late}", source=whole.source, late=late, after=first.name)
    return [first, second]
