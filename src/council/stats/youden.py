"""Youden's two-sample plot: laboratories' errors split into systematic and random parts."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from council.errors import InputError
from council.stats.inputs import matrix, scatter

CIRCLE = math.sqrt(-2 * math.log(0.05))  # 2.448 SD hold 95% of a circular normal distribution


@dataclass(frozen=True)
class Youden:
    labs: list[str]
    x: list[float]
    y: list[float]
    centre: tuple[float, float]  # the means
    random_sd: float  # SD(x - y) / √2
    total_sd: float  # SD(x + y) / √2
    systematic_sd: float  # √((total² - random²) / 2), floored at zero
    f: float | None  # total² / random²
    p_value: float | None  # of f, where there is no systematic error
    radius: float  # of the 95% circle of a bivariate normal: 2.448 random SD
    radius_t: float  # the other convention: Student's t times the random SD
    outside: list[str]  # the laboratories beyond `radius`


def youden(x: ArrayLike, y: ArrayLike, labs: Iterable[object] | None = None) -> Youden:
    """Each laboratory's results on two similar samples. One that lacks either is left out."""
    first, second = (matrix("x and y", values).astype(float).ravel() for values in (x, y))
    names = [str(lab) for lab in (range(1, len(first) + 1) if labs is None else labs)]
    if not len(first) == len(second) == len(names):
        raise InputError("x, y and labs must be equally long")
    complete = np.flatnonzero(~np.isnan(first + second))
    a, b, names = first[complete], second[complete], [names[i] for i in complete]
    if (freedom := len(a) - 1) < 2:
        raise InputError("a Youden plot needs three or more laboratories with both x and y")
    random, total = (scatter(values, a, b) / math.sqrt(2) for values in (a - b, a + b))
    f = (total / random) ** 2 if random else None
    distance = np.hypot(a - a.mean(), b - b.mean()) if random or total else np.zeros(len(a))
    return Youden(
        names,
        a.tolist(),
        b.tolist(),
        centre=(float(a.mean()), float(b.mean())),
        random_sd=random,
        total_sd=total,
        systematic_sd=math.sqrt(max(total**2 - random**2, 0) / 2),
        f=f,
        p_value=None if f is None else float(scipy.special.fdtrc(freedom, freedom, f)),
        radius=CIRCLE * random,
        radius_t=float(scipy.special.stdtrit(freedom, 0.975)) * random,
        outside=[names[i] for i in np.flatnonzero(distance > CIRCLE * random)],
    )
