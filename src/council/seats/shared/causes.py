"""What the shape of an error says of its cause, where a wrong force term would not explain it."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import ParticleCard
from council.seats.shared.richardson import size

INTERPOLANT = "the interpolant that gives the rows between the solver's own steps"
STEP_CONTROL = "the step control, or a looser tolerance than the card states: the error follows dt"
LOST_INCREMENTS = (
    "rounding: the error grows as the step shrinks, as when a step's increment is lost in the last "
    "bit of a position (see the card's `numbers`)"
)
# Every number here is a convention.
SAME_ERROR = 0.1  # a wrong force leaves an error that changes with dt by under this share
GROWTH = 2  # times its least, at the finest step


def shown_cause(card: ParticleCard, errors: Array) -> str:
    """From errors (levels, ...) at halved steps. Empty where their shape says nothing."""
    usable = errors[np.isfinite(size(errors))]
    if len(usable) < 2:
        return ""
    sizes = size(usable)
    if not card.adaptive:
        grows = sizes[-1] > sizes[-2] and sizes[-1] > GROWTH * sizes.min()
        return LOST_INCREMENTS if grows and card.has_few_digits else ""
    if np.ptp(sizes) > SAME_ERROR * sizes.max():
        return STEP_CONTROL
    return ""
