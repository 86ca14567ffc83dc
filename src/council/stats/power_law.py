"""The least-squares fit of value = limit + coefficient × (h / finest h)ᵖ over all steps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

ORDERS = (0.05, 12.0)  # the range that is searched
_TRIALS = np.linspace(0, 1, 65)
_ROUNDS = 4  # each narrows the range 32 times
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


def fit_values(h: list[float], values: list[float]) -> PowerLaw | None:
    """Fine to coarse. None where the best order lies at an end of `ORDERS`.

    Each residual counts relative to the range of the values down from its step, or the coarsest
    steps would decide alone.
    """
    logs = np.log(h[:_MAX_STEPS]) - np.log(h[0])
    f = np.array(values[:_MAX_STEPS]) - values[0]
    reach = np.maximum.accumulate(f) - np.minimum.accumulate(f)
    reach[:2] = reach[2]
    powers_overflow = logs[-1] * ORDERS[1] > _MAX_SQUARED_EXPONENT
    values_overflow = not reach[2] > _SMALLEST_SHARE * reach[-1]
    if powers_overflow or values_overflow:
        return None
    f /= reach[2]
    weights = (reach[2] / reach) ** 2
    weights /= weights.sum()
    mean = weights @ f
    f -= mean

    # At a given order the fit is linear. Try many orders at once, and close in on the best.
    low, high = ORDERS
    for _ in range(_ROUNDS):
        orders = low + (high - low) * _TRIALS
        powers = np.exp(orders[:, None] * logs)
        centres = powers @ weights
        powers -= centres[:, None]
        slopes = powers @ (weights * f) / (powers**2 @ weights)
        residuals = f - slopes[:, None] * powers
        best = int((residuals**2 @ weights).argmin())
        low = orders[max(best - 1, 0)]
        high = orders[min(best + 1, len(orders) - 1)]
    if not ORDERS[0] < orders[best] < ORDERS[1] - _AT_THE_END:
        return None
    limit = values[0] + reach[2] * (mean - slopes[best] * centres[best])
    return PowerLaw(float(orders[best]), float(limit), float(reach[2] * slopes[best]))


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
