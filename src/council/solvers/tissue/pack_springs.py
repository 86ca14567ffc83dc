"""Lay the springs of a block out."""

from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene, Springs
from council.solvers.tissue.arithmetic import Format
from council.solvers.tissue.block import CACHED, Int32s
from council.solvers.tissue.bundles import of_one_scene
from council.solvers.tissue.places import CELLS, VECTORS
from council.solvers.tissue.tables import as_tables, zero_tables
from council.solvers.tissue.tiles import one_tile, tiled

_FEW = 8  # nodes, for which tiles are not worth working out
_NO_FAR = np.empty((0, 0), np.int32)


class PackedSprings(NamedTuple):
    """The parts of a `Block`; the tables of each block."""

    tables: Array
    joined: Int32s
    far: Int32s
    places: Indices
    tiles: Indices
    shares: Indices


class Layout(NamedTuple):
    """Where one scene's springs go. All but the first are the parts of a `Block`."""

    members: Indices  # as in `Bundles`, for each place
    joined: Int32s
    far: Int32s
    places: Indices
    tiles: Indices
    shares: Indices


def springs_side_by_side(
    numbers: Format, values: Array, scene: Scene, members: Indices
) -> PackedSprings:
    pairs, width = scene.springs.pairs, numbers.width
    order, *tiling = one_tile(np.minimum(*pairs.T), len(scene.mass) * width)
    # Like springs that are listed together share a place, which leaves more cache for the nodes.
    starts = np.ones(len(pairs), bool)
    starts[1:] = (values[..., 1:] != values[..., :-1]).any(axis=(0, 1))
    tables = as_tables(values[..., starts], members, width, numbers.dtype)
    places = (starts.cumsum() - 1)[order] * width
    return PackedSprings(tables, _joined(*pairs[order].T * width), _NO_FAR, places, *tiling)


def lay_out(numbers: Format, scene: Scene, threads: int) -> Layout:
    size, width = len(scene.mass), numbers.width
    members, first, far = of_one_scene(scene.springs.pairs, size, width)
    is_loose = far.shape[1] > 1
    if size <= _FEW:
        order, *tiling = one_tile(first, size)
    elif is_loose:
        reach = np.minimum(first, far.min(axis=1)), np.maximum(first, far.max(axis=1))
        order, *tiling = tiled(first, reach, size, width, threads)
    else:
        order, *tiling = tiled(first, (first, far[:, 0] + width - 1), size, width, threads)
    placed, places = _placed(scene.springs, members.take(order, axis=0))
    if not is_loose:
        return Layout(placed, _joined(first[order], far[order, 0]), _NO_FAR, places, *tiling)
    record = VECTORS * CELLS * np.dtype(numbers.dtype).itemsize  # bytes
    offsets = far.take(order, axis=0) * np.int32(record)
    return Layout(placed, _joined(first[order], np.arange(len(order))), offsets, places, *tiling)


def springs_of_one(numbers: Format, values: Array, layout: Layout) -> PackedSprings:
    members = layout.members.ravel()
    table = zero_tables(1, len(values), len(members), numbers.width, numbers.dtype)
    padded = np.zeros((len(values), values.shape[1] + 1), numbers.dtype)
    padded[:, 1:] = values
    for row, constants in zip(table[0], padded, strict=True):
        constants.take(members, out=row[: len(members)], mode="clip")
    return PackedSprings(table, *layout[1:])


def _joined(near: Indices, far: Indices) -> Int32s:
    """With two more bundles, which are read and never pulled."""
    ends = np.zeros((len(near) + 2, 2), np.int32)
    ends[:-2, 0], ends[:-2, 1] = near, far
    return ends


def _placed(springs: Springs, members: Int32s) -> tuple[Indices, Indices]:
    """The members at each place in one scene's table of springs, and the place of each bundle."""
    count, width = members.shape
    places = np.arange(count)
    if count > CACHED:
        # Where springs are listed in a few groups of like constants, like bundles share a place.
        starts = np.zeros(len(springs.pairs) + 1, bool)
        starts[1] = True  # after the inert spring
        for constants in springs.stiffness, springs.damping, springs.rest_length, springs.cubic:
            starts[2:] |= constants[1:] != constants[:-1]
        if np.count_nonzero(starts) <= np.iinfo(np.uint8).max:
            kinds = starts.cumsum(dtype=np.uint8).take(members).view(f"V{width}").ravel()
            _, chosen, places = np.unique(kinds, return_index=True, return_inverse=True)
            members = members[chosen]
    return members.astype(np.intp), places * width
