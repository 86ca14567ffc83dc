"""For a solver that divides a long step, as its card's `substep` declares."""

from __future__ import annotations

import math

from council.contract.check import Check
from council.contract.particles.card import ParticleCard


def halvings_to(dt: float, substep: float) -> int:
    """How often `dt` must be halved before the solver takes it as one step."""
    return max(0, math.ceil(math.log2(dt / substep)))


def with_substep_hint(check: Check, card: ParticleCard) -> Check:
    """For a failure that undeclared substeps would also cause. It never changes the outcome."""
    if card.substep or card.adaptive:
        return check
    hint = " If the solver divides long steps, declare its longest as `substep` on the card."
    return check.model_copy(update={"message": check.message + hint})
