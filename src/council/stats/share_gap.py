"""The interval of an observed share less the share that is fitted to the same votes.

It is built from an interval of each, and their correlation. That follows Newcombe (Stat. Med. 17,
2635, 1998) and Zou and Donner (Stat. Med. 27, 1693, 2008).
"""

from __future__ import annotations

import math

import numpy as np

from council.stats.bootstrap import FEW, Codes
from council.stats.inputs import Floats
from council.stats.rates import Interval, mid_p_bound, rare_bound, unseen_share

_NO_VARIANCE = 1e-12  # a convention: a variance below this share of the square is rounding


def is_rare(observed: Floats, site: Codes) -> bool:
    return _sites_with(observed, site) < FEW


def gap_interval(
    observed: Floats, fitted: Floats, site: Codes, null_correlation: float
) -> Interval:
    """The means of `observed` and `fitted`, which hold a figure for each item, are the two shares.

    A handful of events overstates their correlation, so it is then drawn to `null_correlation`.
    """
    seen = float(observed.mean())
    expected = float(fitted.mean().clip(0, 1))
    moves_seen = np.bincount(site, observed - seen) / len(site)
    moves_expected = np.bincount(site, fitted - expected) / len(site)
    spreads = float(np.linalg.norm(moves_seen) * np.linalg.norm(moves_expected))
    correlation = 0.0
    if 0 < seen < 1 and spreads:
        correlation = min(float(moves_seen @ moves_expected) / spreads, 1)

    size = _size(seen, moves_seen)
    seen_low, seen_high = _mid_p_interval(seen, size)
    expected_low, expected_high = _mid_p_interval(expected, _size(expected, moves_expected))
    events, sites = _sites_with(observed, site), len(moves_seen)
    if events < FEW:
        correlation = (events * correlation + FEW * null_correlation) / (events + FEW)
        seen_low = max(seen_low, rare_bound(seen, size, sites))
        seen_high = max(seen_high, unseen_share(sites))

    def reach(first: float, second: float) -> float:
        return math.sqrt((first - second) ** 2 + 2 * (1 - correlation) * first * second)

    down = reach(seen - seen_low, expected_high - expected)
    up = reach(seen_high - seen, expected - expected_low)
    return seen - expected - down, seen - expected + up


def _sites_with(observed: Floats, site: Codes) -> int:
    return int(np.count_nonzero(np.bincount(site, observed)))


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
