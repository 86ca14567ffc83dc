"""Step or grid refinement: classify the series first, then give its order and its GCI.

The figures follow Celik et al. (J. Fluids Eng. 130, 078001, 2008), but the order keeps its sign,
so that a diverging series is never mistaken for a converging one.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from council.errors import InputError

SAFETY, DOUBTFUL_SAFETY = 1.25, 3.0  # Roache's factors, for a confirmed and an assumed order
PLAUSIBLE = (0.5, 8.5)  # observed orders that are believed where no formal order is stated
_ROUNDING = 4 * math.ulp(1.0)
_NO_ORDER = 1e-6  # equal differences give an order of zero, to within their rounding


@dataclass(frozen=True)
class Convergence:
    """The figures come from the three finest steps. Relative ones are None about a zero."""

    h: list[float]  # fine to coarse
    values: list[float]
    kind: Literal["monotone", "oscillating", "diverging", "constant"]
    policy: str  # how `band` was set, or why there is none
    orders: list[float | None]  # of each three successive steps, finest first
    order: float | None = None
    extrapolated: float | None = None
    relative_change: float | None = None  # e_a: between the two finest values
    extrapolated_error: float | None = None  # e_ext: of the finest value
    gci: float | None = None  # relative to the finest value, with the factor 1.25
    gci_coarse: float | None = None  # the same for the second and third values
    band: float | None = None  # the expanded uncertainty of the finest value, in its own unit


def convergence(
    h: ArrayLike, values: ArrayLike, *, formal_order: float | None = None, floor: float = 0.0
) -> Convergence:
    """Study `values` at three or more steps `h`. Differences up to `floor` count as zero."""
    steps, f = _fine_to_coarse(h, values)
    floor = max(floor, _ROUNDING * max(map(abs, f[:3])))
    orders = [_order(steps[i : i + 3], f[i : i + 3], floor) for i in range(len(f) - 2)]
    order, spread = orders[0], max(f[:3]) - min(f[:3])
    if abs(f[1] - f[0]) <= floor:
        policy = "The two finest values are equal: no order, and the band is the range of three."
        return Convergence(steps, f, "constant", policy, orders, band=max(spread, floor))
    if order is None or order < _NO_ORDER:
        policy = "The differences do not shrink as the step does: no limit and no GCI."
        return Convergence(steps, f, "diverging", policy, orders, order)

    fine, coarse = _error(steps, f, 0, order), _error(steps, f, 1, order)
    band, policy = _band(steps, f, order, formal_order)
    study = Convergence(
        steps,
        f,
        "monotone",
        policy,
        orders,
        order,
        extrapolated=f[0] - fine,
        relative_change=_relative(f[1] - f[0], f[0]),
        extrapolated_error=_relative(fine, f[0] - fine),
        gci=_relative(SAFETY * fine, f[0]),
        gci_coarse=_relative(SAFETY * coarse, f[1]),
        band=band,
    )
    if (f[1] > f[0]) == (f[2] > f[1]):
        return study
    policy = (
        "The values oscillate, so the order is doubtful: the band is at least half their range."
    )
    return replace(study, kind="oscillating", policy=policy, band=max(band, spread / 2))


def _fine_to_coarse(h: ArrayLike, values: ArrayLike) -> tuple[list[float], list[float]]:
    steps, f = np.asarray(h, dtype=float), np.asarray(values, dtype=float)
    if steps.ndim != 1 or steps.shape != f.shape or len(steps) < 3:
        raise InputError(
            f"an order needs a value at each of three or more steps; there are {steps.size} steps "
            f"and {f.size} values"
        )
    if not (np.isfinite(steps).all() and np.isfinite(f).all() and steps.min() > 0):
        raise InputError("give finite values, and steps h above zero")
    rank = steps.argsort()
    steps, f = steps[rank], f[rank]
    if (same := steps[1:] <= steps[:-1] * (1 + 1e-9)).any():
        raise InputError(f"the step h = {steps[same.argmax()]:g} comes twice; keep one value of it")
    return steps.tolist(), f.tolist()


def _order(h: list[float], f: list[float], floor: float) -> float | None:
    """The root of r₂₁ᵖ (r₃₂ᵖ - s) / (r₂₁ᵖ - s) = |e₃₂ / e₂₁|, with s the sign of that ratio."""
    fine, coarse = f[1] - f[0], f[2] - f[1]
    if min(abs(fine), abs(coarse)) <= floor:
        return None
    target = math.log(abs(coarse)) - math.log(abs(fine))
    a, b = math.log(h[1] / h[0]), math.log(h[2] / h[1])
    if math.isclose(a, b, rel_tol=1e-12):
        return target / a

    def log_gap(x: float) -> float:
        """log |eˣ - s|, without overflow."""
        tail = -math.expm1(-abs(x)) if (fine > 0) == (coarse > 0) else 1 + math.exp(-abs(x))
        return max(x, 0) + math.log(tail)

    def excess(p: float) -> float:
        p = p or 1e-100
        return p * a + log_gap(p * b) - log_gap(p * a) - target

    reach = (abs(target) + abs(math.log(b / a)) + 2) / min(a, b)
    return float(scipy.optimize.brentq(excess, -reach, reach, xtol=1e-14, maxiter=500))


def _error(h: list[float], f: list[float], index: int, order: float) -> float:
    """Richardson's estimate of the error in `f[index]`, from the next coarser value."""
    exponent = order * math.log(h[index + 1] / h[index])
    return (f[index + 1] - f[index]) * math.exp(-exponent) / -math.expm1(-exponent)


def _band(h: list[float], f: list[float], order: float, formal: float | None) -> tuple[float, str]:
    low, high = (0.9 * formal, 1.1 * formal) if formal else PLAUSIBLE
    if low <= order <= high:
        return SAFETY * abs(_error(h, f, 0, order)), f"The band is the GCI, with factor {SAFETY}."
    used = min(order, formal or 2)
    return DOUBTFUL_SAFETY * abs(_error(h, f, 0, used)), (
        f"The order lies outside {low:g} to {high:g}, so the band takes order {used:.3g} "
        f"and factor {DOUBTFUL_SAFETY:g}."
    )


def _relative(amount: float, base: float) -> float | None:
    return abs(amount / base) if base else None
