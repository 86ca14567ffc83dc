"""The points of one axis, and the matrices that differentiate along it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy import sparse

from council.contract.arrays import Array
from council.domains.pde import spectral


class Line:
    """From 0 to 1. `order` is that of finite differences, or None for spectral ones."""

    def __init__(self, cells: int, periodic: bool, order: int | None, stretch: float) -> None:
        self._cells, self._periodic, self._order = cells, periodic, order
        if order is None:
            self.nodes = spectral.nodes(cells, periodic)
        else:
            even = np.arange(cells + (not periodic)) / cells
            self.nodes = even + stretch * np.sin(2 * np.pi * even) / (2 * np.pi)

    def derivative(self, times: int) -> Any:
        if times == 0:
            return sparse.identity(len(self.nodes), format="csr")
        if self._order is None:
            return sparse.csr_matrix(
                spectral.matrix(self._cells, self._periodic, self.nodes, times)
            )
        return self._differences(times, self._order)

    def _differences(self, times: int, order: int) -> Any:
        """Centred where there is room, and else one-sided."""
        count = len(self.nodes)
        width = min(order - 1 + 2 * math.ceil(times / 2), count)
        first = np.arange(count) - width // 2
        if not self._periodic:
            first = first.clip(0, count - width)
        periods, columns = np.divmod(first[:, None] + np.arange(width), count)
        distances = (self.nodes[columns] + periods - self.nodes[:, None]) * self._cells
        weights = _taylor_weights(distances, times) * self._cells**times
        rows = np.arange(count).repeat(width)
        return sparse.csr_matrix((weights.ravel(), (rows, columns.ravel())), (count, count))


def _taylor_weights(distances: Array, times: int) -> Array:
    """For each row of distances, those that differentiate every polynomial that they can."""
    powers = np.arange(distances.shape[1])
    wanted = math.factorial(times) * (powers == times).astype(float)
    return np.linalg.solve(distances[:, None] ** powers[:, None], wanted)
