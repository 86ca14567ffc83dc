"""An interlaboratory study: Mandel's h and k, and precision, following ASTM E691 and ISO 5725-2."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import scipy

from council.errors import InputError
from council.stats.inputs import Floats, cells, pooled_variance, scatter

if TYPE_CHECKING:
    from pandas import DataFrame

LEVELS = (0.005, 0.01, 0.05)  # ASTM E691 uses the first, which sets the flags; ISO 5725-2 the rest


@dataclass(frozen=True)
class Critical:
    level: float
    h: float | None  # needs three laboratories
    k: float | None  # for the commonest number of replicates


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


@cache
def critical_h(labs: int, level: float) -> float | None:
    if labs < 3:
        return None
    t = float(scipy.special.stdtrit(labs - 2, 1 - level / 2))
    return (labs - 1) * t / math.sqrt(labs * (t * t + labs - 2))


@cache
def critical_k(labs: int, replicates: int, level: float, others: int | None = None) -> float | None:
    """`others` is the degrees of freedom of the other cells, where they differ in size."""
    if labs < 2 or replicates < 2:
        return None
    f = scipy.special.fdtri(replicates - 1, others or (labs - 1) * (replicates - 1), 1 - level)
    return math.sqrt(labs / (1 + (labs - 1) / f))


def mandel(frame: DataFrame) -> list[Material]:
    """From rows of `material`, `lab` and `value`. Cells may be unequal or missing."""
    table = cells(frame, "material", "lab").reset_index()
    labs, numbers = table["lab"].to_numpy(), table[["count", "mean", "var"]].to_numpy(float)
    materials = [
        _material(str(name), [str(lab) for lab in labs[rows]], *numbers[rows].T)
        for name, rows in table.groupby("material", observed=True).indices.items()
    ]
    if not any(len(material.labs) > 1 for material in materials):
        raise InputError("Mandel's h and k need a material that two or more laboratories measured")
    return materials


def _material(name: str, labs: list[str], count: Floats, mean: Floats, var: Floats) -> Material:
    p, repeated = len(labs), count > 1
    spread = scatter(mean) if p > 1 else None
    h = (mean - mean.mean()) / (spread or math.nan)
    k = np.sqrt(var / (var[repeated].mean() if var[repeated].any() else math.nan))
    with_k, freedom = int(repeated.sum()), int(count.sum()) - p
    usual = int(np.bincount(count[repeated].astype(int), minlength=1).argmax())
    critical = [Critical(a, critical_h(p, a), critical_k(with_k, usual, a)) for a in LEVELS]
    own_k = [critical_k(with_k, int(n), LEVELS[0], freedom - int(n) + 1) or math.inf for n in count]

    grand, within = float(count @ mean / count.sum()), pooled_variance(count, var)
    between = None
    if within is not None and p > 1:
        size = (count.sum() - count @ count / count.sum()) / (p - 1)
        between = max(float((count @ (mean - grand) ** 2 / (p - 1) - within) / size), 0.0)
    return Material(
        name,
        labs,
        counts=count.astype(int).tolist(),
        means=mean.tolist(),
        sds=_defined(np.sqrt(var)),
        h=_defined(h),
        k=_defined(k),
        critical=critical,
        beyond_h=[labs[i] for i in np.flatnonzero(np.abs(h) > (critical[0].h or math.inf))],
        beyond_k=[labs[i] for i in np.flatnonzero(k > own_k)],
        mean=grand,
        sd_of_means=spread,
        repeatability=None if within is None else math.sqrt(within),
        between_labs=None if between is None else math.sqrt(between),
        reproducibility=None if between is None else math.sqrt(between + (within or 0)),
    )


def _defined(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]
