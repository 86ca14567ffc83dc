"""Conformity assessment, following JCGM 106."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from scipy.special import stdtr

COVERAGE_FACTOR = 2  # the guard band is an expanded uncertainty
CONFIDENCE = 0.95  # a convention: about what a band of 2u covers of a normal distribution


@dataclass(frozen=True)
class Decision:
    verdict: Literal["conform", "not conform", "undecided"]
    guard_band: float
    probability: float  # of conformance


def conformance_probability(
    estimate: float, u: float, lower: float, upper: float, degrees: float = math.inf
) -> float:
    """That the true value lies between the limits, either of which may be infinite."""
    return float(stdtr(degrees, (upper - estimate) / u) - stdtr(degrees, (lower - estimate) / u))


def decide(
    estimate: float, u: float, lower: float, upper: float, degrees: float = math.inf
) -> Decision:
    """Guarded acceptance and guarded rejection, with "undecided" between them.

    With few degrees of freedom a band of 2u covers far less than 95%, so a decision also needs
    that probability from the t distribution.
    """
    band = COVERAGE_FACTOR * u
    probability = conformance_probability(estimate, u, lower, upper, degrees)
    well_inside = lower + band <= estimate <= upper - band
    well_outside = estimate < lower - band or estimate > upper + band
    if well_inside and probability >= CONFIDENCE:
        return Decision("conform", band, probability)
    if well_outside and probability <= 1 - CONFIDENCE:
        return Decision("not conform", band, probability)
    return Decision("undecided", band, probability)
