"""Tethered nodes of unequal mass on a regular mesh of damped springs, never at rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene, Springs, Tethers

DT = 2.0**-8
STIFFNESS, DAMPING, TETHER_STIFFNESS, TETHER_DAMPING = 100.0, 0.05, 50.0, 0.02
Variants = Iterator[tuple[str, Callable[[], Array]]]


@dataclass(frozen=True)
class Work:
    grid: tuple[int, ...]  # one axis is a closed ring; three are an open lattice
    links: tuple[tuple[int, int, float], ...]  # a spring's axis, its span in nodes, its rest length
    anchor: Array  # (N, 3)
    mass: Array  # (scenes, N)
    position: Array  # (scenes, N, 3)
    steps: int
    whole_trajectory: bool = False

    @property
    def closed(self) -> bool:
        return len(self.grid) == 1

    def springs(self) -> tuple[Indices, Array]:
        """The pairs and their rest lengths."""
        index = np.arange(len(self.anchor)).reshape(self.grid)
        pairs, lengths = [], []
        for axis, span, length in self.links:
            both = np.stack([index, np.roll(index, -span, axis)], axis=-1).reshape(-1, 2)
            pairs.append(both if self.closed else both[both[:, 0] < both[:, 1]])
            lengths.append(np.full(len(pairs[-1]), length))
        return np.concatenate(pairs), np.concatenate(lengths)

    def scenes(self, **extra: object) -> list[Scene]:
        pairs, lengths = self.springs()
        parts: dict = {
            "springs": Springs(pairs, STIFFNESS, DAMPING, lengths),
            "tethers": Tethers(TETHER_STIFFNESS, TETHER_DAMPING, self.anchor),
        }
        starts = zip(self.mass, self.position, strict=True)
        return [Scene(mass, position, **parts | extra) for mass, position in starts]


def _disturbed(anchor: Array, scenes: int) -> tuple[Array, Array, Array]:
    rng = np.random.default_rng(0)
    shape = scenes, len(anchor)
    return anchor, rng.uniform(0.5, 2, shape), anchor + rng.normal(0, 0.002, (*shape, 3))


def ring(scenes: int = 512, steps: int = 2000, whole_trajectory: bool = False) -> Work:
    angle = np.arange(32) * np.pi / 16
    anchor = np.column_stack([np.cos(angle), np.sin(angle), np.zeros(32)])
    links = tuple((0, span, float(2 * np.sin(span * np.pi / 32))) for span in (1, 2))
    return Work((32,), links, *_disturbed(anchor, scenes), steps, whole_trajectory)


def lattice(grid: tuple[int, int, int] = (40, 50, 50), steps: int = 500) -> Work:
    anchor = 0.1 * np.indices(grid).reshape(3, -1).T
    return Work(grid, tuple((axis, 1, 0.1) for axis in range(3)), *_disturbed(anchor, 1), steps)
