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
from council.stats.rates import LOWER_QUANTILE, UPPER_QUANTILE, Interval

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MAX_PAIRS = 1225  # all the pairs of 50 methods
MAX_POINTS = 2000  # kept for the plot
PAIRING_LEVEL = 0.05  # of the test that two methods' replicates rise and fall together
FEW_SUBJECTS = 15  # with fewer, the papers' interval of a limit covers under about 93%
_ROUNDING_ULPS = 2  # a convention: a difference of two means may be one unit off from each
_QUOTED_METHODS = 20  # in a message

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
    """Differences are `first` less `second`, in their own unit. Intervals are 95%."""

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
    together: bool = False  # the two methods' replicates are seen to rise and fall together

    @property
    def variance(self) -> float:
        """The variance of the difference between single measurements."""
        return sum(part for part, _ in self.parts)


def bland_altman(
    first: ArrayLike,
    second: ArrayLike,
    *,
    names: tuple[str, str] = ("first", "second"),
    multiplier: float = 1.96,
    formula: Formula | None = None,
    paired: bool | None = None,
) -> BlandAltman:
    """Each method gives (subjects,) or (subjects, replicates), with NaN for a gap.

    Replicates in the same column are `paired`; by default, if they rise and fall together.
    A limit's interval follows `formula`; by default that of 1999, or with few subjects Zou's.
    """
    from pandas import DataFrame

    methods = [DataFrame(matrix("each method", values), dtype=float) for values in (first, second)]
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
    methods = {}
    for name, group in groups:
        methods[str(name)] = _Method(group.droplevel("method"), readings.get(name))
    if reference is not None and reference not in methods:
        choices = list(methods)[:_QUOTED_METHODS]
        raise InputError(f"no method is called {reference!r}; choose from {choices}")
    count = len(methods) - 1 if reference else math.comb(len(methods), 2)
    if count > MAX_PAIRS:
        raise InputError(
            f"{len(methods):,} methods make more than the limit of {MAX_PAIRS} pairs; "
            "name one with the option `reference`, or give fewer"
        )
    if reference:
        pairs = [(reference, name) for name in methods if name != reference]
    else:
        pairs = list(combinations(methods, 2))
    results = []
    for baseline, other in pairs:
        first, second = methods[other], methods[baseline]
        shared_subjects = second.subjects.index.isin(first.subjects.index).sum()
        if shared_subjects >= 2:
            results.append(_compare(first, second, (other, baseline), multiplier, None, paired))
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
    formula: Formula | None,
    paired: bool | None,
) -> BlandAltman:
    first_shared, second_shared = first.subjects.align(second.subjects, join="inner", axis=0)
    shared = len(first_shared)
    if shared < 2 or not 0 < multiplier < math.inf:
        raise InputError("agreement needs two or more paired subjects, and a positive multiplier")
    of_pairs = None
    if paired is not False:
        of_pairs = _of_pairs(first.readings, second.readings)
    most_replicates = max(first_shared["count"].max(), second_shared["count"].max())
    if paired and not of_pairs and most_replicates > 1:
        raise InputError(
            f"{names[0]} and {names[1]} have too few replicates in common for the option "
            "`paired`; give readings that were taken together the same `replicate`"
        )
    if of_pairs and (paired or of_pairs.together):
        found = of_pairs
    else:
        found = _of_means(first_shared, second_shared)
    subjects = len(found.subjects[0])
    measured_by_either = len(first.subjects) + len(second.subjects) - shared

    sd = math.sqrt(found.variance)
    lower, upper = _around(found.bias, multiplier * sd)
    # The test can miss a weak pairing. The paired method's intervals hold with or without one.
    of_bias, of_lower, of_upper = _intervals(of_pairs or found, multiplier, formula)

    means, differences = _mean_and_difference(*found.points)
    kept = _thinned(differences)
    return BlandAltman(
        *names,
        subjects=subjects,
        unpaired=measured_by_either - subjects,
        multiplier=multiplier,
        bias=found.bias,
        bias_interval=_widened_to(of_bias, found.bias),
        sd=sd,
        limits=(lower, upper),
        limit_se=_limit_se(of_pairs or found, multiplier, formula),
        lower_interval=_widened_to(of_lower, lower),
        upper_interval=_widened_to(of_upper, upper),
        within_sd=(_within_sd(first_shared), _within_sd(second_shared)),
        trend=_trend(*found.subjects),
        means=means[kept].tolist(),
        differences=differences[kept].tolist(),
        paired_readings=len(means) if found is of_pairs else 0,
    )


def _intervals(found: _Differences, multiplier: float, formula: Formula | None) -> list[Interval]:
    """Of the bias, the lower limit and the upper limit."""
    subjects = len(found.subjects[0])
    student_t = _student_t(subjects - 1)
    of_bias = student_t * math.sqrt(found.bias_variance)
    if formula or subjects >= FEW_SUBJECTS:
        inward = outward = student_t * _limit_se(found, multiplier, formula)
    else:
        inward, outward = _recovered_margins(found, multiplier)
    lower, upper = _around(found.bias, multiplier * math.sqrt(found.variance))
    return [
        _around(found.bias, of_bias),
        (lower - outward, lower + inward),
        (upper - inward, upper + outward),
    ]


def _recovered_margins(found: _Differences, multiplier: float) -> Interval:
    """How far a limit may lie towards the bias, and away from it, where the SD is skewed.

    It is the method of variance estimates recovery of Zou (Stat. Methods Med. Res. 22, 630, 2013).
    """
    parts, freedom = np.array(found.parts).T
    falls = parts * (1 - freedom / scipy.special.chdtri(freedom, LOWER_QUANTILE))
    rises = parts * (freedom / scipy.special.chdtri(freedom, UPPER_QUANTILE) - 1)
    sd = math.sqrt(found.variance)
    least = math.sqrt(found.variance - math.hypot(*falls))
    most = math.sqrt(found.variance + math.hypot(*rises))
    of_bias = float(scipy.special.ndtri(UPPER_QUANTILE)) * math.sqrt(found.bias_variance)
    inward = math.hypot(of_bias, multiplier * (sd - least))
    outward = math.hypot(of_bias, multiplier * (most - sd))
    return inward, outward


def _widened_to(interval: Interval, estimate: float) -> Interval:
    return min(interval[0], estimate), max(interval[1], estimate)


def _limit_se(found: _Differences, multiplier: float, formula: Formula | None) -> float:
    """The standard error of a limit of agreement, by the formula of either paper."""
    if formula == "1986":
        subjects = len(found.subjects[0])
        return math.sqrt(3 * found.variance / subjects)
    sd_variance = 0.0
    if found.variance:
        squares = sum(part**2 / freedom for part, freedom in found.parts)
        sd_variance = squares / (2 * found.variance)
    return math.sqrt(found.bias_variance + multiplier**2 * sd_variance)


def _of_means(first: DataFrame, second: DataFrame) -> _Differences:
    """For a true value that stays the same through a subject's replicates."""
    x, y = first["mean"].to_numpy(), second["mean"].to_numpy()
    _, differences = _mean_and_difference(x, y)
    subjects = len(x)
    between = scatter(differences, x, y) ** 2
    parts = [(between, subjects - 1)]
    # Averaging m replicates hides (1 - 1/m) of each method's own variance; put it back.
    for method in (first, second):
        within_sd = _within_sd(method)
        if within_sd:
            count = method["count"].to_numpy()
            hidden_share = float(1 - (1 / count).mean())
            parts.append((hidden_share * within_sd**2, int(count.sum()) - subjects))
    return _Differences((x, y), (x, y), float(differences.mean()), between / subjects, parts)


def _of_pairs(first: Series | None, second: Series | None) -> _Differences | None:
    """For a true value that changes between replicates.

    It is a one-way analysis of variance of the pairs' differences, by subject. The result is None
    where there are too few pairs.
    """
    if first is None or second is None:
        return None
    first, second = first.align(second, join="inner")
    subject = first.index.get_level_values(0).factorize()[0]
    x, y = first.to_numpy(), second.to_numpy()
    count = np.bincount(subject)
    n, pairs = len(count), len(x)
    if n < 2 or pairs - n < 2:
        return None
    mean_x, mean_y = np.bincount(subject, x) / count, np.bincount(subject, y) / count
    dx, dy = x - mean_x[subject], y - mean_y[subject]
    # The rounding of a sum of equal replicates is no variation.
    both_vary = scatter(dx, count.max() * x) and scatter(dy, count.max() * y)
    together = bool(both_vary) and _correlated(dx, dy, pairs - n - 1)

    _, differences = _mean_and_difference(x, y)
    bias = float(differences.mean())
    within = float(((dx - dy) ** 2).sum()) / (pairs - n)
    between = float(count @ (mean_x - mean_y - bias) ** 2) / (n - 1)
    if not scatter(x - y, x, y):
        within = between = 0.0
    weight = float(count @ count) / pairs
    size = (pairs - weight) / (n - 1)  # the pairs of a subject, where all have as many
    of_subjects = (between - within) / size
    bias_variance = max(weight * of_subjects + within, between) / pairs
    parts = [(between / size, n - 1), ((1 - 1 / size) * within, pairs - n)]
    return _Differences((x, y), (mean_x, mean_y), bias, bias_variance, parts, together)


def _correlated(dx: Floats, dy: Floats, freedom: int) -> bool:
    """The two-sided t test of a correlation, for deviations from the subjects' means."""
    dx, dy = dx / np.abs(dx).max(), dy / np.abs(dy).max()
    unexplained = max(1 - (dx @ dy) ** 2 / (dx @ dx) / (dy @ dy), 0)
    p_value = scipy.special.betainc(freedom / 2, 0.5, unexplained)
    return bool(p_value < PAIRING_LEVEL)


def _within_sd(subjects: DataFrame) -> float | None:
    variance = pooled_variance(subjects["count"].to_numpy(), subjects["var"].to_numpy())
    return None if variance is None else math.sqrt(variance)


def _mean_and_difference(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    differences = x - y
    rounding = _ROUNDING_ULPS * np.spacing(np.abs(x))
    differences[np.abs(differences) <= rounding] = 0
    return (x + y) / 2, differences


def _trend(first: Floats, second: Floats) -> Trend | None:
    means, differences = _mean_and_difference(first, second)
    if len(means) < 3 or not (scatter(differences, first, second) and scatter(means)):
        return None
    x, y = means - means.mean(), differences - differences.mean()
    slope = float(x @ y / (x @ x))
    se = math.sqrt(((y - slope * x) ** 2).sum() / (len(x) - 2) / (x @ x))
    intercept = float(differences.mean() - slope * means.mean())
    return Trend(slope, intercept, _around(slope, _student_t(len(x) - 2) * se))


def _thinned(differences: Floats) -> list[int]:
    """An even sample of the subjects, and the two extremes."""
    step = math.ceil(len(differences) / MAX_POINTS)
    extremes = int(np.argmin(differences)), int(np.argmax(differences))
    return sorted({*range(0, len(differences), step), *extremes})


def _student_t(freedom: int) -> float:
    return float(scipy.special.stdtrit(freedom, UPPER_QUANTILE))


def _around(centre: float, reach: float) -> Interval:
    return centre - reach, centre + reach
