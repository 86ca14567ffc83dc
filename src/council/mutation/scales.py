"""The sizes that faults and probes are measured in. They come from the card, and from no seat."""

from __future__ import annotations

import hashlib
import math

import numpy as np

from council.contract.card import Card
from council.contract.signal import Array

LADDER = tuple(10.0**-n for n in range(1, 9))


def swing(card: Card) -> float:
    """How far a node typically moves, m."""
    point, envelope = card.operating_point, card.envelope
    return min(
        point.length / 4,
        envelope.position / 64,
        envelope.speed / (6 * point.frequency),
        (envelope.displacement or math.inf) / 2,
    )


def speed(card: Card) -> float:
    """How fast a node typically moves, m/s."""
    return swing(card) * card.operating_point.frequency


def axes(card: Card) -> int:
    return 2 if card.planar else 3


def turn(angle: float, axis: int) -> Array:
    """The rotation about a coordinate axis."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], (axis, axis), (0, 1))


def draw(name: str) -> float:
    """A number in [0, 1) that is as good as random, and depends on nothing but `name`."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48
