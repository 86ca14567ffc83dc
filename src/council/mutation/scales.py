"""The rungs, rotations and seeded draws that faults and twins are made with."""

from __future__ import annotations

import hashlib
import math

import numpy as np

from council.contract.particles.signal import Array

LADDER = tuple(10.0**-n for n in range(1, 9))


def turn(angle: float, axis: int) -> Array:
    """The rotation about a coordinate axis."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], (axis, axis), (0, 1))


def draw(name: str) -> float:
    """A number in [0, 1) that is as good as random, and depends on nothing but `name`."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48
