"""The interval of an observed share less the share that is fitted to the same votes.

It is built from an interval of each, and their correlation, after Newcombe (Stat. Med. 17, 2635,
1998) and Zou and Donner (Stat. Med. 27, 1693, 2008). They pair each margin with the other share's
opposite one. That covers too little where both shares are skewed and closely correlated.
"""

from __future__ import annotations

import math

import numpy as np

from council.stats.bootstrap import Codes
from council.stats.inputs import Floats
from council.stats.rates import Interval, mid_p_bound, rare_bound, unseen_share

_NO_VARIANCE = 1e-12  # a convention: a variance below this share of the square is rounding


def gap_interval(observed: Floats, fitted: Floats, site: Codes) -> Interval:
    """`observed` and `fitted` hold a figure for each item. Their means are the two shares."""
    seen = float(observed.mean())
    expected = float(fitted.mean().clip(0, 1))
    moves_seen = np.bincount(site, observed - seen) / len(site)
    moves_expected = np.bincount(site, fitted - expected) / len(site)
    spreads = float(np.linalg.norm(moves_seen) * np.linalg.norm(moves_expected))
    correlation = 0.0
    if 0 < seen < 1 and spreads:
        correlation = float(np.clip(moves_seen @ moves_expected / spreads, -1, 1))

    size = _size(seen, moves_seen)
    seen_low, seen_high = _mid_p_interval(seen, size)
    expected_low, expected_high = _mid_p_interval(expected, _size(expected, moves_expected))
    sites = len(moves_seen)
    seen_low = max(seen_low, rare_bound(seen, size, sites))
    seen_high = max(seen_high, unseen_share(sites))

    def reach(own: float, same_way: float, other_way: float) -> float:
        """The fitted share errs partly with the observed one, and partly by itself."""
        follows = same_way if correlation > 0 else other_way
        return math.hypot(own - correlation * follows, math.sqrt(1 - correlation**2) * other_way)

    below, above = expected - expected_low, expected_high - expected
    down = reach(seen - seen_low, below, above)
    up = reach(seen_high - seen, above, below)
    return seen - expected - down, seen - expected + up


def _size(share: float, moves: Floats) -> float:
    """The number of independent items whose share varies as much. Each site `moves` it a little."""
    sites = len(moves)
    variance = float(moves @ moves)
    varies = variance > _NO_VARIANCE * (share / sites) ** 2 > 0
    if sites < 2 or share >= 1 or not varies:
        return sites  # the variance says nothing, so each site counts once
    return share * (1 - share) / variance * (sites - 1) / sites


def _mid_p_interval(share: float, size: float) -> Interval:
    high = 1 - mid_p_bound(1 - share, size)
    return mid_p_bound(share, size), max(high, share)
