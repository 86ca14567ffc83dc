"""Lay the springs of a block out."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene
from council.solvers.tissue.arithmetic import Format
from council.solvers.tissue.block import FAR, MATERIAL_PLACE, NEAR, REST_LENGTH, REST_PLACE, Int32s
from council.solvers.tissue.bundles import of_one_scene, trail
from council.solvers.tissue.dispatch import entry
from council.solvers.tissue.places import CELLS, VECTORS
from council.solvers.tissue.tables import as_tables, zero_tables
from council.solvers.tissue.tiles import one_tile, tiled

_FEW = 8  # nodes, for which tiles are not worth working out
RECENT = 2039  # places that later bundles may share: a prime, and few enough to stay cached
_READ_AHEAD = 3  # bundles, the most by which `springs.py` looks past the one that it pulls
_NO_FAR = np.empty((0, 0), np.int32)


class PackedSprings(NamedTuple):
    """The parts of a `Block`; the tables of each block."""

    tables: Array
    joined: Int32s
    far: Int32s
    tiles: Indices
    shares: Indices


class Layout(NamedTuple):
    """Where one scene's springs go. All but the first are the parts of a `Block`."""

    members: Int32s  # as in `Bundles`
    joined: Int32s  # with no places yet
    far: Int32s
    tiles: Indices
    shares: Indices


def springs_side_by_side(
    numbers: Format, values: Array, scene: Scene, members: Indices
) -> PackedSprings:
    pairs, width = scene.springs.pairs, numbers.width
    near, far, numbered = trail(pairs.tobytes())
    # Like springs that are listed together share a place, which leaves more cache for the nodes.
    starts = np.ones(len(pairs), bool)
    starts[1:] = (values[..., 1:] != values[..., :-1]).any(axis=(0, 1))
    tables = as_tables(values[..., starts], members, width, numbers.dtype)
    places = np.append(starts, True).cumsum() - 1  # the inert spring has the table's spare slots
    joined = _joined(near * width, far * width)
    for column in MATERIAL_PLACE, REST_PLACE:
        joined[: len(near), column] = places[numbered] * width
    return PackedSprings(tables, joined, _NO_FAR, *one_tile(len(near), len(scene.mass) * width))


def lay_out(numbers: Format, scene: Scene, threads: int) -> Layout:
    size, width = len(scene.mass), numbers.width
    members, first, far = of_one_scene(scene.springs.pairs, size, width)
    is_loose = far.shape[1] > 1
    if size <= _FEW:
        order, tiling = np.arange(len(first)), list(one_tile(len(first), size))
    elif is_loose:
        reach = np.minimum(first, far.min(axis=1)), np.maximum(first, far.max(axis=1))
        order, *tiling = tiled(first, reach, size, width, threads)
    else:
        order, *tiling = tiled(first, (first, far[:, 0] + width - 1), size, width, threads)
    members = members.take(order, axis=0)
    if not is_loose:
        return Layout(members, _joined(first[order], far[order, 0]), _NO_FAR, *tiling)
    record = VECTORS * CELLS * np.dtype(numbers.dtype).itemsize  # bytes
    offsets = far.take(order, axis=0) * np.int32(record)
    return Layout(members, _joined(first[order], np.arange(len(order))), offsets, *tiling)


def springs_of_one(numbers: Format, values: Array, layout: Layout) -> PackedSprings:
    """A mesh of one material has its own rest lengths, so those are placed apart."""
    members, joined = layout.members, layout.joined
    table = zero_tables(1, len(values), members.size, numbers.width, numbers.dtype)
    material = np.array([row for row in range(len(values)) if row != REST_LENGTH])
    for rows, column in (material, MATERIAL_PLACE), (np.array([REST_LENGTH]), REST_PLACE):
        recent = np.zeros(RECENT, np.int32)
        _place(values, rows, members, recent, table[0], joined[:, column])
    return PackedSprings(table, *layout[1:])


def _joined(near: Indices, far: Indices) -> Int32s:
    """With more bundles at the end, which are read and never pulled."""
    joined = np.zeros((len(near) + _READ_AHEAD, REST_PLACE + 1), np.int32)
    joined[: len(near), NEAR], joined[: len(near), FAR] = near, far
    return joined


def _placing(
    values: Array, rows: Indices, members: Int32s, recent: Int32s, table: Array, places: Int32s
) -> None:
    """Put those rows of each bundle's constants in the table, unless a like bundle has a place.

    `recent` is for the latest place of each hash. Indices are unsigned, so that none need wrap.
    """
    free, width = 0, members.shape[1]
    for bundle in range(len(members)):
        total = 0.0
        for row in rows:
            for lane in range(width):
                spring = members[bundle, lane]
                # It is read either way, to spare a branch.
                value = values[row, uint64(max(spring - 1, 0))]
                value = value if spring else 0.0
                table[row, uint64(free + lane)] = value
                total = 2 * total + value
        key = np.float64(total).view(np.uint64) % np.uint64(len(recent))
        place, differs = recent[key], free == 0
        for row in rows:
            for lane in range(width):
                differs |= table[row, uint64(place + lane)] != table[row, uint64(free + lane)]
        if differs:
            place = recent[key] = free
            free += width
        places[bundle] = place


_place = entry(_placing)
