"""Propagation of uncertainty: to first order (JCGM 100) and by Monte Carlo (JCGM 101)."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from scipy.stats import qmc

from council.stats.inputs import Floats

Model = Callable[[Floats], Floats]  # from (draws, inputs) to (draws, outputs)

# Quantile functions with a mean of zero and a standard deviation of one.
_QUANTILES: dict[str, Callable[[Floats], Floats]] = {
    "normal": ndtri,
    "uniform": lambda p: math.sqrt(12) * (p - 0.5),
    "triangular": lambda p: np.sign(p - 0.5) * (6**0.5 - np.sqrt(12 * np.minimum(p, 1 - p))),
}


@dataclass(frozen=True)
class Quantity:
    value: float
    uncertainty: float  # standard
    distribution: Literal["normal", "uniform", "triangular"] = "normal"


def linearise(model: Model, point: Floats, steps: Floats) -> tuple[Floats, Floats]:
    """The outputs at `point` and their Jacobian by central differences, from one call."""
    shifts = np.diag(steps)
    outputs = model(np.vstack([point, point + shifts, point - shifts]))
    above, below = np.split(outputs[1:], 2)
    return outputs[0], (above - below).T / (2 * steps)


def first_order(jacobian: Floats, quantities: Sequence[Quantity]) -> Floats:
    """Each output's standard uncertainty from independent inputs (JCGM 100, equation 10)."""
    return np.linalg.norm(jacobian * [each.uncertainty for each in quantities], axis=1)


def sobol_draws(quantities: Sequence[Quantity], draws: int) -> Floats:
    """The first `draws` points, rounded up to a power of two, of one seeded Sobol sequence."""
    sequence = qmc.Sobol(len(quantities), bits=52, rng=0)  # as many bits as a double's fraction
    log2_draws = (draws - 1).bit_length()
    shares = sequence.random_base2(log2_draws)
    columns = [
        each.value + each.uncertainty * _QUANTILES[each.distribution](share)
        for each, share in zip(quantities, shares.T, strict=True)
    ]
    return np.column_stack(columns)


def shortest_interval(sample: Floats, coverage: float = 0.95) -> tuple[float, float]:
    """The shortest coverage interval (JCGM 101, 7.7.2)."""
    ordered = np.sort(sample)
    span = min(round(coverage * len(ordered)), len(ordered) - 1)
    widths = ordered[span:] - ordered[:-span]
    first = widths.argmin()
    return float(ordered[first]), float(ordered[first + span])


def effective_degrees(variances: ArrayLike, degrees: ArrayLike) -> float:
    """Welch–Satterthwaite; a variance that is known has infinite degrees of freedom."""
    shares = np.asarray(variances) / np.sum(variances)
    spread = float(np.sum(shares**2 / np.asarray(degrees)))
    return 1 / spread if spread else math.inf
