"""The sizes that scenes, faults and probes are measured in. They come from the card alone."""

from __future__ import annotations

import math

from council.contract.particles.card import ParticleCard

# Conventions: how many swings, or speeds of a swing, each limit of the envelope must hold.
SWINGS_IN_POSITION = 48  # a body of a few nodes, and a shift of three lengths
SPEEDS_IN_SPEED = 5  # a stressed body moves faster than it starts
SWINGS_IN_DISPLACEMENT = 2


def widest_swing(card: ParticleCard) -> float:
    """The largest swing at which a body of a few nodes stays inside the envelope, m."""
    envelope = card.envelope
    return min(
        envelope.position / SWINGS_IN_POSITION,
        envelope.speed / (SPEEDS_IN_SPEED * card.operating_point.frequency),
        (envelope.displacement or math.inf) / SWINGS_IN_DISPLACEMENT,
    )


def swing(card: ParticleCard) -> float:
    """How far a node typically moves, m."""
    return min(card.operating_point.length / 4, widest_swing(card))


def speed(card: ParticleCard) -> float:
    """How fast a node typically moves, m/s."""
    return swing(card) * card.operating_point.frequency


def axes(card: ParticleCard) -> int:
    return 2 if card.planar else 3
