"""Youden's two-sample plot: laboratories' errors split into systematic and random parts."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError
from council.stats.inputs import Floats, matrix, scatter

CIRCLE = math.sqrt(-2 * math.log(0.05))  # 2.448 SD hold 95% of a circular normal distribution
BLUNDER_LEVEL = 0.01  # the chance that a study with no blunder has a laboratory set aside
MAX_BLUNDERS = 100


@dataclass(frozen=True)
class Youden:
    """The figures leave out the laboratories that are `set_aside`."""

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
    set_aside: list[str] = field(default_factory=list)  # x - y is far from that of the others
    swapped: list[str] = field(default_factory=list)  # those that fit with x and y exchanged


def youden(
    x: ArrayLike, y: ArrayLike, labs: Iterable[object] | None = None, *, robust: bool = True
) -> Youden:
    """Each laboratory's results on two similar samples. One that lacks either is left out.

    One blunder would swell the random SD and hide all else, so `robust` sets blunders aside.
    """
    first, second = (matrix("x and y", values).astype(float).ravel() for values in (x, y))
    names = [str(lab) for lab in (range(1, len(first) + 1) if labs is None else labs)]
    if not len(first) == len(second) == len(names):
        raise InputError("x, y and labs must be equally long")
    complete = np.flatnonzero(~np.isnan(first + second))
    first, second, names = first[complete], second[complete], [names[i] for i in complete]
    if len(names) < 3:
        raise InputError("a Youden plot needs three or more laboratories with both x and y")

    blunder = _blunders(first, second) if robust else np.zeros(len(names), bool)
    a, b = first[~blunder], second[~blunder]
    freedom = len(a) - 1
    random = scatter(a - b, a, b) / math.sqrt(2)
    total = scatter(a + b, a, b) / math.sqrt(2)
    f = (total / random) ** 2 if random else None
    distance = np.hypot(first - a.mean(), second - b.mean())
    outside = distance > CIRCLE * random if random or total else blunder
    swapped = blunder & _fits(second - first, a, b) & ((first - second) * (a - b).mean() < 0)
    return Youden(
        names,
        first.tolist(),
        second.tolist(),
        centre=(float(a.mean()), float(b.mean())),
        random_sd=random,
        total_sd=total,
        systematic_sd=math.sqrt(max(total**2 - random**2, 0) / 2),
        f=f,
        p_value=None if f is None else float(scipy.special.fdtrc(freedom, freedom, f)),
        radius=CIRCLE * random,
        radius_t=float(scipy.special.stdtrit(freedom, 0.975)) * random,
        outside=[names[i] for i in np.flatnonzero(outside)],
        set_aside=[names[i] for i in np.flatnonzero(blunder)],
        swapped=[names[i] for i in np.flatnonzero(swapped)],
    )


def _blunders(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Grubbs's test of x - y, repeated on what is left so that two blunders cannot mask each other.

    Systematic error cancels in x - y, so no laboratory is set aside for that.
    """
    differences = x - y
    kept = np.ones(len(x), bool)
    found = ~kept
    for turn in range(min(len(x) // 4, MAX_BLUNDERS)):
        distance = np.abs(differences - differences[kept].mean())
        farthest = np.where(kept, distance, -1).argmax()
        kept[farthest] = False
        a, b = x[kept], y[kept]
        # The first turn takes most of the level, and the later ones share the rest.
        level = BLUNDER_LEVEL * (0.2 / (turn * (turn + 1)) if turn else 0.8) / (len(a) + 1)
        if scatter(a - b, a, b):
            is_blunder = not _fits(differences[farthest], a, b, level)
        else:  # rounded results tie, and then any other would be infinitely far
            is_blunder = differences[farthest] * (a - b).mean() < 0
        if is_blunder:
            found = ~kept
    return found


def _fits(differences: Floats, x: Floats, y: Floats, level: float = 0.001) -> NDArray[np.bool_]:
    """Whether each lies in the prediction interval for the x - y of one more laboratory."""
    count, usual = len(x), x - y
    t = -scipy.special.stdtrit(count - 1, level / 2)
    reach = t * scatter(usual, x, y) * math.sqrt(1 + 1 / count)
    return np.abs(differences - usual.mean()) <= reach + 1e-9 * abs(usual.mean())
