"""Boundary faults that no seat can have been tuned on."""

from __future__ import annotations

import math
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from council.contract.card import Card
from council.contract.controls import Fault
from council.contract.seat import Seat
from council.mutation.labeller import label_items
from council.mutation.matrix import assemble
from council.mutation.records import LARGE, Matrix
from council.mutation.roster import lesion
from council.mutation.shards import BOUNDARY
from council.mutation.voting import vote


def fresh_draw(
    card: Card, seat: Seat, claimed: list[Fault], seed: int, cache: Path, count: int = 12
) -> Matrix:
    """The seat's votes on large boundary faults of the kinds and sizes that it claims.

    The families take turns, and each size is drawn log-uniformly from between its ladder's rungs.
    A fault's vote ends at the first check that catches it.
    """
    rng = np.random.default_rng(seed)
    pools = _by_family(seat, claimed)
    items = {}
    for pool in islice(cycle(pools), count):
        fault = pool[rng.integers(len(pool))]
        item = lesion(fault, _draw_size(fault, rng))
        items[item.id] = item.model_copy(update={"held_out": True})
    labels = label_items(card, BOUNDARY, list(items.values()), cache)
    return assemble([labels], [vote(card, seat, BOUNDARY, [labels], cache, until_caught=True)])


def _by_family(seat: Seat, claimed: list[Fault]) -> list[list[Fault]]:
    """The faults of each of the seat's families that has any."""
    pools = []
    for family in seat.families:
        pool = [fault for fault in claimed if fault.family == family]
        if pool:
            pools.append(pool)
    return pools


def _draw_size(fault: Fault, rng: np.random.Generator) -> float:
    least = max(min(fault.sizes), LARGE)
    most = max(fault.sizes)
    log_least, log_most = np.log([least, most])
    size = math.exp(rng.uniform(log_least, log_most))
    return float(f"{size:.4g}")  # short enough to stand whole in the item's id
