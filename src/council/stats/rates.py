"""A proportion that names its denominator and carries its interval."""

from __future__ import annotations

from dataclasses import dataclass

import scipy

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
    low = scipy.special.betaincinv(count, total - count + 1, 0.025) if count else 0.0
    high = scipy.special.betaincinv(count + 1, total - count, 0.975) if count < total else 1.0
    return Rate(count, total, count / total if total else None, float(low), float(high))
