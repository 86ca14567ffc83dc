"""Youden's two-sample plot: laboratories' errors split into systematic and random parts."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import compress

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError
from council.stats.inputs import Floats, matrix, scatter
from council.stats.rates import UPPER_QUANTILE

OUTSIDE = 0.05  # the share of laboratories outside the circle, where all error is random
CIRCLE = math.sqrt(-2 * math.log(OUTSIDE))  # 2.448 SD, for a known centre and SD
BLUNDER_LEVEL = 0.01  # the chance that a study with no blunder has a laboratory set aside
MAX_BLUNDERS = 100  # a convention that bounds the cost

# The rest are conventions too.
_LABS_PER_BLUNDER = 4  # at most one laboratory in so many is set aside
_FIRST_SHARE, _LATER_SHARE = 0.8, 0.2  # of `BLUNDER_LEVEL`: for the first turn, and for all others
_SWAP_LEVEL = 0.001  # the chance that swapped samples, once exchanged, still do not fit
_ROUNDING = 1e-9  # relative
_ANGLES = (np.arange(512) + 0.5) * np.pi / 1024  # over a quarter turn, for the midpoint rule
_WIDEST = 100.0  # SD; far beyond the circle of three laboratories, which is the widest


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
    outside: list[str]  # the laboratories beyond `radius_exact`
    set_aside: list[str] = field(default_factory=list)  # x - y is far from that of the others
    swapped: list[str] = field(default_factory=list)  # those that fit with x and y exchanged
    radius_exact: float = 0.0  # holds 95% of these laboratories, though they set centre and SD


def youden(
    x: ArrayLike, y: ArrayLike, labs: Iterable[object] | None = None, *, robust: bool = True
) -> Youden:
    """Each laboratory's results on two similar samples. One that lacks either is left out.

    One blunder would swell the random SD and hide all else, so `robust` sets blunders aside.
    """
    first = matrix("x and y", x).astype(float).ravel()
    second = matrix("x and y", y).astype(float).ravel()
    if labs is None:
        labs = range(1, len(first) + 1)
    names = [str(lab) for lab in labs]
    if not len(first) == len(second) == len(names):
        raise InputError("x, y and labs must be equally long")
    complete = ~np.isnan(first + second)
    first, second = first[complete], second[complete]
    names = list(compress(names, complete))
    if len(names) < 3:
        raise InputError("a Youden plot needs three or more laboratories with both x and y")

    blunder = _blunders(first, second) if robust else np.zeros(len(names), bool)
    kept_x, kept_y = first[~blunder], second[~blunder]
    centre = float(kept_x.mean()), float(kept_y.mean())
    freedom = len(kept_x) - 1
    random = scatter(kept_x - kept_y, kept_x, kept_y) / math.sqrt(2)
    total = scatter(kept_x + kept_y, kept_x, kept_y) / math.sqrt(2)
    f = (total / random) ** 2 if random else None

    radius_exact = exact_circle(len(kept_x)) * random
    if random or total:
        distance = np.hypot(first - centre[0], second - centre[1])
        outside = distance > radius_exact
    else:  # the laboratories that were kept all lie at the centre
        outside = blunder
    fits_if_exchanged = _fits(second - first, kept_x, kept_y, _SWAP_LEVEL)
    has_opposite_sign = (first - second) * (kept_x - kept_y).mean() < 0
    swapped = blunder & fits_if_exchanged & has_opposite_sign
    return Youden(
        names,
        first.tolist(),
        second.tolist(),
        centre=centre,
        random_sd=random,
        total_sd=total,
        systematic_sd=math.sqrt(max(total**2 - random**2, 0) / 2),
        f=f,
        p_value=None if f is None else float(scipy.special.fdtrc(freedom, freedom, f)),
        radius=CIRCLE * random,
        radius_t=float(scipy.special.stdtrit(freedom, UPPER_QUANTILE)) * random,
        outside=list(compress(names, outside)),
        set_aside=list(compress(names, blunder)),
        swapped=list(compress(names, swapped)),
        radius_exact=radius_exact,
    )


@cache
def exact_circle(labs: int) -> float:
    """The radius, in random SD, that holds 95% of the laboratories that gave the centre and SD.

    As in Thompson's tau (Ann. Math. Stat. 6, 214, 1935), a point is part of its own SD. At the
    angle θ from the direction of x - y, it is outside if χ²₂ (1 - c cos²θ) > c χ², where the other
    laboratories give χ² with labs - 2 degrees of freedom, and c = labs (radius / (labs - 1))².
    """

    def excess(radius: float) -> float:
        c = labs * (radius / (labs - 1)) ** 2
        room = np.maximum(1 - c * np.cos(_ANGLES) ** 2, 0)
        outside = (room / (room + c)) ** ((labs - 2) / 2)
        return float(outside.mean()) - OUTSIDE

    return float(scipy.optimize.brentq(excess, 1, _WIDEST))


def _blunders(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """Grubbs's test of x - y, repeated on what is left so that two blunders cannot mask each other.

    Systematic error cancels in x - y, so no laboratory is set aside for that.
    """
    differences = x - y
    kept = np.ones(len(x), bool)
    found = ~kept
    for turn in range(min(len(x) // _LABS_PER_BLUNDER, MAX_BLUNDERS)):
        distance = np.abs(differences - differences[kept].mean())
        farthest = np.where(kept, distance, -1).argmax()
        kept[farthest] = False
        kept_x, kept_y = x[kept], y[kept]
        candidates = len(kept_x) + 1  # any of them could have been the farthest
        level = BLUNDER_LEVEL * _share_of_level(turn) / candidates
        if scatter(kept_x - kept_y, kept_x, kept_y):
            is_blunder = not _fits(differences[farthest], kept_x, kept_y, level)
        else:  # rounded results tie, and then any other would be infinitely far
            is_blunder = differences[farthest] * (kept_x - kept_y).mean() < 0
        if is_blunder:
            found = ~kept
    return found


def _share_of_level(turn: int) -> float:
    """The shares of all turns sum to one, since 1/2 + 1/6 + 1/12 + … does."""
    if turn == 0:
        return _FIRST_SHARE
    return _LATER_SHARE / (turn * (turn + 1))


def _fits(differences: Floats, x: Floats, y: Floats, level: float) -> NDArray[np.bool_]:
    """Whether each lies in the prediction interval for the x - y of one more laboratory."""
    count, usual = len(x), x - y
    t = -scipy.special.stdtrit(count - 1, level / 2)
    reach = t * scatter(usual, x, y) * math.sqrt(1 + 1 / count)
    return np.abs(differences - usual.mean()) <= reach + _ROUNDING * abs(usual.mean())
