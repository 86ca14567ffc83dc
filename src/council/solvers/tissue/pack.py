"""Lay scenes of one topology out as blocks."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene
from council.contract.particles.signal import Signal
from council.solvers.tissue.arithmetic import Format
from council.solvers.tissue.block import (
    AREA_STIFFNESS,
    CACHED,
    GIVEN_MASS,
    GIVEN_ROWS,
    NODE_ROWS,
    RADIUS,
    TETHER_STIFFNESS,
    Block,
    Int32s,
    Track,
)
from council.solvers.tissue.bundles import of_one_scene
from council.solvers.tissue.constants import derive
from council.solvers.tissue.memory import CELLS, VECTORS
from council.solvers.tissue.tiles import one_tile, tiled

_LINE = 64  # bytes of the cache
_NO_RADIUS = -(2.0**40)  # of a spare slot, so that it touches nothing in either format's units
_NO_FAR = np.empty((0, 0), np.int32)
_EMPTY = np.empty((0, 0))
_UNUSED = Track(np.empty(0), np.empty(0), np.empty((0, 4), np.int64), _EMPTY, _EMPTY, 0, False)


class _Springs(NamedTuple):
    """The parts of a `Block`; the tables of each block."""

    tables: Array
    joined: Int32s
    far: Int32s
    places: Indices
    tiles: Indices
    shares: Indices


def pack(numbers: Format, scenes: Sequence[Scene], dt: float, threads: int = 1) -> list[Block]:
    """One scene across the lanes, or a scene a lane; the last then repeats to fill its block."""
    width, own = numbers.width, numbers.dtype
    side_by_side = width if len(scenes) > 1 else 1
    features = frozenset().union(*(scene.features for scene in scenes))
    constants = numbers.in_own_units(derive(numbers, scenes, features, dt), dt)
    first, count = scenes[0], -(-len(scenes) // side_by_side)
    members = np.minimum(np.arange(count * side_by_side), len(scenes) - 1).reshape(count, -1)
    in_lanes = members.repeat(width // side_by_side, axis=1)
    slots = len(first.mass) * side_by_side

    whole_scene = _table(constants.whole_scene, in_lanes, width, np.float64)
    given = _table(constants.given, members, width, np.float64, GIVEN_ROWS)
    given[:, GIVEN_MASS, slots:] = 1
    nodes = _zeros(count, NODE_ROWS, slots, width, own)
    _fill(nodes[:, TETHER_STIFFNESS:], constants.nodes[:, TETHER_STIFFNESS:], members)
    nodes[:, RADIUS, slots:] = _NO_RADIUS

    if side_by_side > 1:
        springs = _springs_side_by_side(numbers, constants.springs, first, members)
    else:
        springs = _springs_of_one(numbers, constants.springs[0], first, threads)
    records = _aligned((count, nodes.shape[2] if springs.far.size else 0, VECTORS, CELLS), own)

    rings = radii = np.empty((count, 0, 0), own)
    loops, starts = np.empty(0, np.int64), np.zeros(1, np.int64)
    anchors = forces = indenters = [_UNUSED] * count
    if "area" in features:
        rings = _table(constants.rings, in_lanes, width, own)
        rings[:, AREA_STIFFNESS].reshape(count, -1, width)[..., side_by_side:] = 0
        loops = np.concatenate(first.rings.nodes) * side_by_side
        starts = np.cumsum([0, *map(len, first.rings.nodes)])
    if "tethers" in features:
        anchors = _tracks([scene.tethers.anchor for scene in scenes], members, width)
    if "force" in features:
        forces = _tracks([scene.force for scene in scenes], members, width)
    if constants.indenter_radii.size:
        radii = _table(constants.indenter_radii, in_lanes, width, own)
        indenters = _tracks([scene.contact.indenter for scene in scenes], in_lanes, width)

    tables = (
        whole_scene,
        given,
        nodes,
        records,
        springs.tables,
        rings,
        radii,
        anchors,
        forces,
        indenters,
    )
    shared = *springs[1:], loops, starts, side_by_side, slots, constants.degree
    return [
        Block._make((*each, *shared, "cubic" in features, "contact" in features))
        for each in zip(*tables, strict=True)
    ]


def _springs_side_by_side(
    numbers: Format, values: Array, scene: Scene, members: Indices
) -> _Springs:
    pairs, width = scene.springs.pairs, numbers.width
    order, *tiling = one_tile(pairs, len(scene.mass) * width)
    tables = _table(values, members, width, numbers.dtype)
    return _Springs(tables, _joined(*pairs[order].T * width), _NO_FAR, order * width, *tiling)


def _springs_of_one(numbers: Format, values: Array, scene: Scene, threads: int) -> _Springs:
    size, width = len(scene.mass), numbers.width
    members, first, far = of_one_scene(scene.springs.pairs, size, width)
    is_loose = far.shape[1] > 1
    if is_loose:
        reach = np.minimum(first, far.min(axis=1)), np.maximum(first, far.max(axis=1))
    else:
        reach = first, far[:, 0] + width - 1
    order, *tiling = tiled(first, reach, size, width, threads)
    table, places = _bundled(values, members.take(order, axis=0), numbers.dtype)
    if not is_loose:
        return _Springs(table, _joined(first[order], far[order, 0]), _NO_FAR, places, *tiling)
    offsets = far.take(order, axis=0) * np.int32(VECTORS * CELLS * table.itemsize)
    return _Springs(table, _joined(first[order], np.arange(len(order))), offsets, places, *tiling)


def _joined(lower: Indices, upper: Indices) -> Int32s:
    """With two more bundles, which are read and never pulled."""
    ends = np.zeros((len(lower) + 2, 2), np.int32)
    ends[:-2, 0], ends[:-2, 1] = lower, upper
    return ends


def _bundled(values: Array, members: Int32s, dtype: Any) -> tuple[Array, Indices]:
    """One scene's table of springs, and the place in it of each bundle."""
    count, width = members.shape
    padded = np.zeros((len(values), values.shape[1] + 1), dtype)
    padded[:, 1:] = values
    places = np.arange(count)
    if count > CACHED:
        # Where springs are listed in a few groups of like constants, like bundles share a place.
        starts = np.append(False, (padded[:, 1:] != padded[:, :-1]).any(axis=0))
        if np.count_nonzero(starts) <= np.iinfo(np.uint8).max:
            kinds = starts.cumsum(dtype=np.uint8).take(members).view(f"V{width}").ravel()
            _, chosen, places = np.unique(kinds, return_index=True, return_inverse=True)
            members = members[chosen]
    table = _zeros(1, len(values), members.size, width, dtype)
    chosen = members.ravel().astype(np.intp)
    for row, constants in zip(table[0], padded, strict=True):
        constants.take(chosen, out=row[: members.size], mode="clip")
    return table, places * width


def _zeros(blocks: int, rows: int, slots: int, width: int, dtype: Any) -> Array:
    """Tables whose rows start on cache lines, and end in a lane's worth of spare slots or more."""
    shape = blocks, rows, (-(-slots // width) + 1 | 1) * width  # odd, to spread over the cache
    return _aligned(shape, dtype)


def _aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """Zeros that start on a cache line."""
    memory = np.zeros(prod(shape) + _LINE, dtype)
    start = -memory.ctypes.data % _LINE // memory.itemsize
    return memory[start : start + prod(shape)].reshape(shape)


def _table(values: Array, members: Indices, width: int, dtype: Any, rows: int = 0) -> Array:
    """(scenes, rows, items) as a table for each block."""
    slots = values.shape[2] * members.shape[1]
    tables = _zeros(len(members), rows or values.shape[1], slots, width, dtype)
    _fill(tables, values, members)
    return tables


def _fill(tables: Array, values: Array, members: Indices) -> None:
    """Put each block's `members` side by side."""
    _, rows, items = values.shape
    cells = tables.reshape(*tables.shape[:2], -1, members.shape[1])
    if members.size > len(values):
        values = values[members.ravel()]
    cells[:, :rows, :items] = values.reshape(*members.shape, rows, items).transpose(0, 2, 3, 1)


def _tracks(signals: Sequence[Signal], members: Indices, width: int) -> list[Track]:
    cursors, piece, offset = [], 0, 0
    for signal in signals:
        pieces, terms = signal.coefficients.shape[:2]
        cursors.append((piece, piece + pieces - 1, offset, terms))
        piece, offset = piece + pieces, offset + signal.coefficients.size
    breaks = np.concatenate([signal.breaks for signal in signals])
    coefficients = np.concatenate([signal.coefficients for signal in signals], axis=None)
    terms, points = max(cursor[-1] for cursor in cursors), signals[0].nodes
    tables = _zeros(len(members), 3 * terms, points * members.shape[1], width, np.float64)
    origins = np.full((len(members), 1, width), np.nan)
    moves = terms > 1 or piece > len(signals)
    return [
        Track(breaks, coefficients, *own, points, moves)
        for own in zip(np.array(cursors)[members], tables, origins, strict=True)
    ]
