"""Lay scenes of one topology out as blocks."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene
from council.contract.particles.signal import Signal
from council.solvers.tissue.arithmetic import Format
from council.solvers.tissue.block import (
    AREA_STIFFNESS,
    GIVEN_MASS,
    GIVEN_ROWS,
    NODE_ROWS,
    POSITION,
    RADIUS,
    TETHER_STIFFNESS,
    VELOCITY,
    Block,
    Track,
)
from council.solvers.tissue.constants import derive
from council.solvers.tissue.pack_springs import (
    PackedSprings,
    lay_out,
    springs_of_one,
    springs_side_by_side,
)
from council.solvers.tissue.places import CELLS, VECTORS
from council.solvers.tissue.tables import aligned, as_tables, fill, stacked, zero_tables

# Takes a function and its arguments, and returns what will give its result.
Begin = Callable[..., Callable[[], Any]]

_NO_RADIUS = -(2.0**40)  # of a spare slot, so that it touches nothing in either format's units
_EMPTY = np.empty((0, 0))
_UNUSED = Track(np.empty(0), np.empty(0), np.empty((0, 4), np.int64), _EMPTY, _EMPTY, 0, False)


def pack(numbers: Format, scenes: Sequence[Scene], dt: float, threads: int = 1) -> list[Block]:
    """One scene across the lanes, or a scene a lane; the last then repeats to fill its block."""
    if threads == 1:
        return _pack(numbers, scenes, dt, threads, partial)
    with ThreadPoolExecutor(1) as helper:
        return _pack(numbers, scenes, dt, threads, lambda *work: helper.submit(*work).result)


def _pack(
    numbers: Format, scenes: Sequence[Scene], dt: float, threads: int, begin: Begin
) -> list[Block]:
    width, own = numbers.width, numbers.dtype
    side_by_side = width if len(scenes) > 1 else 1
    features = frozenset().union(*{scene.features for scene in scenes})
    first, count = scenes[0], -(-len(scenes) // side_by_side)
    members = np.minimum(np.arange(count * side_by_side), len(scenes) - 1).reshape(count, -1)
    in_lanes = members.repeat(width // side_by_side, axis=1)
    slots = len(first.mass) * side_by_side

    layout = begin(lay_out, numbers, first, threads)
    given = begin(_given, scenes, members, width)
    constants = numbers.in_own_units(derive(numbers, scenes, features, dt), dt)
    packed_springs: Callable[[], PackedSprings]
    if side_by_side > 1:
        packed_springs = partial(springs_side_by_side, numbers, constants.springs, first, members)
    else:
        packed_springs = begin(springs_of_one, numbers, constants.springs[0], layout())

    whole_scene = as_tables(constants.whole_scene, in_lanes, width, np.float64)
    nodes = zero_tables(count, NODE_ROWS, slots, width, own)
    fill(nodes[:, TETHER_STIFFNESS:], constants.nodes[:, TETHER_STIFFNESS:], members)
    nodes[:, RADIUS, slots:] = _NO_RADIUS

    rings = radii = np.empty((count, 0, 0), own)
    loops, starts = np.empty(0, np.int64), np.zeros(1, np.int64)
    anchors = forces = indenters = [_UNUSED] * count
    if "area" in features:
        rings = as_tables(constants.rings, in_lanes, width, own)
        rings[:, AREA_STIFFNESS].reshape(count, -1, width)[..., side_by_side:] = 0
        loops = np.concatenate(first.rings.nodes) * side_by_side
        starts = np.cumsum([0, *map(len, first.rings.nodes)])
    if "tethers" in features:
        anchors = _tracks([scene.tethers.anchor for scene in scenes], members, width)
    if "force" in features:
        forces = _tracks([scene.force for scene in scenes], members, width)
    if constants.indenter_radii.size:
        radii = as_tables(constants.indenter_radii, in_lanes, width, own)
        indenters = _tracks([scene.contact.indenter for scene in scenes], in_lanes, width)

    springs = packed_springs()
    records = aligned((count, nodes.shape[2] if springs.far.size else 0, VECTORS, CELLS), own)
    tables = whole_scene, given(), nodes, records, springs.tables, rings, radii
    shared = *springs[1:], loops, starts, side_by_side, slots, constants.degree
    return [
        Block._make((*each, *shared, "cubic" in features, "contact" in features))
        for each in zip(*tables, anchors, forces, indenters, strict=True)
    ]


def _given(scenes: Sequence[Scene], members: Indices, width: int) -> Array:
    slots = len(scenes[0].mass) * members.shape[1]
    tables = zero_tables(len(members), GIVEN_ROWS, slots, width, np.float64)
    fill(tables[:, POSITION:], stacked([scene.position for scene in scenes]).mT, members)
    fill(tables[:, VELOCITY:], stacked([scene.velocity for scene in scenes]).mT, members)
    fill(tables[:, GIVEN_MASS:], stacked([scene.mass for scene in scenes])[:, None], members)
    tables[:, GIVEN_MASS, slots:] = 1
    return tables


def _tracks(signals: Sequence[Signal], members: Indices, width: int) -> list[Track]:
    cursors, piece, offset = [], 0, 0
    for signal in signals:
        pieces, terms = signal.coefficients.shape[:2]
        cursors.append((piece, piece + pieces - 1, offset, terms))
        piece, offset = piece + pieces, offset + signal.coefficients.size
    breaks = np.concatenate([signal.breaks for signal in signals])
    coefficients = np.concatenate([signal.coefficients for signal in signals], axis=None)
    terms, points = max(cursor[-1] for cursor in cursors), signals[0].nodes
    tables = zero_tables(len(members), 3 * terms, points * members.shape[1], width, np.float64)
    origins = np.full((len(members), 1, width), np.nan)
    moves = terms > 1 or piece > len(signals)
    return [
        Track(breaks, coefficients, *own, points, moves)
        for own in zip(np.array(cursors)[members], tables, origins, strict=True)
    ]
