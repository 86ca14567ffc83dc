"""Limits of agreement: Bland and Altman, Lancet 1986, and Stat. Methods Med. Res. 1999."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from council.errors import InputError
from council.stats.inputs import Floats, cells, matrix, pooled_variance, scatter
from council.stats.rates import Interval

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MAX_PAIRS = 1225  # all the pairs of 50 methods
MAX_POINTS = 2000  # kept for the plot
PAIRING_LEVEL = 0.05  # of the test that two methods' replicates rise and fall together

Formula = Literal["1986", "1999"]  # for the standard error of a limit


@dataclass(frozen=True)
class Trend:
    """The least-squares line of the differences on the means: a proportional bias."""

    slope: float
    intercept: float
    slope_interval: Interval

    @property
    def shown(self) -> bool:
        return not self.slope_interval[0] <= 0 <= self.slope_interval[1]


@dataclass(frozen=True)
class BlandAltman:
    """Differences are `first` less `second`, in their own unit. Intervals are 95%, from t."""

    first: str
    second: str
    subjects: int
    unpaired: int  # subjects that only one of the two measured
    multiplier: float
    bias: float
    bias_interval: Interval
    sd: float  # of the difference between single measurements
    limits: Interval
    limit_se: float
    lower_interval: Interval
    upper_interval: Interval
    within_sd: tuple[float | None, float | None]  # each method's own, from its replicates
    trend: Trend | None
    means: list[float]  # the points of the plot; thinned where there are many
    differences: list[float]
    paired_readings: int = 0  # the pairs used, where replicates were taken together


@dataclass(frozen=True)
class _Method:
    subjects: DataFrame  # the count, mean and var of each subject's readings
    readings: Series | None  # by subject and replicate, where replicates are numbered


@dataclass(frozen=True)
class _Differences:
    points: tuple[Floats, Floats]  # the two values behind each difference
    subjects: tuple[Floats, Floats]  # the same, averaged for each subject
    bias: float
    bias_variance: float
    parts: list[tuple[float, int]]  # of one difference's variance, with their degrees of freedom


def bland_altman(
    first: ArrayLike,
    second: ArrayLike,
    *,
    names: tuple[str, str] = ("first", "second"),
    multiplier: float = 1.96,
    formula: Formula = "1999",
    paired: bool | None = None,
) -> BlandAltman:
    """Each method gives (subjects,) or (subjects, replicates), with NaN for a gap.

    Replicates in the same column are `paired`; by default, if they rise and fall together.
    """
    from pandas import DataFrame

    methods = [DataFrame(matrix("each method", v), dtype=float) for v in (first, second)]
    if len(methods[0]) != len(methods[1]):
        raise InputError("both methods need one row for each subject, with NaN for a gap")
    sides = []
    for method in methods:
        rows = method.dropna(how="all")
        summary = {"count": rows.count(axis=1), "mean": rows.mean(axis=1), "var": rows.var(axis=1)}
        readings = rows.stack().dropna() if rows.shape[1] > 1 else None
        sides.append(_Method(DataFrame(summary), readings))
    return _compare(sides[0], sides[1], names, multiplier, formula, paired)


def method_agreement(
    frame: DataFrame,
    *,
    reference: str | None = None,
    multiplier: float = 1.96,
    paired: bool | None = None,
) -> list[BlandAltman]:
    """From rows of `subject`, `method` and `value`; repeated rows are replicates.

    Each method is set against `reference`, or else against each that sorts before it. A pair with
    fewer than two subjects in common is left out. Readings with the same `replicate` are `paired`;
    by default, if they rise and fall together.
    """
    groups = cells(frame, "method", "subject").groupby(level="method", observed=True)
    readings = _readings(frame)
    methods = {
        str(name): _Method(group.droplevel("method"), readings.get(name)) for name, group in groups
    }
    if reference is not None and reference not in methods:
        raise InputError(f"no method is called {reference!r}; choose from {list(methods)[:20]}")
    count = len(methods) - 1 if reference else math.comb(len(methods), 2)
    if count > MAX_PAIRS:
        raise InputError(
            f"{len(methods):,} methods make more than the limit of {MAX_PAIRS} pairs; "
            "name one with the option `reference`, or give fewer"
        )
    pairs = [(reference, m) for m in methods] if reference else combinations(methods, 2)
    results = [
        _compare(methods[b], methods[a], (b, a), multiplier, "1999", paired)
        for a, b in pairs
        if a != b and methods[a].subjects.index.isin(methods[b].subjects.index).sum() >= 2
    ]
    if not results:
        raise InputError(
            "agreement needs two methods that measured two or more of the same subjects"
        )
    return results


def _readings(frame: DataFrame) -> dict[object, Series]:
    """Each method's values by subject and replicate, if those tell all rows apart."""
    keys = ["method", "subject", "replicate"]
    if "replicate" not in frame or frame.duplicated(keys).any():
        return {}
    values = frame.dropna(subset=[*keys, "value"]).set_index(keys)["value"].astype(float)
    groups = values.sort_index().groupby(level="method", observed=True)
    return {name: group.droplevel("method") for name, group in groups}


def _compare(
    first: _Method,
    second: _Method,
    names: tuple[str, str],
    multiplier: float,
    formula: Formula,
    paired: bool | None,
) -> BlandAltman:
    a, b = first.subjects.align(second.subjects, join="inner", axis=0)
    if len(a) < 2 or not 0 < multiplier < math.inf:
        raise InputError("agreement needs two or more paired subjects, and a positive multiplier")
    of_pairs = None
    if paired is not False:
        of_pairs = _of_pairs(first.readings, second.readings, stated=bool(paired))
    if paired and not of_pairs and max(a["count"].max(), b["count"].max()) > 1:
        raise InputError(
            f"{names[0]} and {names[1]} have too few replicates in common for the option "
            "`paired`; give readings that were taken together the same `replicate`"
        )
    found = of_pairs or _of_means(a, b)
    n, bias = len(found.subjects[0]), found.bias

    total = sum(part for part, _ in found.parts)
    sd_variance = 0.0
    if total:
        sd_variance = sum(part**2 / freedom for part, freedom in found.parts) / (2 * total)
    se = math.sqrt(found.bias_variance + multiplier**2 * sd_variance)
    if formula == "1986":
        se = math.sqrt(3 * total / n)
    lower, upper = _around(bias, multiplier * math.sqrt(total))

    means, differences = _mean_and_difference(*found.points)
    kept = _thinned(differences)
    return BlandAltman(
        *names,
        subjects=n,
        unpaired=len(first.subjects) + len(second.subjects) - len(a) - n,
        multiplier=multiplier,
        bias=bias,
        bias_interval=_around(bias, _t(n - 1) * math.sqrt(found.bias_variance)),
        sd=math.sqrt(total),
        limits=(lower, upper),
        limit_se=se,
        lower_interval=_around(lower, _t(n - 1) * se),
        upper_interval=_around(upper, _t(n - 1) * se),
        within_sd=(_within_sd(a), _within_sd(b)),
        trend=_trend(*found.subjects),
        means=means[kept].tolist(),
        differences=differences[kept].tolist(),
        paired_readings=len(means) if of_pairs else 0,
    )


def _of_means(a: DataFrame, b: DataFrame) -> _Differences:
    """For a true value that stays the same through a subject's replicates."""
    x, y = a["mean"].to_numpy(), b["mean"].to_numpy()
    _, differences = _mean_and_difference(x, y)
    n, between = len(x), scatter(differences, x, y) ** 2
    # Averaging replicates hides (1 - 1/m) of each method's own variance; put it back.
    parts = [(between, n - 1)]
    for method in (a, b):
        count, own = method["count"].to_numpy(), _within_sd(method)
        if own:
            parts.append((float(1 - (1 / count).mean()) * own**2, int(count.sum()) - n))
    return _Differences((x, y), (x, y), float(differences.mean()), between / n, parts)


def _of_pairs(first: Series | None, second: Series | None, *, stated: bool) -> _Differences | None:
    """For a true value that changes between replicates; None unless `stated` or shown.

    It is a one-way analysis of variance of the pairs' differences, by subject.
    """
    if first is None or second is None:
        return None
    first, second = first.align(second, join="inner")
    subject = first.index.get_level_values(0).factorize()[0]
    x, y, count = first.to_numpy(), second.to_numpy(), np.bincount(subject)
    n, pairs = len(count), len(x)
    if n < 2 or pairs - n < 2:
        return None
    mean_x, mean_y = np.bincount(subject, x) / count, np.bincount(subject, y) / count
    dx, dy = x - mean_x[subject], y - mean_y[subject]
    # The rounding of a sum of equal replicates is no variation.
    both_vary = scatter(dx, count.max() * x) and scatter(dy, count.max() * y)
    shown = both_vary and _correlated(dx, dy, pairs - n - 1)
    if not (stated or shown):
        return None

    bias = float(_mean_and_difference(x, y)[1].mean())
    within = float(((dx - dy) ** 2).sum()) / (pairs - n)
    between = float(count @ (mean_x - mean_y - bias) ** 2) / (n - 1)
    if not scatter(x - y, x, y):
        within = between = 0.0
    weight = float(count @ count) / pairs
    size = (pairs - weight) / (n - 1)  # the pairs of a subject, where all have as many
    of_subjects = (between - within) / size
    bias_variance = max(weight * of_subjects + within, between) / pairs
    parts = [(between / size, n - 1), ((1 - 1 / size) * within, pairs - n)]
    return _Differences((x, y), (mean_x, mean_y), bias, bias_variance, parts)


def _correlated(dx: Floats, dy: Floats, freedom: int) -> bool:
    dx, dy = dx / np.abs(dx).max(), dy / np.abs(dy).max()
    unexplained = max(1 - (dx @ dy) ** 2 / (dx @ dx) / (dy @ dy), 0)
    return bool(scipy.special.betainc(freedom / 2, 0.5, unexplained) < PAIRING_LEVEL)


def _within_sd(subjects: DataFrame) -> float | None:
    variance = pooled_variance(subjects["count"].to_numpy(), subjects["var"].to_numpy())
    return None if variance is None else math.sqrt(variance)


def _mean_and_difference(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    differences = x - y
    differences[np.abs(differences) <= 2 * np.spacing(np.abs(x))] = 0  # the rounding of two means
    return (x + y) / 2, differences


def _trend(first: Floats, second: Floats) -> Trend | None:
    means, differences = _mean_and_difference(first, second)
    if len(means) < 3 or not (scatter(differences, first, second) and scatter(means)):
        return None
    x, y = means - means.mean(), differences - differences.mean()
    slope = float(x @ y / (x @ x))
    se = math.sqrt(((y - slope * x) ** 2).sum() / (len(x) - 2) / (x @ x))
    intercept = float(differences.mean() - slope * means.mean())
    return Trend(slope, intercept, _around(slope, _t(len(x) - 2) * se))


def _thinned(differences: Floats) -> list[int]:
    """An even sample of the subjects, and the two extremes."""
    step = math.ceil(len(differences) / MAX_POINTS)
    extremes = int(np.argmin(differences)), int(np.argmax(differences))
    return sorted({*range(0, len(differences), step), *extremes})


def _t(freedom: int) -> float:
    return float(scipy.special.stdtrit(freedom, 0.975))


def _around(centre: float, reach: float) -> Interval:
    return centre - reach, centre + reach
