"""The broad phase: a list that holds every pair of nodes that can touch before it expires.

Pairs that do not overlap add exactly nothing, so the list never changes a result. It is found with
grids of cubic cells, which are hashed into buckets so that empty space costs nothing.
"""

from math import inf
from typing import NamedTuple

import numpy as np
from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
from council.errors import Unsupported
from council.solvers.tissue.arithmetic import Format, rough_square
from council.solvers.tissue.block import LISTED_AT, POSITION, RADIUS
from council.solvers.tissue.dispatch import entry
from council.solvers.tissue.lanes import KERNEL, Vector, anywhere, doubles, first_lane, width
from council.solvers.tissue.memory import read, read_whole

FEW = 128  # nodes, up to which a table of distances is quick enough, and compiles nothing
ROOM = 16  # pairs a node; equal spheres at their densest list about 10
MOST_PAIRS = 2**26  # 1 GiB
# Irrational numbers spread lines, sheets and lattices evenly over the buckets.
_CELL = 4.1**0.5  # a cell's side over the longest reach in it; at least 2
_SCATTER = np.array([0.7548776662, 0.5698402910])  # steps in x and y, as shares of all the buckets


class _Grid(NamedTuple):
    """Spheres by bucket. A step along z is one bucket, so three cells are read as one range."""

    home: Indices  # the bucket of each of the scene's nodes
    members: Indices  # the nodes in the grid, by bucket
    spheres: Array  # (members, 4): x, y, z and reach
    starts: Indices  # of each bucket, and of three more; counted from the end, so that ranges wrap
    columns: Indices  # (9,): from a bucket to the first of each range around it


def near_pairs(numbers: Format, nodes: Array, count: int) -> tuple[Indices, float]:
    """One scene's pairs (P, 2), and how far a node may stray before they expire."""
    positions = nodes.view(numbers.whole_dtype)
    positions[LISTED_AT : LISTED_AT + 3] = positions[POSITION : POSITION + 3]
    x = positions[POSITION : POSITION + 3, :count].astype(np.float64)
    radius = nodes[RADIUS, :count].astype(np.float64)
    round_off = numbers.quantum / numbers.length_unit + 4 * numbers.last_bit * radius
    solid = radius[radius > 0]
    if not len(solid):
        return np.empty((0, 2), np.int64), inf
    leeway, least, room = float(np.median(solid)) / 2, float(solid.min()) / 2, ROOM * count
    while True:
        pairs = _listed(x, radius, round_off, leeway, room)
        if pairs is not None:
            return pairs, leeway
        if leeway > least:  # the leeway that suits most spheres may pair up a crowd of small ones
            leeway = max(leeway / 4, least)
        elif room < MOST_PAIRS:
            room = min(4 * room, MOST_PAIRS)
        else:
            raise Unsupported(
                f"over {room:,} pairs of nodes touch or nearly touch, which is tissue's limit; "
                "use smaller radii or spread the nodes out"
            )


def _listed(x: Array, radius: Array, round_off: Array, leeway: float, room: int) -> Indices | None:
    """The pairs, or None if they need more room."""
    reach = radius + (leeway + round_off)
    if len(reach) <= FEW:
        squares = sum(np.subtract.outer(axis, axis) ** 2 for axis in x)
        return np.argwhere(np.triu(squares < np.add.outer(reach, reach) ** 2, 1))
    spheres = np.column_stack([*x, reach])
    pairs, found = np.empty((room + len(reach), 2), np.int64), 0
    # Like sizes share a grid, so that one large sphere does not put all the small ones in a cell.
    # Points, which cannot touch each other, have size 0 and no grid.
    sizes = np.frexp(np.maximum(radius / leeway, 2))[1] * (radius > 0)
    for size in np.flatnonzero(np.bincount(sizes)[1:]) + 1:
        own = np.flatnonzero(sizes == size)
        grid = _grid(x, spheres, own)
        for seekers, inside in (own, True), (np.flatnonzero(sizes < size), False):
            found = search(grid, spheres, seekers, inside, pairs, found)
            if found > room:
                return None
    return pairs[:found]


def _grid(x: Array, spheres: Array, own: Indices) -> _Grid:
    buckets = 1 << max(len(own).bit_length(), 8)
    step_x, step_y = (_SCATTER * buckets).astype(np.int64) | 1
    cell_x, cell_y, cell_z = np.floor(x / (_CELL * spheres[own, 3].max())).astype(np.int64)
    home = (cell_x * step_x + cell_y * step_y + cell_z) & (buckets - 1)
    members, counts = own[home[own].argsort()], np.bincount(home[own], minlength=buckets)
    starts = np.concatenate([[-len(own)], counts, counts[:2]]).cumsum()
    columns = np.array([i * step_x + j * step_y - 1 for i in (-1, 0, 1) for j in (-1, 0, 1)])
    return _Grid(home, members, spheres.take(members, axis=0), starts, columns)


def _search(
    grid: _Grid, spheres: Array, seekers: Indices, inside: bool, pairs: Indices, found: int
) -> int:
    """Add the pairs of a seeker and a member to those `found`, until another's might not fit.

    Seekers that are `inside` the grid look ahead only, so that each pair is found once.
    """
    home, members, others, starts, columns = grid
    for i in seekers:
        if found + len(spheres) > len(pairs):
            break
        x, y, z, reach = spheres[i, 0], spheres[i, 1], spheres[i, 2], spheres[i, 3]
        for column in range(4 if inside else 0, 9):
            first = (home[i] + columns[column]) & (len(starts) - 4)
            after = i if inside and column == 4 else -1
            for k in range(starts[first], starts[first + 3]):
                dx, dy, dz = others[k, 0] - x, others[k, 1] - y, others[k, 2] - z
                j, both = members[k], others[k, 3] + reach
                pairs[found, 0], pairs[found, 1] = i, j  # kept only if the count moves on
                found += (dx * dx + dy * dy + dz * dz < both * both) & (j > after)
    return found


search = entry(_search)


@njit(**KERNEL)
def expired(nodes: Array, count: int, leeway: float) -> bool:
    """Whether a node has strayed too far. The first node's drift is no part of that."""
    drift = first_lane(_moved(nodes, 0))
    for i in range(0, count, width(nodes)):
        strayed = rough_square(_moved(nodes, i) - drift)
        if anywhere((strayed > leeway * leeway) & (read(nodes, RADIUS, i) >= 0.0)):
            return True
    return False


@njit(**KERNEL)
def _moved(nodes: Array, i: int) -> Vector:
    return doubles(read_whole(nodes, POSITION, i) - read_whole(nodes, LISTED_AT, i))
