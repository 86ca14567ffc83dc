"""The truth about one shard of the planted faults and twins, found without any seat."""

from __future__ import annotations

from council.contract.card import AnyCard
from council.launcher import inside
from council.mutation.labeller import compile_switched, label
from council.mutation.records import Labels
from council.mutation.shards import Shard


def label_shard(card: AnyCard, shard: Shard, steps: int | None) -> Labels:
    return label(card, shard, inside.compiled(), steps)


def compile_ahead(card: AnyCard) -> None:
    compile_switched(card, inside.compiled())
