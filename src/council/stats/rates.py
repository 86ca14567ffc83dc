"""A proportion that names its denominator and carries its interval."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

Interval = tuple[float, float]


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
    return Rate(count, total, count / total if total else None, *_exact(count, total))


def rate_over_sites(hits: ArrayLike, sites: ArrayLike) -> Rate:
    """As `rate`, for items that go together within a site, such as the rungs of a ladder.

    The interval is that of a smaller sample with the same variance (Korn and Graubard, 1998).
    Where all items agree the variance says nothing, so each site counts once.
    """
    hit, site = np.asarray(hits, dtype=bool), np.unique(np.asarray(sites), return_inverse=True)[1]
    count, total, groups = int(hit.sum()), len(hit), int(site.max(initial=-1)) + 1
    if groups == total:
        return rate(count, total)
    share, size = count / total, float(groups)
    if 0 < count < total and groups > 1:
        variance = (np.bincount(site, hit - share) ** 2).sum() * groups / (groups - 1) / total**2
        size = share * (1 - share) / max(variance, share * (1 - share) / total)
    return Rate(count, total, share, *_exact(share * size, size))


def _exact(count: float, total: float) -> Interval:
    low = scipy.special.betaincinv(count, total - count + 1, 0.025) if count else 0.0
    high = scipy.special.betaincinv(count + 1, total - count, 0.975) if count < total else 1.0
    return float(low), float(high)
