"""The signs of a solver that computes in singles, where its card says doubles."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.floats import EPSILON
from council.domains.ode.card import OdeCard

ROUNDING = 10 * EPSILON.float32  # a convention: what singles lose in a short run, on values near 1


def singles_hint(card: OdeCard, rows: Array, largest_error: float) -> str:
    """A sentence where singles would explain all of the error. Otherwise it is empty."""
    if card.numbers != "float64" or not largest_error <= ROUNDING:
        return ""
    if np.array_equal(rows, rows.astype(np.float32)):
        return "Every number that it returns is a single, so declare `numbers: float32`."
    return (
        "No error is larger than the rounding of singles. "
        "If any part computes in them, declare `numbers: float32`."
    )


def with_singles_hint(check: Check, card: OdeCard, rows: Array, largest_error: float) -> Check:
    hint = singles_hint(card, rows, largest_error)
    if check.outcome != "fail" or not hint:
        return check
    return check.model_copy(update={"message": f"{check.message} {hint}"})
