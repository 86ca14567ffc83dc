"""The exact motion of a free node under a constant acceleration and a card's drag."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array

_SERIES_BELOW = 0.1  # drag·t under which the closed form would cancel most of its digits
_SERIES_TERMS = 12  # there, the next term is under a double's last bit


def flight(
    velocity: ArrayLike, acceleration: ArrayLike, drag: float, time: ArrayLike
) -> tuple[Array, Array]:
    """The displacement and the velocity of `x'' = acceleration - drag x'`. All broadcast."""
    t = np.asarray(time, dtype=np.float64)
    twice = _decay_integrated_twice(drag, t)
    once = t - drag * twice
    v, a = np.asarray(velocity), np.asarray(acceleration)
    return once * v + twice * a, v + once * (a - drag * v)


def _decay_integrated_twice(drag: float, t: Array) -> Array:
    if drag * np.abs(t).max() > _SERIES_BELOW:
        return (t + np.expm1(-drag * t) / drag) / drag
    total = np.zeros_like(t)
    for n in range(_SERIES_TERMS):
        total += (-drag * t) ** n * t**2 / math.factorial(n + 2)
    return total
