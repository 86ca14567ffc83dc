"""The limit of results at halved steps or cells, and how well it is known."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array

RICHARDSON_DEPTH = 6  # convention: the most terms of a smooth error that are taken out
SAFETY = 2  # convention: an estimate's uncertainty, over its change from the level before


def size(fields: Array) -> Array:
    """The largest magnitude at each level; NaN where a level is unusable."""
    return np.abs(fields).max(axis=tuple(range(1, fields.ndim)))


class Limit(NamedTuple):
    value: Array
    uncertainty: float  # infinite where too few levels are usable


def _depth(order: int, smooth: bool) -> int:
    """How many estimates to make of each level. The first is the level as it is."""
    if smooth:
        return RICHARDSON_DEPTH
    return 2 if order == 1 else 1


def extrapolate(
    fields: Array,
    rounding: Array,
    order: int,
    smooth: bool = True,
    stride: int = 1,
    finest: bool = False,
) -> Limit:
    """The limit of `fields` (levels, ...) as the step vanishes, by repeated Richardson steps.

    Of all levels and depths it takes the entry that is best known. An entry's uncertainty is the
    rounding that reaches it plus twice its change from the level before, so it comes from the
    solver's agreement with itself and never from the answer it is compared with. A kink in the
    force leaves no series past the first order, and a ragged second-order error, for which the
    change before last must vouch as well. `rounding` is the rounding bound at each level.
    A `stride` of 2 takes out every other power, as a symmetric scheme has no more.
    With `finest`, only the entries that use the last level count.
    """
    best = Limit(fields[-1], math.inf)
    for power in range(order, order + stride * _depth(order, smooth), stride):
        if len(fields) < 2:
            break
        steps = fields[1:] - fields[:-1]
        change = size(steps)
        if not smooth:
            change_before = np.append(np.nan, change[:-1])
            change = np.maximum(change, change_before / 2)
        spread = np.fmin(SAFETY * change + rounding[1:], math.inf)  # NaN becomes infinite
        level = len(spread) - 1 if finest else int(spread.argmin())
        if spread[level] < best.uncertainty:
            best = Limit(fields[level + 1], float(spread[level]))
        gain = 1 / (2**power - 1)
        fields = fields[1:] + gain * steps
        rounding = rounding[1:] + gain * (rounding[1:] + rounding[:-1])
    return best
