"""A seeded bootstrap over sites: groups of items that are not independent of each other."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError
from council.stats.inputs import Floats
from council.stats.rates import LOWER_QUANTILE, Interval

DRAWS = 999  # a convention: with the estimate itself they make a thousand
BLOCKS = 400  # a convention, which bounds the cost of a draw

Codes = NDArray[np.intp]


def group_codes(name: str, groups: ArrayLike | None, items: int) -> Codes:
    """A number from 0 for each item's group. With no groups, each item is its own."""
    if groups is None:
        return np.arange(items)
    if np.shape(groups) != (items,):
        raise InputError(f"{name} needs one entry for each of the {items} items")
    return np.unique(np.asarray(groups), return_inverse=True)[1]


@dataclass(frozen=True)
class Bootstrap:
    """A draw is a row of weights on blocks, so a statistic of sums needs one pass over the items.

    Each site is a block. Where there are more sites than blocks they are pooled at random, which
    leaves the variance of any sum as it was. The weights are Rubin's (1981): none is zero.

    No draw can hold a kind of site that was never seen. So the last weight is for one more, which
    the caller supplies, and which joins half of the draws. For a share, that is the mid-p interval.
    """

    block: Codes  # (items,)
    weights: Floats  # (draws, blocks + 1)

    @classmethod
    def over(cls, sites: Codes, seed: int, blocks: int = BLOCKS, draws: int = DRAWS) -> Bootstrap:
        random = np.random.default_rng(seed)
        count = int(sites.max()) + 1
        blocks = min(blocks, count)
        weights = random.exponential(size=(draws, blocks + 1))
        weights[::2, -1] = 0
        block_of_site = random.permutation(count) % blocks
        return cls(block_of_site[sites], weights)

    def members(self) -> list[Codes]:
        """The items of each block."""
        ends = np.bincount(self.block).cumsum()[:-1]
        return np.split(self.block.argsort(kind="stable"), ends)

    @property
    def tail(self) -> float:
        """The share of draws to leave out at each end of an interval.

        Few blocks make the draws too narrow. So it is less than 2.5%, by what Student's t asks.
        """
        blocks = self.weights.shape[1] - 1
        if blocks < 2:
            return 0.0
        student_t = scipy.special.stdtrit(blocks - 1, LOWER_QUANTILE)
        return float(scipy.special.ndtr(math.sqrt(blocks / (blocks - 1)) * student_t))

    def interval(self, draws: Floats, estimate: float) -> Interval:
        """The expanded 95% percentile interval (Hesterberg, 2015)."""
        low, high = np.nanquantile(draws, [self.tail, 1 - self.tail])
        return min(float(low), estimate), max(float(high), estimate)
