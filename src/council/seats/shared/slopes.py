"""The order at which errors fall, as a step or a cell is halved."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check

# Conventions: how far a slope may lie under the declared order, or under it by this share. Correct
# schemes were seen to fall short by 0.11 at most, and a lost order falls short by about 1.
SLACK, SLACK_SHARE = 0.25, 0.1
STALLED = 0.1  # at a lower order, halving the step takes under 7% off an error
CLEAR = 10  # an error must be this many times its rounding bound to give a slope


class Slope(NamedTuple):
    order: float
    level: int  # the finer of its last two levels


def finest_slope(errors: Array, bounds: Array) -> Slope | None:
    """At the finest levels that stand clear of rounding. None where no two neighbours do.

    Two terms of an error can cancel near one level, and so spoil the slope after it. So the mean of
    the last two slopes counts instead, where it is higher.
    """
    clear = errors > CLEAR * bounds
    pairs = np.flatnonzero(clear[1:] & np.isfinite(errors[:-1]) & (errors[:-1] > 0))
    if not len(pairs):
        return None
    level = int(pairs[-1]) + 1
    order = np.log2(errors[level - 1] / errors[level])
    if level > 1:
        order = np.fmax(order, np.log2(errors[level - 2] / errors[level]) / 2)
    return Slope(float(order), level)


def against_order(slope: Slope, declared: float, what: str, slack: float = SLACK) -> Check:
    """`what` is the subject of the sentence, such as "The error"."""
    least = declared - max(slack, SLACK_SHARE * declared)
    return Check(
        outcome="pass" if slope.order >= least else "fail",
        measured=slope.order,
        limit=least,
        bound="at least",
        unit="order",
        limit_origin="convention",
        message=f"{what} {falling(slope.order)}, where {declared:g} is due.",
    )


def falling(order: float) -> str:
    if order < STALLED:
        return f"does not fall: its order is {order:z.2f}"
    return f"falls at order {order:.2f}"
