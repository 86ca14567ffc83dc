"""The sizes that scenes, faults and probes are measured in. They come from the card alone."""

from __future__ import annotations

import math

from council.contract.particles.card import ParticleCard


def widest_swing(card: ParticleCard) -> float:
    """The largest swing at which a body of a few nodes stays inside the envelope, m."""
    envelope = card.envelope
    return min(
        envelope.position / 48,
        envelope.speed / (5 * card.operating_point.frequency),
        (envelope.displacement or math.inf) / 2,
    )


def swing(card: ParticleCard) -> float:
    """How far a node typically moves, m."""
    return min(card.operating_point.length / 4, widest_swing(card))


def speed(card: ParticleCard) -> float:
    """How fast a node typically moves, m/s."""
    return swing(card) * card.operating_point.frequency


def axes(card: ParticleCard) -> int:
    return 2 if card.planar else 3
