"""Butcher's tableaux of the textbook methods."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from council.contract.arrays import Array


class Tableau(NamedTuple):
    a: Array
    b: Array
    order: int
    embedded: Array | None = None  # the weights of a method of a neighbouring order

    @property
    def c(self) -> Array:
        return self.a.sum(axis=1)


def explicit(
    order: int, *rows: Sequence[float], embedded: Sequence[float] | None = None
) -> Tableau:
    """From the rows after the first, with the weights last."""
    *stages, weights = rows
    a = np.zeros((len(weights), len(weights)))
    for stage, row in enumerate(stages, start=1):
        a[stage, : len(row)] = row
    second = None if embedded is None else np.array(embedded)
    return Tableau(a, np.array(weights, dtype=float), order, second)


def explicit_family(order: int, share: float) -> Tableau:
    """Each order from 2 to 4 has a free parameter. A `share` of 0 gives the classical method."""
    if order == 2:
        c = 1 - share / 2
        return explicit(2, [c], [1 - 1 / (2 * c), 1 / (2 * c)])
    if order == 3:
        c = 1 / 2 - share / 6
        a = (1 - c) / (c * (2 - 3 * c))
        b2, b3 = 1 / (6 * c * (1 - c)), (2 - 3 * c) / (6 * (1 - c))
        return explicit(3, [c], [1 - a, a], [1 - b2 - b3, b2, b3])
    w = 1 + share
    return explicit(
        4, [0.5], [0.5 - 0.5 / w, 0.5 / w], [0, 1 - w, w], [1 / 6, (2 - w) / 3, w / 3, 1 / 6]
    )


def collocation(nodes: Array, order: int) -> Tableau:
    powers = np.arange(1, len(nodes) + 1)
    inverse = np.linalg.inv(np.vander(nodes, increasing=True))
    a = (np.power.outer(nodes, powers) / powers) @ inverse
    return Tableau(a, (1 / powers) @ inverse, order)


def gauss(stages: int) -> Tableau:
    return collocation((legendre.leggauss(stages)[0] + 1) / 2, 2 * stages)


def radau(stages: int) -> Tableau:
    roots = legendre.legroots([0] * (stages - 1) + [-1, 1])
    return collocation((roots + 1) / 2, 2 * stages - 1)


def theta(weight: float) -> Tableau:
    """Of order 1, unless the weight of the new slope is ½."""
    b = np.array([1 - weight, weight])
    return Tableau(np.array([[0, 0], b]), b, 2 if weight == 0.5 else 1)


_GAMMA = 1 - math.sqrt(0.5)
SDIRK2 = Tableau(np.array([[_GAMMA, 0], [1 - _GAMMA, _GAMMA]]), np.array([1 - _GAMMA, _GAMMA]), 2)
EULER = explicit(1, [1])
HEUN_EULER = explicit(2, [1], [1 / 2, 1 / 2], embedded=[1, 0])
BOGACKI_SHAMPINE = explicit(
    3,
    [1 / 2],
    [0, 3 / 4],
    [2 / 9, 1 / 3, 4 / 9],
    [2 / 9, 1 / 3, 4 / 9, 0],
    embedded=[7 / 24, 1 / 4, 1 / 3, 1 / 8],
)
FEHLBERG = explicit(
    4,
    [1 / 4],
    [3 / 32, 9 / 32],
    [1932 / 2197, -7200 / 2197, 7296 / 2197],
    [439 / 216, -8, 3680 / 513, -845 / 4104],
    [-8 / 27, 2, -3544 / 2565, 1859 / 4104, -11 / 40],
    [25 / 216, 0, 1408 / 2565, 2197 / 4104, -1 / 5, 0],
    embedded=[16 / 135, 0, 6656 / 12825, 28561 / 56430, -9 / 50, 2 / 55],
)
CASH_KARP = explicit(
    5,
    [1 / 5],
    [3 / 40, 9 / 40],
    [3 / 10, -9 / 10, 6 / 5],
    [-11 / 54, 5 / 2, -70 / 27, 35 / 27],
    [1631 / 55296, 175 / 512, 575 / 13824, 44275 / 110592, 253 / 4096],
    [37 / 378, 0, 250 / 621, 125 / 594, 0, 512 / 1771],
    embedded=[2825 / 27648, 0, 18575 / 48384, 13525 / 55296, 277 / 14336, 1 / 4],
)
