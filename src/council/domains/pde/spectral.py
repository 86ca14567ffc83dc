"""Polynomial and trigonometric interpolation along one axis, as a share of it from 0 to 1."""

from __future__ import annotations

import numpy as np
from numpy.polynomial import chebyshev

from council.contract.arrays import Array


def nodes(cells: int, periodic: bool) -> Array:
    """An odd count of even ones if periodic, or else Chebyshev's, with both ends."""
    if periodic:
        count = cells + 1 - cells % 2
        return np.arange(count) / count
    return (1 - np.cos(np.pi * np.arange(cells + 1) / cells)) / 2


def matrix(cells: int, periodic: bool, shares: Array, derivative: int = 0) -> Array:
    """From values at the nodes to that derivative of their interpolant at `shares`."""
    own = nodes(cells, periodic)
    at_nodes = _basis(len(own), periodic, own, 0)
    wanted = _basis(len(own), periodic, shares, derivative)
    return np.asarray(np.linalg.solve(at_nodes.T, wanted.T).T.real, dtype=float)


def _basis(count: int, periodic: bool, shares: Array, derivative: int) -> Array:
    if periodic:
        rates = 2j * np.pi * (np.arange(count) - count // 2)
        return rates**derivative * np.exp(np.outer(shares, rates))
    series = chebyshev.chebder(np.eye(count), derivative, scl=2)
    return chebyshev.chebvander(2 * shares - 1, len(series) - 1) @ series
