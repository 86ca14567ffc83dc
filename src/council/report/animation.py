"""A motion as the attributes of an SVG picture that animates itself, with no script."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from council.contract.cases import Motion, Point

# In the picture's own units.
WIDTH = 560
LEAST_HEIGHT, MOST_HEIGHT = 90, 300
MARGIN = 18


class Trail(NamedTuple):
    """One point in each frame."""

    xs: list[float]
    ys: list[float]


class Animation(NamedTuple):
    width: int
    height: int
    solver: list[Trail]
    reference: list[Trail]


def animation(motion: Motion) -> Animation:
    points = np.array([motion.solver, motion.reference]).reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    room = np.array([WIDTH, MOST_HEIGHT]) - 2 * MARGIN
    scale = 1 / (((high - low) / room).max() or 1)
    height = round(max((high - low)[1] * scale + 2 * MARGIN, LEAST_HEIGHT))

    def trails(frames: Sequence[Sequence[Point]]) -> list[Trail]:
        placed = (np.array(frames) - (low + high) / 2) * scale + (WIDTH / 2, height / 2)
        return [Trail(*each.tolist()) for each in placed.round(1).transpose(1, 2, 0)]

    return Animation(WIDTH, height, trails(motion.solver), trails(motion.reference))
