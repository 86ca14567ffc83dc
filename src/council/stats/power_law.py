"""The least-squares fit of value = limit + coefficient × (h / finest h)ᵖ over all steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from council.stats.inputs import Floats

ORDERS = (0.05, 12.0)  # the range that is searched
_TRIALS = (65, 17, 17, 17, 17, 17)  # the orders in each round; the next spans two of their gaps
_NUMBERS = 1000  # the values that are fitted at once; a convention that keeps the work in the cache
_MAX_STEPS = 10_000  # a convention that bounds the cost; the coarser steps are left out
_AT_THE_END = 1e-6  # an order this near the top of the range is at it, to within rounding

# A double overflows at about e⁷⁰⁹, or 10³⁰⁸.
_MAX_EXPONENT = 700
_MAX_SQUARED_EXPONENT = 300  # of a power that is then squared
_SMALLEST_SHARE = 1e-100  # of the whole range of values, whose inverse is then squared


@dataclass(frozen=True, slots=True)
class PowerLaw:
    order: float
    limit: float
    coefficient: float  # the fitted error at the finest step


def fit_values(h: Sequence[list[float]], values: Sequence[list[float]]) -> list[PowerLaw | None]:
    """For each series, fine to coarse. None where the best order lies at an end of `ORDERS`."""
    by_length = defaultdict(list)
    for index, steps in enumerate(h):
        by_length[len(steps)].append(index)
    fits: list[PowerLaw | None] = [None] * len(h)
    for length, indices in by_length.items():
        at_once = max(_NUMBERS // length, 1)
        for start in range(0, len(indices), at_once):
            batch = indices[start : start + at_once]
            batch_h = np.array([h[index][:_MAX_STEPS] for index in batch])
            batch_values = np.array([values[index][:_MAX_STEPS] for index in batch])
            for row, fit in _fits(batch_h, batch_values).items():
                fits[batch[row]] = fit
    return fits


def _fits(h: Floats, values: Floats) -> dict[int, PowerLaw]:
    """The fit of each row that has one.

    Each residual counts relative to the range of the values down from its step, or the coarsest
    steps would decide alone.
    """
    logs = np.log(h) - np.log(h[:, :1])
    f = values - values[:, :1]
    reach = np.maximum.accumulate(f, axis=1) - np.minimum.accumulate(f, axis=1)
    reach[:, :2] = reach[:, 2:3]
    powers_are_finite = logs[:, -1] * ORDERS[1] <= _MAX_SQUARED_EXPONENT
    values_are_finite = reach[:, 0] > _SMALLEST_SHARE * reach[:, -1]
    rows = np.flatnonzero(powers_are_finite & values_are_finite)

    scale = reach[rows, :1]
    weights = (scale / reach[rows]) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    order, intercept, slope = _search(logs[rows], f[rows] / scale, weights)
    limit = values[rows, 0] + scale[:, 0] * intercept
    figures = np.c_[order, limit, scale[:, 0] * slope]
    inside = (order > ORDERS[0]) & (order < ORDERS[1] - _AT_THE_END)
    fits = [PowerLaw(*row) for row in figures[inside].tolist()]
    return dict(zip(rows[inside].tolist(), fits, strict=True))


def _search(logs: Floats, f: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The best order of each row, with the intercept and the slope of `f` against hᵖ.

    At a given order the fit is linear. So try many orders at once, and close in on the best.
    """
    rows = np.arange(len(f))
    weights = weights[:, None]  # from here on the axes are the row, the step and the trial
    f = f[:, :, None]
    mean = weights @ f
    f = f - mean
    low, high = np.full(len(rows), ORDERS[0]), np.full(len(rows), ORDERS[1])
    for trials in _TRIALS:
        orders = np.linspace(low, high, trials, axis=1)
        powers = np.exp(logs[:, :, None] * orders[:, None])
        centres = weights @ powers
        powers -= centres
        slopes = (weights * f.mT) @ powers / (weights @ powers**2)
        misfit = weights @ (f - slopes * powers) ** 2
        best = misfit[:, 0].argmin(axis=1)
        low = orders[rows, np.maximum(best - 1, 0)]
        high = orders[rows, np.minimum(best + 1, trials - 1)]
    intercepts = mean - slopes * centres
    return orders[rows, best], intercepts[rows, 0, best], slopes[rows, 0, best]


def fit_errors(h: list[float], errors: list[float], exact: float) -> PowerLaw | None:
    """The straight line through the errors on logarithmic axes, where three or more are not 0."""
    known = np.flatnonzero(errors)
    if len(known) < 3:
        return None
    x = np.log(h)[known] - np.log(h[0])
    y = np.log(np.abs(errors)[known])
    order = (x - x.mean()) @ y / ((x - x.mean()) ** 2).sum()
    size = np.exp(min(y.mean() - order * x.mean(), _MAX_EXPONENT))
    return PowerLaw(float(order), exact, float(np.copysign(size, errors[0])))
