"""A field as a constant plus plane waves. Its derivatives of every order are known exactly."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from council.contract.arrays import Array

Counts = tuple[int, ...]  # how often to differentiate by each axis, and then by time

# The shares of the sine and of the cosine in each derivative of a sine.
_TURNS = ((1, 0), (0, 1), (-1, 0), (0, -1))


@dataclass(frozen=True, eq=False)
class Waves:
    """level + Σ amplitude sin(wavenumber · point + phase). A point ends with its time."""

    level: float
    amplitudes: Array
    wavenumbers: Array  # (waves, axes + 1)
    phases: Array
    _weights: dict[tuple[Counts, ...], Array] = field(default_factory=dict, init=False, repr=False)

    def derivatives(self, wanted: tuple[Counts, ...], points: Array) -> Array:
        """A row for each that is wanted, at points of the shape (axes + 1, N)."""
        if wanted not in self._weights:
            self._weights[wanted] = np.array([self._weights_of(counts) for counts in wanted])
        count = len(self.phases)
        angles = self.wavenumbers @ points
        angles += self.phases[:, None]
        basis = np.empty((2 * count + 1, points.shape[1]))
        np.sin(angles, out=basis[:count])
        np.cos(angles, out=basis[count:-1])
        basis[-1] = 1
        return self._weights[wanted] @ basis

    def at(self, points: Array) -> Array:
        return self.derivatives(((0,) * len(points),), points)[0]

    def _weights_of(self, counts: Counts) -> Array:
        sizes = self.amplitudes * np.prod(self.wavenumbers**counts, axis=1)
        sine, cosine = _TURNS[sum(counts) % 4]
        level = 0 if any(counts) else self.level
        return np.concatenate([sine * sizes, cosine * sizes, [level]])

    def __add__(self, other: Waves) -> Waves:
        return Waves(
            self.level + other.level,
            np.append(self.amplitudes, other.amplitudes),
            np.vstack([self.wavenumbers, other.wavenumbers]),
            np.append(self.phases, other.phases),
        )

    def __mul__(self, factor: float) -> Waves:
        return replace(self, level=factor * self.level, amplitudes=factor * self.amplitudes)

    def moved(self, scales: Array, shifts: Array) -> Waves:
        """The same values, at the points `scales * point + shifts`."""
        wavenumbers = self.wavenumbers / scales
        return replace(self, wavenumbers=wavenumbers, phases=self.phases - wavenumbers @ shifts)

    def even(self, variable: int, about: float) -> Waves:
        """The mean of it and of its mirror image."""
        mirrored = np.arange(self.wavenumbers.shape[1]) == variable
        image = self.moved(np.where(mirrored, -1.0, 1.0), 2.0 * about * mirrored)
        return (self + image) * 0.5

    def paced(self, factor: float) -> Waves:
        """With every frequency multiplied."""
        wavenumbers = self.wavenumbers.copy()
        wavenumbers[:, -1] *= factor
        return replace(self, wavenumbers=wavenumbers)

    def to_json(self) -> dict[str, Any]:
        arrays = ("amplitudes", "wavenumbers", "phases")
        return {"level": self.level} | {name: getattr(self, name).tolist() for name in arrays}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Waves:
        arrays = [np.array(values[name]) for name in ("amplitudes", "wavenumbers", "phases")]
        return cls(values["level"], *arrays)
