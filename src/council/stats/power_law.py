"""The least-squares fit of value = limit + coefficient × (h / finest h)ᵖ over all steps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

ORDERS = (0.05, 12.0)  # the range that is searched
_TRIALS = np.linspace(0, 1, 65)
_ROUNDS = 4  # each narrows the range 32 times
_MAX_STEPS = 10_000


@dataclass(frozen=True)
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
    if logs[-1] * ORDERS[1] > 300 or not reach[2] > 1e-100 * reach[-1]:
        return None  # the squares would overflow
    f /= reach[2]
    weights = (reach[2] / reach) ** 2
    weights /= weights.sum()
    mean = weights @ f
    f -= mean

    low, high = ORDERS
    for _ in range(_ROUNDS):
        orders = low + (high - low) * _TRIALS
        powers = np.exp(orders[:, None] * logs)
        centres = powers @ weights
        powers -= centres[:, None]
        slopes = powers @ (weights * f) / (powers**2 @ weights)
        best = int(((f - slopes[:, None] * powers) ** 2 @ weights).argmin())
        low, high = orders[max(best - 1, 0)], orders[min(best + 1, len(orders) - 1)]
    if not ORDERS[0] < orders[best] < ORDERS[1] - 1e-6:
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
    size = np.exp(min(y.mean() - order * x.mean(), 700))
    return PowerLaw(float(order), exact, float(np.copysign(size, errors[0])))
