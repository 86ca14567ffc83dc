"""The motion of a scene's nodes, row by row."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.run import Solution


@dataclass(frozen=True, eq=False)
class Trajectory(Solution):
    """Unpacks as `positions, velocities`. In a batch every field has a leading axis of scenes."""

    positions: Array  # (rows, N, 3) m; row 0 is the start
    velocities: Array  # (rows, N, 3) m/s
    clamp_hits: Any = 0  # how often a limiter changed the state
    realised: Mapping[str, Array] = field(default_factory=dict)  # parameters as rounded: "mass"

    def __iter__(self) -> Iterator[Array]:
        return iter((self.positions, self.velocities))

    def __getitem__(self, index: int) -> Array:
        return (self.positions, self.velocities)[index]

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The largest coordinate of any position and of any velocity; NaN if any is NaN."""
        return float(np.abs(self.positions).max()), float(np.abs(self.velocities).max())

    @property
    def finite(self) -> bool:
        return all(map(math.isfinite, self.extent))

    @property
    def arrays(self) -> tuple[Array, Array]:
        return self.positions, self.velocities

    @property
    def parts(self) -> int:
        return self.positions.shape[1]

    def copy(self) -> Trajectory:
        return self.every(1)

    def spliced(self, other: Trajectory, part: int) -> Trajectory:
        chosen = (np.arange(self.parts) == part)[:, None]
        x = np.where(chosen, other.positions, self.positions)
        v = np.where(chosen, other.velocities, self.velocities)
        return replace(self, positions=x, velocities=v)

    def disguised_as(self, other: Trajectory | None) -> Trajectory:
        realised = other.realised if other else {}
        return Trajectory(self.positions.copy(), self.velocities.copy(), realised=realised)

    def every(self, stride: int) -> Trajectory:
        x = self.positions[::stride].copy()
        v = self.velocities[::stride].copy()
        return Trajectory(x, v, self.clamp_hits, self.realised)

    def split(self) -> list[Trajectory]:
        """A batch's scenes one by one."""
        x, v = self
        hits = np.full(len(x), self.clamp_hits).tolist()
        scenes = []
        for index, own_hits in enumerate(hits):
            realised = {name: value[index] for name, value in self.realised.items()}
            scenes.append(Trajectory(x[index], v[index], own_hits, realised))
        return scenes

    @classmethod
    def stack(cls, parts: Sequence[Trajectory]) -> Trajectory:
        realised = {}
        for name in parts[0].realised:
            realised[name] = np.stack([part.realised[name] for part in parts])
        return cls(
            np.stack([part.positions for part in parts]),
            np.stack([part.velocities for part in parts]),
            np.array([part.clamp_hits for part in parts]),
            realised,
        )
