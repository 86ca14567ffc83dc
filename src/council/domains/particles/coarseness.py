"""The smallest fault that a seat can claim in fixed-point numbers, from the card alone."""

from __future__ import annotations

from council.contract.controls import LADDER
from council.contract.particles.card import ParticleCard
from council.contract.particles.scales import speed, swing
from council.contract.rounding import QUANTA_A_STEP

# Both are conventions.
STEPS = 512  # about the finest run of a study that refines the step
MARGIN = 2  # a claimed fault moves a node by so many times what rounding explains in such a run


def smallest_claim(card: ParticleCard) -> float:
    """However coarse the numbers, a seat is held to the top rung, and to `must_resolve`."""
    if not card.grid:
        return 0.0
    quantum = card.grid.position / swing(card)
    quantum += card.grid.velocity_quantum(card.operating_point.dt) / speed(card)
    size = float(f"{MARGIN * QUANTA_A_STEP * STEPS * quantum:.2g}")
    return min(size, card.grid.must_resolve or size, max(LADDER))
