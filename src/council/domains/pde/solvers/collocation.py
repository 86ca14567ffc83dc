"""A solver for whatever equation a problem holds. It makes the twins and the reference.

The equation holds at each inner point of a grid, and a wall's condition at each point of that wall.
Steps are L-stable, and their stages are solved by Newton's method.
"""

from __future__ import annotations

from functools import lru_cache, reduce
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from council.contract.arrays import Array
from council.domains.pde.expressions import evaluate
from council.domains.pde.scenes import floating
from council.domains.pde.solvers.lines import Line

_TWO, _THREE = 1 - 0.5**0.5, 0.435866521508459
# By order: diagonally implicit methods whose last stage is the step. Those of orders 2 and 3 are
# Alexander's, and that of order 4 is Hairer and Wanner's.
TABLEAUX = {
    1: [[1.0]],
    2: [[_TWO], [1 - _TWO, _TWO]],
    3: [
        [_THREE],
        [(1 - _THREE) / 2, _THREE],
        [-1.5 * _THREE**2 + 4 * _THREE - 0.25, 1.5 * _THREE**2 - 5 * _THREE + 1.25, _THREE],
    ],
    4: [
        [1 / 4],
        [1 / 2, 1 / 4],
        [17 / 50, -1 / 25, 1 / 4],
        [371 / 1360, -137 / 2720, 15 / 544, 1 / 4],
        [25 / 24, -49 / 48, 125 / 16, -85 / 12, 1 / 4],
    ],
}
# All conventions. Newton's method stops where a correction is this small a share of the solution,
SETTLED = 1e-11
STALLED = 1e-8  # or this small and no longer shrinking
SLOW = 0.1  # a correction that shrinks by less calls for a new Jacobian
MOST_ITERATIONS = 40
NUDGE = 1e-4  # relative, for the Jacobian


@np.errstate(all="ignore")  # on the axis r = 0 the equation is infinite, and is not used
def solve(
    problem: Any,
    cells: tuple[int, ...],
    dt: float,
    steps: int,
    space: int | None = None,
    time: int = 4,
    stretch: float = 0.0,
) -> dict[str, Any]:
    """`space` is the order of finite differences, or None for spectral ones."""
    walls = tuple((wall.kind, wall.alpha) for wall in problem.boundary.values())
    grid = _grid(tuple(problem.box.items()), walls, cells, space, stretch)
    system = _System(problem, grid)
    state = np.array([problem.initial[field](*grid.points) for field in problem.equations])
    if not any(equation.evolves for equation in problem.equations.values()):
        state = system.settle(state, state, 0.0, 0.0)
    for step in range(steps):
        start = state
        rates: list[Array] = []
        for *weights, own in TABLEAUX[time]:
            known = start + dt * sum(map(np.multiply, weights, rates))
            t = dt * (step + sum(weights) + own)
            state = system.settle(state, known, 1 / (own * dt), t)
            rates.append((state - known) / (own * dt))
    return {field: (grid.points, row) for field, row in zip(problem.equations, state, strict=True)}


class _Grid:
    def __init__(
        self,
        box: tuple[tuple[str, tuple[float, float]], ...],
        walls: tuple[tuple[str, float], ...],
        cells: tuple[int, ...],
        space: int | None,
        stretch: float,
    ) -> None:
        self._box = dict(box)
        periodic = [kind == "periodic" for kind, _ in walls[::2]]
        self._lines = [Line(*each, space, stretch) for each in zip(cells, periodic, strict=True)]
        self._operators: dict[tuple[str, ...], Any] = {}
        shares = np.meshgrid(*[line.nodes for line in self._lines], indexing="ij")
        self.points = []
        for share, (low, high) in zip(shares, self._box.values(), strict=True):
            self.points.append(low + (high - low) * share.ravel())

        # Each point of a wall belongs to one side, and in a corner a Dirichlet side wins.
        self.side = np.full(shares[0].size, -1)
        for side in sorted(range(len(walls)), key=lambda side: walls[side][0] == "dirichlet"):
            if not periodic[side // 2]:
                on_wall = np.isclose(shares[side // 2].ravel(), side % 2, atol=1e-12, rtol=0)
                self.side[on_wall] = side
        self.conditions = 0 * self.operator(())
        for side, (kind, alpha) in enumerate(walls):
            rows = self.operator(())
            if kind != "dirichlet":
                outward = self.operator((box[side // 2][0],)) * (1 if side % 2 else -1)
                rows = outward + alpha * rows
            self.conditions += sparse.diags((self.side == side) * 1.0) @ rows

    def operator(self, by: tuple[str, ...]) -> Any:
        if by not in self._operators:
            factors = []
            for line, (axis, (low, high)) in zip(self._lines, self._box.items(), strict=True):
                factors.append(line.derivative(by.count(axis)) / (high - low) ** by.count(axis))
            self._operators[by] = reduce(sparse.kron, factors).tocsr()
        return self._operators[by]


_grid = lru_cache(maxsize=64)(_Grid)


class _System:
    """The equations of one stage, in which the rate is `gain * (state - known)`."""

    def __init__(self, problem: Any, grid: _Grid) -> None:
        self._problem, self._grid = problem, grid
        self._fields = list(problem.equations)
        self._jets = {jet for equation in problem.equations.values() for jet in equation.jets}
        self._inner = dict.fromkeys(self._fields, grid.side < 0)
        self._conditions = dict.fromkeys(self._fields, grid.conditions)
        # A field that is fixed only up to a constant is held at one inner point, as by a wall.
        kinds = {side: wall.kind for side, wall in problem.boundary.items()}
        for field in floating(problem.equations, kinds):
            inner = np.flatnonzero(grid.side < 0)
            held = np.arange(len(grid.side)) == inner[len(inner) // 2]
            self._inner[field] = (grid.side < 0) & ~held
            self._conditions[field] = grid.conditions + sparse.diags(held * 1.0)
        self._constants: dict[str, Any] = dict(zip(problem.box, grid.points, strict=True))
        for name, value in problem.parameters.items():
            self._constants[name] = np.float64(value)
        self._factors: Any = None

    def settle(self, state: Array, known: Array, gain: float, t: float) -> Array:
        data, last = self._data(t), np.inf
        for _ in range(MOST_ITERATIONS):
            values = self._symbols(state, gain * (state - known), t)
            if self._factors is None:
                self._factors = splu(self._jacobian(values, gain))
            residual = self._left_sides(state, values) - data
            correction = self._factors.solve(residual.ravel()).reshape(state.shape)
            state = state - correction
            size = np.abs(correction).max() / max(np.abs(state).max(), np.finfo(float).tiny)
            if size < SETTLED or STALLED > size > SLOW * last:
                return state
            if size > SLOW * last:
                self._factors = None
            last = size
        raise ArithmeticError("Newton's method did not converge")

    def _data(self, t: float) -> Array:
        points = self._grid.points
        data = np.array([self._problem.source[field](*points, t) for field in self._fields])
        for side, wall in enumerate(self._problem.boundary.values()):
            own = np.flatnonzero(self._grid.side == side)
            for row, field in enumerate(self._fields if len(own) else ()):
                data[row, own] = wall.value[field](*[axis[own] for axis in points], t)
        return data

    def _symbols(self, state: Array, rate: Array, t: float) -> dict[Any, Any]:
        values: dict[Any, Any] = self._constants | {"t": np.float64(t)}
        for jet in self._jets:
            row = (rate if "t" in jet.by else state)[self._fields.index(jet.field)]
            values[jet] = self._grid.operator(jet.in_space) @ row if jet.in_space else row
        return values

    def _left_sides(self, state: Array, values: dict[Any, Any]) -> Array:
        rows = []
        for field, own in zip(self._fields, state, strict=True):
            inside = evaluate(self._problem.equations[field].node, values)
            rows.append(np.where(self._inner[field], inside, self._conditions[field] @ own))
        return np.array(rows)

    def _jacobian(self, values: dict[Any, Any], gain: float) -> Any:
        blocks = []
        for field, equation in self._problem.equations.items():
            row = {other: self._conditions[field] * float(other == field) for other in self._fields}
            for jet in equation.jets:
                nudge = NUDGE * (np.abs(values[jet]).max() or 1.0)
                above = evaluate(equation.node, values | {jet: values[jet] + nudge})
                below = evaluate(equation.node, values | {jet: values[jet] - nudge})
                slope = np.where(self._inner[field], (above - below) / (2 * nudge), 0)
                if "t" in jet.by:
                    slope *= gain
                row[jet.field] += sparse.diags(slope) @ self._grid.operator(jet.in_space)
            blocks.append(list(row.values()))
        return sparse.bmat(blocks, format="csc")
