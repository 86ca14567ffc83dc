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
    from pandas import DataFrame

MAX_PAIRS = 1225  # all the pairs of 50 methods
MAX_POINTS = 2000  # kept for the plot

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


def bland_altman(
    first: ArrayLike,
    second: ArrayLike,
    *,
    names: tuple[str, str] = ("first", "second"),
    multiplier: float = 1.96,
    formula: Formula = "1999",
) -> BlandAltman:
    """Each method gives (subjects,) or (subjects, replicates), with NaN for a gap."""
    from pandas import DataFrame

    methods = [DataFrame(matrix("each method", v), dtype=float) for v in (first, second)]
    if len(methods[0]) != len(methods[1]):
        raise InputError("both methods need one row for each subject, with NaN for a gap")
    a, b = (
        DataFrame({"count": m.count(axis=1), "mean": m.mean(axis=1), "var": m.var(axis=1)})
        for m in (method.dropna(how="all") for method in methods)
    )
    return _compare(a, b, names, multiplier, formula)


def method_agreement(
    frame: DataFrame, *, reference: str | None = None, multiplier: float = 1.96
) -> list[BlandAltman]:
    """From rows of `subject`, `method` and `value`; repeated rows are replicates.

    Each method is set against `reference`, or else against each that sorts before it. A pair with
    fewer than two subjects in common is left out.
    """
    groups = cells(frame, "method", "subject").groupby(level="method", observed=True)
    methods = {str(name): group.droplevel("method") for name, group in groups}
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
        _compare(methods[b], methods[a], (b, a), multiplier, "1999")
        for a, b in pairs
        if a != b and methods[a].index.isin(methods[b].index).sum() >= 2
    ]
    if not results:
        raise InputError(
            "agreement needs two methods that measured two or more of the same subjects"
        )
    return results


def _compare(
    a: DataFrame, b: DataFrame, names: tuple[str, str], multiplier: float, formula: Formula
) -> BlandAltman:
    measured = len(a) + len(b)
    a, b = a.align(b, join="inner", axis=0)
    if (n := len(a)) < 2 or not 0 < multiplier < math.inf:
        raise InputError("agreement needs two or more paired subjects, and a positive multiplier")
    x, y = a["mean"].to_numpy(), b["mean"].to_numpy()
    means, differences = (x + y) / 2, x - y
    differences[np.abs(differences) <= 2 * np.spacing(np.abs(x))] = 0  # the rounding of two means
    bias, between = float(differences.mean()), scatter(differences, x, y) ** 2

    # Averaging replicates hides (1 - 1/m) of each method's own variance; put it back.
    parts, within = [(between, n - 1)], []
    for count, variance in (method[["count", "var"]].to_numpy().T for method in (a, b)):
        own = pooled_variance(count, variance)
        within.append(None if own is None else math.sqrt(own))
        if own:
            parts.append((float(1 - (1 / count).mean()) * own, int(count.sum()) - n))
    total = sum(part for part, _ in parts)
    sd_variance = sum(part**2 / freedom for part, freedom in parts) / (2 * total) if total else 0
    se = math.sqrt(
        3 * total / n if formula == "1986" else between / n + multiplier**2 * sd_variance
    )

    lower, upper = _around(bias, multiplier * math.sqrt(total))
    kept = _thinned(differences)
    return BlandAltman(
        *names,
        subjects=n,
        unpaired=measured - 2 * n,
        multiplier=multiplier,
        bias=bias,
        bias_interval=_around(bias, _t(n - 1) * math.sqrt(between / n)),
        sd=math.sqrt(total),
        limits=(lower, upper),
        limit_se=se,
        lower_interval=_around(lower, _t(n - 1) * se),
        upper_interval=_around(upper, _t(n - 1) * se),
        within_sd=(within[0], within[1]),
        trend=_trend(means, differences) if n > 2 and between and scatter(means) else None,
        means=means[kept].tolist(),
        differences=differences[kept].tolist(),
    )


def _trend(means: Floats, differences: Floats) -> Trend:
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
