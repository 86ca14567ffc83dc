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
    sites estimate that variance (Korn and Graubard, 1998).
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
    residuals = np.bincount(site, hit - share)
    variance = (residuals**2).sum() * groups / (groups - 1) / total**2
    size = share * (1 - share) / max(variance, share * (1 - share) / total)
    t_items, t_sites = scipy.special.stdtrit([total - 1, groups - 1], UPPER_QUANTILE)
    size *= (t_items / t_sites) ** 2
    as_one = total**2 / (np.bincount(site) ** 2).sum()  # were all items of a site the same
    return float(max(size, as_one))


def _exact(count: float, total: float) -> Interval:
    low, high = 0.0, 1.0
    if count:
        low = float(scipy.special.betaincinv(count, total - count + 1, LOWER_QUANTILE))
    if count < total:
        high = float(scipy.special.betaincinv(count + 1, total - count, UPPER_QUANTILE))
    return low, high
