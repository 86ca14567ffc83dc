"""Lesions that no seat can have been tuned on."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from council.contract.card import Card
from council.contract.parts import controls
from council.contract.seat import Seat
from council.mutation.labeller import label_items
from council.mutation.matrix import assemble
from council.mutation.records import LARGE, Matrix
from council.mutation.roster import lesion
from council.mutation.shards import BOUNDARY
from council.mutation.voting import vote


def fresh_draw(card: Card, seat: Seat, seed: int, cache: Path, count: int = 12) -> Matrix:
    """The seat's votes on large boundary faults of the families and features that it claims.

    The families take turns, and each size is drawn log-uniformly from between its ladder's rungs.
    """
    rng = np.random.default_rng(seed)
    claimed = [
        f for f in controls(card).faults(card) if f.feature in (None, *seat.possible_features)
    ]
    pools = [pool for name in seat.families if (pool := [f for f in claimed if f.family == name])]
    items = {}
    for turn in range(count if pools else 0):
        pool = pools[turn % len(pools)]
        fault = pool[rng.integers(len(pool))]
        least, most = max(min(fault.sizes), LARGE), max(fault.sizes)
        item = lesion(fault, float(f"{math.exp(rng.uniform(*np.log([least, most]))):.4g}"))
        items[item.id] = item.model_copy(update={"held_out": True})
    labels = label_items(card, BOUNDARY, list(items.values()), cache)
    return assemble([labels], [vote(card, seat, BOUNDARY, [labels], cache)])
