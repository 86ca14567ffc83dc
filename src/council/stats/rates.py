"""A proportion that names its denominator and carries its interval."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Interval = tuple[float, float]

# The quantiles at the ends of a two-sided 95% interval, the conventional level.
LOWER_QUANTILE = 0.025
UPPER_QUANTILE = 0.975
_FINEST_SHARE = 1e-15  # to which the end of an interval is found; near the rounding of 1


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

    The interval is that of a smaller sample with the same variance, made smaller again where few
    sites estimate that variance (Korn and Graubard, 1998). The variance is the jackknife's, and
    unequal sites count as fewer, or large ones would narrow it (Bell and McCaffrey, 2002).
    """
    hit = np.asarray(hits, dtype=bool)
    site = np.unique(np.asarray(sites), return_inverse=True)[1]
    count, total = int(hit.sum()), len(hit)
    groups = int(site.max(initial=-1)) + 1
    if groups == total:
        return rate(count, total)
    share = count / total
    size = float(groups)  # where all items agree the variance says nothing: each site counts once
    if 0 < count < total and groups > 1:
        size = _effective_size(hit, site, groups)
    low, high = _exact(share * size, size)
    # A kind of site that was never met may fail as a whole, however well the others did.
    unseen = rate(0, groups).high
    return Rate(count, total, share, min(low, 1 - unseen), max(high, unseen))


def _effective_size(hit: NDArray[np.bool_], site: NDArray[np.intp], groups: int) -> float:
    share, total = hit.mean(), len(hit)
    items = np.bincount(site)
    as_one = total**2 / (items**2).sum()  # the sample's size, were all items of a site the same
    without_site = np.bincount(site, hit - share) / (total - items)  # how far the share then moves
    variance = (without_site**2).sum() * (groups - 1) / groups
    size = share * (1 - share) / max(variance, share * (1 - share) / total)
    t_items, t_sites = scipy.special.stdtrit([total - 1, max(as_one - 1, 1)], UPPER_QUANTILE)
    size *= (t_items / t_sites) ** 2
    return float(max(size, as_one))


def mid_p_interval(share: float, size: float) -> Interval:
    """Lancaster's (1961) interval, which covers 95% on average where the exact one covers more.

    An outcome that never occurred keeps its exact bound, as in `rate`.
    """

    def lowest(count: float, others: float) -> float:
        def excess(chance: float) -> float:
            tails = scipy.special.betainc([count, count + 1], [others + 1, others], chance)
            return float(tails.mean()) - LOWER_QUANTILE

        if not count:
            return 0.0
        if not others:
            return float(LOWER_QUANTILE ** (1 / count))
        return float(scipy.optimize.brentq(excess, 0, 1, xtol=_FINEST_SHARE))

    count, others = share * size, (1 - share) * size
    return min(lowest(count, others), share), max(1 - lowest(others, count), share)


def _exact(count: float, total: float) -> Interval:
    low, high = 0.0, 1.0
    if count:
        low = float(scipy.special.betaincinv(count, total - count + 1, LOWER_QUANTILE))
    if count < total:
        high = float(scipy.special.betaincinv(count + 1, total - count, UPPER_QUANTILE))
    return low, high
