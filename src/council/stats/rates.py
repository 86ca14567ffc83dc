"""A proportion that names its denominator and carries its interval."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Interval = tuple[float, float]

# The quantiles at the ends of a two-sided 95% interval, the conventional level.
LOWER_QUANTILE = 0.025
UPPER_QUANTILE = 0.975
TEST_LEVEL = 0.05  # the conventional level of a test
_FINEST_SHARE = 1e-15  # to which the end of an interval is found; near the rounding of 1

# A tail counts this part of the chance of the observed count itself (Lancaster, 1961).
MID_P = 0.5
LUMPY = 5 / 7  # for a count of few values: a tail of 5% then never holds more than 7%


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    value: float | None  # None where there is nothing to count
    low: float
    high: float


def rate(count: int, total: int) -> Rate:
    """`count` of `total`, with the exact two-sided 95% interval of Clopper and Pearson."""
    count, total = int(count), int(total)
    if not 0 <= count <= total:
        raise ValueError(f"a count of {count} does not lie between 0 and {total}")
    share = count / total if total else None
    low, high = _exact(count, total)
    return Rate(count, total, share, low, high)


def rate_over_sites(hits: ArrayLike, sites: ArrayLike) -> Rate:
    """As `rate`, for items that go together within a site, such as the rungs of a ladder.

    The interval is the mid-p one of a smaller sample with the same variance, made smaller again
    where few sites estimate that variance (Korn and Graubard, 1998). It covers about 95%, where
    the exact one covers more.
    """
    hit = np.asarray(hits, dtype=bool)
    site = np.unique(np.asarray(sites), return_inverse=True)[1]
    items, counts = np.bincount(site), np.bincount(site, hit)
    count, total = int(hit.sum()), len(hit)
    if not total:
        return rate(0, 0)
    share = count / total
    as_one = total**2 / int(items @ items)  # the sample's size, were all items of a site the same
    if count in (0, total) or len(items) == 1:  # the variance says nothing
        return Rate(count, total, share, *_exact(share * as_one, as_one))

    unseen = unseen_share(as_one)
    all_or_none = bool(((counts == 0) | (counts == items)).all())
    size = as_one
    if not all_or_none:
        size = min(_jackknife_size(counts, items), _correlation_size(counts, items, as_one), total)
        size = max(size, as_one)
    t_items, t_sites = scipy.special.stdtrit([total - 1, max(as_one - 1, 1)], UPPER_QUANTILE)
    cautious_size = max(size * (t_items / t_sites) ** 2, as_one)

    def lowest(share: float) -> float:
        bound = mid_p_bound(share, cautious_size)
        if bound < unseen:
            bound = rare_bound(share, size, as_one, LUMPY if all_or_none else MID_P)
        return min(bound, 1 - unseen)

    return Rate(count, total, share, lowest(share), 1 - lowest(1 - share))


def _jackknife_size(counts: NDArray[np.number], items: NDArray[np.intp]) -> float:
    """The number of independent items whose share varies as much, by leaving out each site."""
    sites, total = len(items), items.sum()
    share = counts.sum() / total
    moves = (counts - share * items) / (total - items)
    variance = moves @ moves * (sites - 1) / sites
    return float(share * (1 - share) / variance) if variance else math.inf


def _correlation_size(counts: NDArray[np.number], items: NDArray[np.intp], as_one: float) -> float:
    """The same by Kish's design effect, from how often the items of one site disagree.

    Unlike the jackknife, it is not flattered when the largest sites happen to have no miss.
    """
    sites, total = len(items), items.sum()
    share = counts.sum() / total
    within = (counts * (items - counts) / items).sum() / (total - sites)
    # The share's variance is a part of pq: 1 / as_one, less what disagreement within sites saves.
    saved = within / (share * (1 - share)) * (1 / as_one - 1 / total)
    if saved >= 1 / as_one:
        return math.inf
    return float((1 - saved) / (1 / as_one - saved))


def unseen_share(sites: float) -> float:
    """How common a kind of site can be, and yet be absent from so many. No interval excludes it."""
    return _exact(0, sites)[1]


def rare_bound(share: float, size: float, sites: float, own_part: float = LUMPY) -> float:
    """The lower end for a rare outcome.

    A truth below `unseen_share` is never missed from the other side, so this side may take the
    whole 5%, as in Sterne's (1954) interval.
    """
    one_sided = mid_p_bound(share, size, TEST_LEVEL, own_part)
    return min(one_sided, unseen_share(sites))


def mid_p_bound(
    share: float, size: float, tail: float = LOWER_QUANTILE, own_part: float = MID_P
) -> float:
    """The lowest chance under which `share` of `size` items is not in the upper `tail`.

    An outcome that always occurred keeps its exact bound, as in `rate`.
    """
    count, others = share * size, (1 - share) * size
    if not count:
        return 0.0
    if not others:
        return float(tail ** (1 / count))

    def excess(chance: float) -> float:
        as_many = scipy.special.betainc(count, others + 1, chance)
        more = scipy.special.betainc(count + 1, others, chance)
        return float(own_part * as_many + (1 - own_part) * more - tail)

    return min(float(scipy.optimize.brentq(excess, 0, 1, xtol=_FINEST_SHARE)), share)


def _exact(count: float, total: float) -> Interval:
    low, high = 0.0, 1.0
    if count:
        low = float(scipy.special.betaincinv(count, total - count + 1, LOWER_QUANTILE))
    if count < total:
        high = float(scipy.special.betaincinv(count + 1, total - count, UPPER_QUANTILE))
    return low, high
