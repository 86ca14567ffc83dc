"""Tethered nodes of unequal mass on a mesh of damped springs, never at rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import Delaunay

from council import Scene, Springs, Tethers  # only what the release has too

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

DT = 2.0**-8
STIFFNESS, DAMPING, TETHER_STIFFNESS, TETHER_DAMPING = 100.0, 0.05, 50.0, 0.02
Variants = Iterator[tuple[str, Callable[[], Array]]]


@dataclass(frozen=True)
class Work:
    grid: tuple[int, ...]  # one axis is a closed ring; three are an open lattice; none, a mesh
    links: tuple[tuple[int, int, float], ...]  # a spring's axis, its span in nodes, its rest length
    anchor: Array  # (N, 3)
    mass: Array  # (scenes, N)
    position: Array  # (scenes, N, 3)
    steps: int
    whole_trajectory: bool = False
    pairs: Indices | None = None  # of a mesh, whose springs are at rest between the anchors

    @property
    def closed(self) -> bool:
        return len(self.grid) == 1

    def springs(self) -> tuple[Indices, Array]:
        """The pairs and their rest lengths."""
        if self.pairs is not None:
            ends = self.anchor[self.pairs]
            return self.pairs, np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        index = np.arange(len(self.anchor)).reshape(self.grid)
        pairs, lengths = [], []
        for axis, span, length in self.links:
            both = np.stack([index, np.roll(index, -span, axis)], axis=-1).reshape(-1, 2)
            pairs.append(both if self.closed else both[both[:, 0] < both[:, 1]])
            lengths.append(np.full(len(pairs[-1]), length))
        return np.concatenate(pairs), np.concatenate(lengths)

    def around_nodes(self) -> tuple[Indices, Indices, Indices]:
        """Each node's springs, end to end: where they start, their numbers and their other ends."""
        pairs = self.springs()[0]
        order = np.argsort(pairs.ravel(), kind="stable")
        starts = pairs.ravel()[order].searchsorted(np.arange(len(self.anchor) + 1))
        return starts, order // 2, pairs[:, ::-1].ravel()[order]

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


def mesh(across: int = 46, steps: int = 500, shuffled: bool = False) -> Work:
    """A ball of Delaunay tetrahedra on a jittered grid, numbered by the grid or at random."""
    rng = np.random.default_rng(0)
    grid = np.indices((across,) * 3).reshape(3, -1).T - (across - 1) / 2
    ball = grid[np.linalg.norm(grid, axis=1) <= across / 2]
    anchor = 0.1 * (ball + rng.uniform(-0.3, 0.3, ball.shape))
    if shuffled:
        anchor = rng.permutation(anchor)
    corners = np.sort(Delaunay(anchor).simplices, axis=1)
    edges = np.concatenate([corners[:, pair] for pair in combinations(range(4), 2)])
    pairs = np.unique(edges, axis=0).astype(np.int64)
    return Work((), (), *_disturbed(anchor, 1), steps, pairs=pairs)
