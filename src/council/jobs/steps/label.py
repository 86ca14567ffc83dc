"""The truth about one shard of the planted faults and twins, found without any seat."""

from __future__ import annotations

from council.contract.card import Card
from council.jobs.compiled import ensure_built
from council.jobs.files import COMPILED
from council.mutation.labeller import label
from council.mutation.records import Labels
from council.mutation.shards import Shard


def label_shard(card: Card, shard: Shard, steps: int | None) -> Labels:
    ensure_built(card)
    return label(card, shard, COMPILED.resolve(), steps)
