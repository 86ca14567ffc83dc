"""Lay scenes of one topology out as blocks."""

from collections.abc import Sequence
from math import prod

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene
from council.contract.particles.signal import Signal
from council.solvers.tissue import bundles
from council.solvers.tissue.block import (
    AREA_STIFFNESS,
    MASS,
    NODE_ROWS,
    RADIUS,
    Block,
    Pairs,
    Track,
)
from council.solvers.tissue.constants import derive
from council.solvers.tissue.fixed import LIMIT
from council.solvers.tissue.lanes import WIDTH

CACHED = 512  # bundles of springs whose constants the processor's cache holds
_EMPTY = np.empty((0, 0))
_UNUSED = Track(np.empty(0), np.empty(0), np.empty((0, 4), np.int64), _EMPTY, _EMPTY, 0, False)


def pack(scenes: Sequence[Scene], dt: float) -> list[Block]:
    """One scene across the lanes, or several at eight a block; the last repeats to fill its own."""
    width = WIDTH if len(scenes) > 1 else 1
    features = frozenset().union(*(scene.features for scene in scenes))
    constants = derive(scenes, features, dt)
    first, count = scenes[0], -(-len(scenes) // width)
    members = np.minimum(np.arange(count * width), len(scenes) - 1).reshape(count, width)
    in_lanes = members.repeat(WIDTH // width, axis=1)
    slots = len(first.mass) * width

    whole, nodes = _table(constants.scenes, in_lanes), _table(constants.nodes, members, NODE_ROWS)
    nodes[:, MASS, slots:] = 1
    nodes[:, RADIUS, slots:] = -2 * LIMIT  # a spare slot touches nothing
    joined, places, springs = _springs(constants.springs, first.springs.pairs, members, slots)
    rings = radii = np.empty((count, 0, 0))
    loops, starts = np.empty(0, np.int64), np.zeros(1, np.int64)
    anchors = forces = indenters = [_UNUSED] * count
    if "area" in features:
        rings = _table(constants.rings, in_lanes)
        rings[:, AREA_STIFFNESS].reshape(count, -1, WIDTH)[..., width:] = 0
        loops = np.concatenate(first.rings.nodes) * width
        starts = np.cumsum([0, *map(len, first.rings.nodes)])
    if "tethers" in features:
        anchors = _tracks([scene.tethers.anchor for scene in scenes], members)
    if "force" in features:
        forces = _tracks([scene.force for scene in scenes], members)
    if constants.indenter_radii.size:
        radii = _table(constants.indenter_radii, in_lanes)
        indenters = _tracks([scene.contact.indenter for scene in scenes], in_lanes)
    shared = joined, places, loops, starts, width, slots, constants.degree
    return [
        Block._make((*own, *shared, "cubic" in features, "contact" in features))
        for own in zip(whole, nodes, springs, rings, radii, anchors, forces, indenters, strict=True)
    ]


def _springs(
    values: Array, pairs: Indices, members: Indices, spare: int
) -> tuple[Pairs, Indices, Array]:
    if members.size > 1:
        return bundles.across_scenes(pairs), np.arange(len(pairs)) * WIDTH, _table(values, members)
    joined, slots = bundles.by_diagonal(pairs, spare)
    count = len(joined.runs) + len(joined.loose)
    if count > CACHED and (alike := _shared(values[0], slots, count)):
        return joined, *alike
    table = _zeros(1, values.shape[1], count * WIDTH)
    table[0][:, slots] = values[0]
    return joined, np.arange(count) * WIDTH, table


def _shared(values: Array, slots: Indices, count: int) -> tuple[Indices, Array] | None:
    """Where springs are listed in a few groups of like constants, one place for like bundles."""
    starts = np.append(True, (values[:, 1:] != values[:, :-1]).any(axis=0))
    if starts.sum() > np.iinfo(np.uint8).max:
        return None
    groups = np.zeros(count * WIDTH, np.uint8)  # 0 is an inert spring
    groups[slots] = starts.cumsum(dtype=np.uint8)
    kinds, places = np.unique(groups.view(np.uint64), return_inverse=True)
    constants = np.insert(values[:, starts], 0, 0.0, axis=1)[:, kinds.view(np.uint8)]
    return places * WIDTH, _table(constants[None], np.zeros((1, 1), np.int64))


def _zeros(blocks: int, rows: int, slots: int) -> Array:
    """Tables whose rows start on cache lines, and end in eight or more spare slots."""
    shape = blocks, rows, (-(-slots // WIDTH) + 1 | 1) * WIDTH  # odd, to spread over the cache
    memory = np.zeros(prod(shape) + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[start : start + prod(shape)].reshape(shape)


def _table(values: Array, members: Indices, rows: int = 0) -> Array:
    """(scenes, rows, items) as a table for each block, with its `members` side by side."""
    (blocks, width), (_, given, items) = members.shape, values.shape
    tables = _zeros(blocks, rows or given, items * width)
    cells = tables.reshape(blocks, rows or given, -1, width)
    cells[:, :given, :items] = values[members].transpose(0, 2, 3, 1)
    return tables


def _tracks(signals: Sequence[Signal], members: Indices) -> list[Track]:
    cursors, piece, offset = [], 0, 0
    for signal in signals:
        pieces, terms = signal.coefficients.shape[:2]
        cursors.append((piece, piece + pieces - 1, offset, terms))
        piece, offset = piece + pieces, offset + signal.coefficients.size
    breaks = np.concatenate([signal.breaks for signal in signals])
    coefficients = np.concatenate([signal.coefficients for signal in signals], axis=None)
    terms, points = max(cursor[-1] for cursor in cursors), signals[0].nodes
    tables = _zeros(len(members), 3 * terms, points * members.shape[1])
    origins = np.full((len(members), 1, WIDTH), np.nan)
    moves = terms > 1 or piece > len(signals)
    return [
        Track(breaks, coefficients, *own, points, moves)
        for own in zip(np.array(cursors)[members], tables, origins, strict=True)
    ]
