"""Step or grid refinement: classify the series first, then give its order and its GCI.

The figures follow Celik et al. (J. Fluids Eng. 130, 078001, 2008), but the order keeps its sign,
so that a diverging series is never mistaken for a converging one.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from council.errors import InputError
from council.stats.power_law import PowerLaw, fit_errors, fit_values

SAFETY, DOUBTFUL_SAFETY = 1.25, 3.0  # Roache's factors, for a confirmed and an assumed order
PLAUSIBLE = (0.5, 8.5)  # a convention: the orders that are believed where none is stated
ASSUMED_ORDER = 2  # a convention: the most that a doubtful band assumes where no order is stated
TOLERANCE = 0.1  # a convention: orders within this share of each other count as the same
STALLED = 0.1  # an error of lower order falls by under 7% when the step is halved
_ROUNDING = 4 * math.ulp(1.0)  # relative; a convention for what a few operations lose
_SAME_STEP = 1e-9  # relative; a convention for steps that differ only by rounding
_SAME_RATIO = 1e-12  # the same for two ratios of steps
_NEAR_ZERO = 1e-100  # stands in for an order of zero, at which the equation has only a limit
_NO_ORDER = 1e-6  # equal differences give an order of zero, to within their rounding

Refinement = tuple[list[float], list[float]]  # the steps and the values, fine to coarse


@dataclass(frozen=True, slots=True)
class Convergence:
    """The figures come from the three finest steps. Relative ones are None about a zero.

    With `exact`, the kind, the orders, the band and the fit are those of the error against it.
    """

    h: list[float]  # fine to coarse
    values: list[float]
    kind: Literal["monotone", "oscillating", "diverging", "constant", "stalled", "exact"]
    policy: str  # how `band` was set, or why there is none
    orders: list[float | None]  # of each three successive steps (two, with `exact`), finest first
    order: float | None = None
    extrapolated: float | None = None
    relative_change: float | None = None  # e_a: between the two finest values
    extrapolated_error: float | None = None  # e_ext: of the finest value
    gci: float | None = None  # relative to the finest value, with the factor 1.25
    gci_coarse: float | None = None  # the same for the second and third values
    band: float | None = None  # the expanded uncertainty of the finest value, in its own unit
    fit: PowerLaw | None = None  # over all steps, where there are more than an order needs
    exact: float | None = None
    stalls_at: float | None = None  # the error that refinement does not remove
    formal_order: float | None = None
    meets_order: bool | None = None  # None without a formal order, or with nothing to judge it by


def convergence(
    h: ArrayLike,
    values: ArrayLike,
    *,
    formal_order: float | None = None,
    floor: float = 0.0,
    exact: float | None = None,
) -> Convergence:
    """Study `values` at three or more steps `h`, or two against an `exact` value.

    Differences up to `floor` count as zero.
    """
    series = fine_to_coarse(h, values, exact)
    return convergences([series], formal_order=formal_order, floor=floor, exact=exact)[0]


def convergences(
    series: Sequence[Refinement],
    *,
    formal_order: float | None = None,
    floor: float = 0.0,
    exact: float | None = None,
) -> list[Convergence]:
    """As `convergence`, and faster for many series. Each comes from `fine_to_coarse`."""
    if exact is not None:
        studies = [_against_exact(h, f, exact, floor) for h, f in series]
    else:
        studies = [_of_three_finest(h, f, formal_order, floor) for h, f in series]
        long = [index for index, study in enumerate(studies) if _has_steps_to_spare(study)]
        fits = fit_values([studies[i].h for i in long], [studies[i].values for i in long])
        for index, fit in zip(long, fits, strict=True):
            studies[index] = _with_all_steps(studies[index], fit, formal_order)
    if formal_order is not None:
        for index, study in enumerate(studies):
            meets_order = _meets(study, formal_order)
            studies[index] = replace(study, formal_order=formal_order, meets_order=meets_order)
    return studies


def _has_steps_to_spare(study: Convergence) -> bool:
    return len(study.h) > 3 and study.kind != "constant"


def _meets(study: Convergence, formal_order: float) -> bool | None:
    """A higher order than the formal one is no miss."""
    if study.kind in ("constant", "exact"):
        return None
    if study.kind in ("diverging", "stalled") or study.order is None:
        return False
    return study.order >= (1 - TOLERANCE) * formal_order


def _of_three_finest(
    steps: list[float], f: list[float], formal_order: float | None, floor: float
) -> Convergence:
    floor = max(floor, _ROUNDING * max(map(abs, f[:3])))
    orders = [_order(steps[i : i + 3], f[i : i + 3], floor) for i in range(len(f) - 2)]
    order = orders[0]
    spread = max(f[:3]) - min(f[:3])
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
        sys.intern(policy),  # thousands of series may share it
        orders,
        order,
        extrapolated=f[0] - fine,
        relative_change=_relative(f[1] - f[0], f[0]),
        extrapolated_error=_relative(fine, f[0] - fine),
        gci=_relative(SAFETY * fine, f[0]),
        gci_coarse=_relative(SAFETY * coarse, f[1]),
        band=band,
    )
    same_direction = (f[1] > f[0]) == (f[2] > f[1])
    if same_direction:
        return study
    policy = (
        "The values oscillate, so the order is doubtful: the band is at least half their range."
    )
    return replace(study, kind="oscillating", policy=policy, band=max(band, spread / 2))


def _with_all_steps(
    study: Convergence, fit: PowerLaw | None, formal_order: float | None
) -> Convergence:
    """Three values fit some order whatever they are, so the next ones must confirm it.

    The coarser half of the orders may lie outside the asymptotic range, and is not asked to.
    """
    h, f = study.h, study.values
    study = replace(study, fit=fit)
    if study.order is None or study.band is None:
        return study
    finer_half = study.orders[: len(study.orders) // 2 + 1]
    finer = [order or 0.0 for order in finer_half]
    disagreement = max(abs(order - study.order) for order in finer)
    if disagreement <= TOLERANCE * study.order:
        return study

    lowest_plausible = max(min(finer), PLAUSIBLE[0])
    lowest = min(lowest_plausible, study.order, formal_order or ASSUMED_ORDER)
    band = max(study.band, DOUBTFUL_SAFETY * abs(_error(h, f, 0, lowest)))
    if fit:
        band = max(band, DOUBTFUL_SAFETY * abs(f[0] - fit.limit))
    policy = (
        f"The orders of the finer steps run from {min(finer):.3g} to {max(finer):.3g}, so the band "
        f"takes factor {DOUBTFUL_SAFETY:g}, with order {lowest:.3g} or, if wider, with the fit."
    )
    return replace(study, policy=policy, band=band)


def _against_exact(h: list[float], f: list[float], exact: float, floor: float) -> Convergence:
    if not math.isfinite(exact):
        raise InputError("give a finite number as the exact value")
    floor = max(floor, _ROUNDING * abs(exact))
    errors = [value - exact for value in f]
    errors = [error if abs(error) > floor else 0.0 for error in errors]
    orders = [_error_order(h[i : i + 2], errors[i : i + 2]) for i in range(len(f) - 1)]
    order = orders[0]
    policy = "The orders are those of the error, and the band is the finest error."
    study = Convergence(h, f, "monotone", policy, orders, order, band=abs(errors[0]), exact=exact)
    if not errors[0]:
        return replace(study, kind="exact", policy="The finest error is zero, so it has no order.")

    own = _of_three_finest(h, f, None, floor) if len(f) > 2 else None
    study = replace(study, fit=fit_errors(h, errors, exact))
    if own:
        study = replace(study, extrapolated=own.extrapolated)
    stalls_at = _stall(errors[0], order, own, exact)
    if stalls_at is not None:
        policy = "Refinement does not remove the error."
        return replace(study, kind="stalled", policy=policy, stalls_at=stalls_at)
    if order is None or order < 0:
        return replace(study, kind="diverging", policy="The error grows as the step shrinks.")
    if (errors[0] > 0) != (errors[1] > 0):
        policy = "The error changes sign, so its order is doubtful."
        return replace(study, kind="oscillating", policy=policy)
    return study


def _error_order(h: list[float], errors: list[float]) -> float | None:
    if not all(errors):
        return None
    return (math.log(abs(errors[1])) - math.log(abs(errors[0]))) / math.log(h[1] / h[0])


def _stall(
    error: float, order: float | None, own: Convergence | None, exact: float
) -> float | None:
    """The error that stays, where the values settle elsewhere or the error hardly changes."""
    if order is None or order >= PLAUSIBLE[0]:
        return None
    if own and own.extrapolated is not None and own.band is not None:
        left = abs(own.extrapolated - exact)
        if left > own.band:
            return left
    return abs(error) if abs(order) < STALLED else None


def fine_to_coarse(h: ArrayLike, values: ArrayLike, exact: float | None) -> Refinement:
    """The series in order. Raises an `InputError` if it cannot be studied."""
    fewest = 3 if exact is None else 2
    steps, f = np.asarray(h, dtype=float), np.asarray(values, dtype=float)
    if steps.ndim != 1 or steps.shape != f.shape or len(steps) < fewest:
        raise InputError(
            "an order needs a value at each of three or more steps, or two with the option "
            f"`exact`; there are {steps.size} steps and {f.size} values"
        )
    rank = steps.argsort()
    sorted_steps, sorted_values = steps[rank].tolist(), f[rank].tolist()
    if not all(map(math.isfinite, sorted_steps + sorted_values)) or sorted_steps[0] <= 0:
        raise InputError("give finite values, and steps h above zero")
    for finer, coarser in pairwise(sorted_steps):
        if coarser <= finer * (1 + _SAME_STEP):
            raise InputError(f"the step h = {finer:g} comes twice; keep one value of it")
    return sorted_steps, sorted_values


def _order(h: list[float], f: list[float], floor: float) -> float | None:
    """The root of r₂₁ᵖ (r₃₂ᵖ - s) / (r₂₁ᵖ - s) = |e₃₂ / e₂₁|, with s the sign of that ratio."""
    fine, coarse = f[1] - f[0], f[2] - f[1]
    if min(abs(fine), abs(coarse)) <= floor:
        return None
    target = math.log(abs(coarse)) - math.log(abs(fine))
    a, b = math.log(h[1] / h[0]), math.log(h[2] / h[1])
    if math.isclose(a, b, rel_tol=_SAME_RATIO):
        return target / a
    same_sign = (fine > 0) == (coarse > 0)

    def log_gap(x: float) -> float:
        """log |eˣ - s|, without overflow."""
        tail = -math.expm1(-abs(x)) if same_sign else 1 + math.exp(-abs(x))
        return max(x, 0) + math.log(tail)

    def excess(p: float) -> float:
        p = p or _NEAR_ZERO
        return p * a + log_gap(p * b) - log_gap(p * a) - target

    reach = (abs(target) + abs(math.log(b / a)) + 2) / min(a, b)
    return float(scipy.optimize.brentq(excess, -reach, reach, xtol=1e-14, maxiter=500))


def _error(h: list[float], f: list[float], index: int, order: float) -> float:
    """Richardson's estimate of the error in `f[index]`, from the next coarser value."""
    exponent = order * math.log(h[index + 1] / h[index])
    return (f[index + 1] - f[index]) * math.exp(-exponent) / -math.expm1(-exponent)


def _band(h: list[float], f: list[float], order: float, formal: float | None) -> tuple[float, str]:
    """The uncertainty of the finest value, and a sentence on how it was set.

    The smaller factor needs an order that matches the formal one (Oberkampf and Roy, Verification
    and Validation in Scientific Computing, 2010). Orders that only match each other may all drift.
    """
    low, high = PLAUSIBLE
    if formal:
        low, high = (1 - TOLERANCE) * formal, (1 + TOLERANCE) * formal
    if low <= order <= high:
        error = abs(_error(h, f, 0, order))
        if formal:
            return SAFETY * error, f"The band is the GCI, with factor {SAFETY}."
        policy = (
            "No formal `order` confirms the observed one, so the band takes factor "
            f"{DOUBTFUL_SAFETY:g}."
        )
        return DOUBTFUL_SAFETY * error, policy
    used = min(order, formal or ASSUMED_ORDER)
    policy = (
        f"The order lies outside {low:g} to {high:g}, so the band takes order {used:.3g} "
        f"and factor {DOUBTFUL_SAFETY:g}."
    )
    return DOUBTFUL_SAFETY * abs(_error(h, f, 0, used)), policy


def _relative(amount: float, base: float) -> float | None:
    return abs(amount / base) if base else None
