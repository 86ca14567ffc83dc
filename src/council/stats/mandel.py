"""An interlaboratory study: Mandel's h and k, and precision, following ASTM E691 and ISO 5725-2."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING, Literal

import numpy as np
import scipy

from council.errors import InputError
from council.stats.inputs import Floats, cells, pooled_variance, scatter

if TYPE_CHECKING:
    from pandas import DataFrame

LEVELS = (0.005, 0.01, 0.05)  # ASTM E691 uses the first, which sets the flags; ISO 5725-2 the rest
# With five laboratories or fewer, the critical h lies within 3% of the largest h that can occur.
ENOUGH_LABS = 6

Statistic = Literal["h", "k"]


@dataclass(frozen=True)
class Critical:
    level: float
    h: float | None  # needs three laboratories
    k: float | None  # for the commonest number of replicates

    def of(self, statistic: Statistic) -> float | None:
        return self.h if statistic == "h" else self.k


@dataclass(frozen=True)
class Material:
    """The lists hold one entry for each of `labs`."""

    name: str
    labs: list[str]
    counts: list[int]
    means: list[float]
    sds: list[float | None]
    h: list[float | None]  # location; None where all cell means are equal
    k: list[float | None]  # spread; None for one result, or where all replicates are identical
    critical: list[Critical]
    beyond_h: list[str]
    beyond_k: list[str]
    mean: float  # of all results
    sd_of_means: float | None
    repeatability: float | None  # s_r
    between_labs: float | None  # s_L, floored at zero
    reproducibility: float | None  # s_R
    # Where cells differ in size, each has critical values of its own, at the first of `LEVELS`.
    h_limits: list[float | None] = field(default_factory=list)
    k_limits: list[float | None] = field(default_factory=list)

    def values(self, statistic: Statistic) -> list[float | None]:
        return self.h if statistic == "h" else self.k

    def beyond(self, statistic: Statistic) -> list[str]:
        return self.beyond_h if statistic == "h" else self.beyond_k

    def limits(self, statistic: Statistic) -> list[float | None]:
        return self.h_limits if statistic == "h" else self.k_limits


@cache
def critical_h(labs: int, level: float) -> float | None:
    if labs < 3:
        return None
    t = float(scipy.special.stdtrit(labs - 2, 1 - level / 2))
    return (labs - 1) * t / math.sqrt(labs * (t * t + labs - 2))


@cache
def critical_k(labs: int, replicates: int, level: float) -> float | None:
    if labs < 2 or replicates < 2:
        return None
    f = scipy.special.fdtri(replicates - 1, (labs - 1) * (replicates - 1), 1 - level)
    return math.sqrt(labs / (1 + (labs - 1) / f))


def mandel(frame: DataFrame) -> list[Material]:
    """From rows of `material`, `lab` and `value`. Cells may be unequal or missing.

    Without `material`, all rows are of one.
    """
    if "material" not in frame:
        frame = frame.assign(material="all")
    table = cells(frame, "material", "lab").reset_index()
    labs = table["lab"].to_numpy()
    numbers = table[["count", "mean", "var"]].to_numpy(float)
    materials = []
    for name, rows in table.groupby("material", observed=True).indices.items():
        own_labs = [str(lab) for lab in labs[rows]]
        count, mean, var = numbers[rows].T
        materials.append(_material(str(name), own_labs, count, mean, var))
    if not any(len(material.labs) > 1 for material in materials):
        raise InputError("Mandel's h and k need a material that two or more laboratories measured")
    return materials


def _material(name: str, labs: list[str], count: Floats, mean: Floats, var: Floats) -> Material:
    p = len(labs)  # the standards' symbol
    repeated = count > 1
    spread = scatter(mean) if p > 1 else None
    h = (mean - mean.mean()) / (spread or math.nan)
    mean_variance = var[repeated].mean() if var[repeated].any() else math.nan
    k = np.sqrt(var / mean_variance)

    labs_with_k = int(repeated.sum())
    usual_count = int(np.bincount(count[repeated].astype(int), minlength=1).argmax())
    critical = [
        Critical(level, critical_h(p, level), critical_k(labs_with_k, usual_count, level))
        for level in LEVELS
    ]

    grand = float(count @ mean / count.sum())
    within = pooled_variance(count, var)
    repeatability = between_labs = reproducibility = None
    if within is not None:
        repeatability = math.sqrt(within)
    if within is not None and p > 1:
        size = (count.sum() - count @ count / count.sum()) / (p - 1)
        mean_square = count @ (mean - grand) ** 2 / (p - 1)
        between = max(float((mean_square - within) / size), 0.0)
        between_labs = math.sqrt(between)
        reproducibility = math.sqrt(between + within)

    h_limits = np.array([critical[0].h], dtype=float)
    k_limits = np.array([critical[0].k], dtype=float)
    unequal = count.min() < count.max()
    if unequal:
        h_limits = _own_critical_h(count, mean, within or 0)
        k_limits = _own_critical_k(count, var)
    return Material(
        name,
        labs,
        counts=count.astype(int).tolist(),
        means=mean.tolist(),
        sds=_defined(np.sqrt(var)),
        h=_defined(h),
        k=_defined(k),
        critical=critical,
        beyond_h=list(compress(labs, np.abs(h) > h_limits)),
        beyond_k=list(compress(labs, k > k_limits)),
        mean=grand,
        sd_of_means=spread,
        repeatability=repeatability,
        between_labs=between_labs,
        reproducibility=reproducibility,
        h_limits=_defined(h_limits) if unequal else [],
        k_limits=_defined(k_limits) if unequal else [],
    )


def _own_critical_h(count: Floats, mean: Floats, within: float) -> Floats:
    """h is a t test of one mean against the rest, and the mean of a small cell scatters more."""
    p = len(count)
    if p < 3:
        return np.full(p, math.nan)
    squares = (mean - mean.mean()) ** 2
    seen = (squares.sum() - squares * p / (p - 1)) / (p - 2)  # the variance of the other means
    noise = within / count
    other_noise = (noise.sum() - noise) / (p - 1)
    others = np.maximum(seen, other_noise)
    # A large cell gets no narrower limit: that would rest on a variance from a few other means.
    extra_noise = np.maximum(noise - other_noise, 0)
    excess = np.divide(extra_noise, others, out=np.zeros(p), where=others > 0)
    t = scipy.special.stdtrit(p - 2, 1 - LEVELS[0] / 2) * np.sqrt(1 + excess * (p - 1) / p)
    return (p - 1) * t / np.sqrt(p * (t * t + p - 2))


def _own_critical_k(count: Floats, var: Floats) -> Floats:
    """The k at which a cell's variance fails the F test against the pooled variance of the rest."""
    limits = np.full(len(count), math.nan)
    repeated = count > 1
    if repeated.sum() < 2:
        return limits
    own, freedom = var[repeated], count[repeated] - 1
    other_freedom = freedom.sum() - freedom
    pooled = np.maximum((freedom * own).sum() - freedom * own, 0) / other_freedom
    f = scipy.special.fdtri(freedom, other_freedom, 1 - LEVELS[0])
    # The sum of the other variances, in units of their pooled one.
    others = np.full(len(own), len(own) - 1.0)
    np.divide(own.sum() - own, pooled, out=others, where=pooled > 0)
    limits[repeated] = np.sqrt(len(own) / (1 + others / f))
    return limits


def _defined(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]
