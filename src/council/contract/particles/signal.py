"""A vector for each node as a function of time, held as data."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from council.contract.arrays import Array, frozen_array
from council.errors import InputError

_FROM_ZERO = frozen_array("breaks", [0.0])
# The most times that are read ahead at once, and the most nodes over all of them. Conventions.
_TIMES_AHEAD = 96
_NODES_AHEAD = 2**12


class _ReadAhead:
    """Foresees a solver that asks for dt, 2 dt, 3 dt and so on. A wrong guess only costs time."""

    def __init__(self, count: int) -> None:
        self.values: dict[float, Array] = {}
        self._count = count
        self._last = math.inf  # the last time that was not foreseen
        self._step = 0.0
        self._first_unread = 0.0  # in steps

    def coming(self, t: float) -> Array | None:
        """Told of a time that was not foreseen, it may give those that are likely to follow."""
        step = self._step
        is_new_run = t < self._last or not step
        self._last = t
        if is_new_run:
            self._step, self._first_unread = t, 2
            return None
        steps = round(float(t) / float(step), 0)
        if steps < self._first_unread or steps * step != t:
            return None
        self._first_unread = steps + self._count
        return step * (steps + np.arange(self._count))


@dataclass(frozen=True, eq=False, init=False)
class Signal:
    """A piecewise polynomial: `s(t) = Σ_d coefficients[p, d] (t - breaks[p])^d`.

    Piece `p` is the last whose break is at or before `t`. The first piece also serves all earlier
    times, and the last all later ones.
    """

    breaks: Array  # (P,) s, increasing
    coefficients: Array  # (P, degree + 1, N, 3)

    def __init__(self, breaks: ArrayLike, coefficients: ArrayLike) -> None:
        starts = frozen_array("a signal's breaks", breaks)
        terms = frozen_array("a signal's coefficients", coefficients)
        if terms.ndim != 4 or terms.shape[3] != 3 or 0 in terms.shape[:2]:
            raise InputError(
                f"a signal's coefficients have the shape {terms.shape}; "
                "give (pieces, degree + 1, nodes, 3)"
            )
        if starts.shape != terms.shape[:1] or (len(starts) > 1 and (np.diff(starts) <= 0).any()):
            raise InputError("a signal needs one break for each piece, in increasing order")
        self.__dict__.update(breaks=starts, coefficients=terms)

    @classmethod
    def polynomial(cls, *terms: ArrayLike) -> Signal:
        """`terms[0] + terms[1] t + terms[2] t² + ...`, each term (N, 3) or broadcast to it."""
        return cls([0.0], [np.broadcast_arrays(*terms)])

    @classmethod
    def fit(
        cls, function: Callable[[Array], Array], end: float, pieces: int, degree: int = 9
    ) -> Signal:
        """Interpolate `function`, from (T,) times to (T, N, 3), on equal pieces of [0, end]."""
        width = end / pieces
        breaks = width * np.arange(pieces)
        points = (1 - np.cos(np.pi * np.arange(degree + 1) / degree)) / 2  # Chebyshev-Lobatto
        values = function((breaks[:, None] + width * points).ravel())
        terms = np.linalg.solve(
            np.vander(points, increasing=True), values.reshape(pieces, degree + 1, -1)
        )
        terms /= width ** np.arange(degree + 1)[:, None]
        return cls(breaks, terms.reshape(pieces, degree + 1, -1, 3))

    @classmethod
    def of(cls, name: str, value: Signal | ArrayLike, nodes: int) -> Signal:
        """`value` as a signal on `nodes` nodes; an array stands for a constant."""
        if not isinstance(value, Signal):
            constant = object.__new__(cls)
            terms = frozen_array(name, value, (nodes, 3))[None, None]
            constant.__dict__.update(breaks=_FROM_ZERO, coefficients=terms)
            return constant
        if value.nodes == nodes:
            return value
        if value.nodes != 1:
            raise InputError(f"{name} is a signal on {value.nodes} nodes; give one on {nodes}")
        return value.mapped(lambda terms: terms.repeat(nodes, axis=-2))

    @property
    def nodes(self) -> int:
        return self.coefficients.shape[2]

    def __call__(self, t: ArrayLike) -> Array:
        """The value, (N, 3) at one time or (T, N, 3) at an array of times; a fresh array."""
        if not isinstance(t, float):
            return self._at_times(np.asarray(t, dtype=np.float64))
        # Solvers in Python spend much of their time here.
        value = self._read_ahead.values.get(t)
        if value is not None:
            return value.copy()
        coming = self._read_ahead.coming(t)
        if coming is not None:
            values = self._at_times(coming)
            self._read_ahead.values = dict(zip(coming.tolist(), values, strict=True))
        return self._at(t)

    def _at_times(self, times: Array) -> Array:
        piece = self.breaks[1:].searchsorted(times, side="right")
        local = times - self.breaks[piece]
        if times.ndim:
            local = local[..., None, None]
        highest, *lower = self._terms
        value = highest[piece].copy()
        for term in lower:
            value *= local
            value += term[piece]
        return value

    def _at(self, t: float) -> Array:
        """The same bits, with less work for one time."""
        breaks, pieces = self._pieces
        piece = bisect_right(breaks, t, 1) - 1
        if piece not in pieces:
            pieces[piece] = [term[piece] for term in self._terms]
        highest, *lower = pieces[piece]
        value, local = highest.copy(), np.array(t - breaks[piece])
        for term in lower:
            value *= local
            value += term
        return value

    @cached_property
    def _pieces(self) -> tuple[list[float], dict[int, list[Array]]]:
        """The breaks, and the terms of each piece that has been read."""
        return self.breaks.tolist(), {}

    @cached_property
    def _terms(self) -> list[Array]:
        """Each (P, N, 3), from the highest that is not zero, down to the constant."""
        degree = np.flatnonzero(self.coefficients.any(axis=(0, 2, 3))).max(initial=0)
        return [self.coefficients[:, power] for power in range(degree, -1, -1)]

    @cached_property
    def _read_ahead(self) -> _ReadAhead:
        return _ReadAhead(min(_TIMES_AHEAD, _NODES_AHEAD // max(self.nodes, 1)))

    def __getstate__(self) -> dict[str, Array]:
        return {"breaks": self.breaks, "coefficients": self.coefficients}

    def rate(self, t: ArrayLike) -> Array:
        """The time derivative, in the shapes of a call."""
        return self.derivative(t)

    @cached_property
    def derivative(self) -> Signal:
        terms = self.coefficients * np.arange(self.coefficients.shape[1])[:, None, None]
        return Signal(self.breaks, terms[:, 1:] if terms.shape[1] > 1 else terms)

    def mapped(self, linear: Callable[[Array], Array]) -> Signal:
        """The image under a linear map of arrays (..., N, 3), such as a rotation or a scale."""
        return Signal(self.breaks, linear(self.coefficients))

    def delayed(self, delay: float) -> Signal:
        """`t -> s(t - delay)`."""
        return Signal(self.breaks + delay, self.coefficients)

    def slowed(self, factor: float) -> Signal:
        """`t -> s(t / factor)`, for a positive factor."""
        scale = float(factor) ** np.arange(self.coefficients.shape[1])[:, None, None]
        return Signal(self.breaks * factor, self.coefficients / scale)

    def __add__(self, other: Signal) -> Signal:
        inner = np.union1d(self.breaks[1:], other.breaks[1:])
        breaks = np.append(min(self.breaks[0], other.breaks[0]), inner)
        size = max(self.coefficients.shape[1], other.coefficients.shape[1])
        return Signal(breaks, self._expanded(breaks, size) + other._expanded(breaks, size))

    def _expanded(self, breaks: Array, size: int) -> Array:
        """The coefficients about finer `breaks`, padded to `size` terms."""
        piece = self.breaks[1:].searchsorted(breaks, side="right")
        offset = (breaks - self.breaks[piece])[:, None, None]
        terms = np.zeros((len(breaks), size, self.nodes, 3))
        for high in range(self.coefficients.shape[1]):
            for low in range(high + 1):
                terms[:, low] += (
                    math.comb(high, low) * offset ** (high - low) * self.coefficients[piece, high]
                )
        return terms
