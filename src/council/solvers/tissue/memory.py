"""Read and write lanes.

A *table* is a C-ordered array (rows, slots), in which a vector takes three rows. *Records* hold
vectors slot by slot, as (slots, vectors, 4), so that one load fetches a slot's x, y and z. A place
in either is the first of a lane's worth of neighbouring slots, or scattered slots as `ends` and
`far_end` give them. Bounds are checked only under numba's `boundscheck`.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from council.solvers.tissue.lanes import (
    INT32,
    INT64,
    REGISTER,
    LaneType,
    call,
    intrinsic,
    joined,
    real_kind,
    rows_of,
    whole_kind,
    width_of,
)
from council.solvers.tissue.places import SCATTERED, Access, check_bounds, two_slots


@intrinsic
def ends(typing: Any, bundles: Any, index: Any) -> Any:
    """The two places in `bundles[index]`, a C-ordered array of int32: (2,) or (2, lanes)."""
    scattered = bundles.ndim == 3

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(bundles)(context, builder, values[0])
        shape = cgutils.unpack_tuple(builder, array.shape)
        check_bounds(context, builder, [values[1]], shape[0])
        size = shape[2] if scattered else INT64(1)
        first = builder.gep(array.data, [builder.mul(builder.mul(values[1], INT64(2)), size)])
        both = [first, builder.gep(first, [size])]
        if not scattered:
            both = two_slots(builder, first)
        return joined(builder, both)

    return types.UniTuple(SCATTERED if scattered else types.int64, 2)(bundles, types.int64), lower


@intrinsic
def bundle_at(typing: Any, bundles: Any, index: Any) -> Any:
    """The four places in a row of `Block.joined`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(bundles)(context, builder, values[0])
        check_bounds(context, builder, [values[1]], builder.extract_value(array.shape, 0))
        first = builder.gep(array.data, [builder.mul(values[1], INT64(4))])
        third = builder.gep(first, [INT64(2)])
        return joined(builder, two_slots(builder, first) + two_slots(builder, third))

    return types.UniTuple(types.int64, 4)(bundles, types.int64), lower


@intrinsic
def far_end(typing: Any, nodes: Any, loose: Any, end: Any) -> Any:
    """The table and the place of a bundle's far ends.

    For runs, `loose` is None and `end` is a slot of `nodes`. Otherwise `loose` is records and an
    array (bundles, lanes) of int32 that counts bytes into them, and `end` is a row of that.
    """
    in_runs = loose == types.none
    result = types.Tuple([nodes, types.int64] if in_runs else [loose[0], SCATTERED])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if in_runs:
            return context.make_tuple(builder, result, [values[0], values[2]])
        records, offsets = cgutils.unpack_tuple(builder, values[1])
        array = context.make_array(loose[1])(context, builder, offsets)
        check_bounds(context, builder, [values[2]], builder.extract_value(array.shape, 0))
        row = builder.gep(array.data, [builder.mul(values[2], INT64(width_of(nodes)))])
        return context.make_tuple(builder, result, [records, row])

    return result(nodes, loose, types.int64), lower


def _place_type(place: types.Type) -> types.Type:
    return place if place == SCATTERED else types.int64


def _fits(kind: Any, table: Any) -> bool:
    return isinstance(kind, LaneType) and kind.element[1:] == str(table.dtype.bitwidth)


def _reader(result: LaneType, table: Any, place: types.Type, *others: types.Type) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return joined(builder, Access(context, builder, signature, values, result).load())

    if not _fits(result, table):
        return None
    return result(table, types.int64, _place_type(place), *others), lower


def _writer(adds: bool, table: Any, place: types.Type, value: LaneType) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows = rows_of(builder, value, values[3])
        Access(context, builder, signature, values, value).store(rows, adds)

    if not _fits(value, table):
        return None
    return types.none(table, types.int64, _place_type(place), value), lower


@intrinsic
def read(typing: Any, table: Any, row: Any, place: Any) -> Any:
    return _reader(real_kind(table), table, place)


@intrinsic
def read_vector(typing: Any, table: Any, row: Any, place: Any) -> Any:
    return _reader(real_kind(table, 3), table, place)


@intrinsic
def read_whole(typing: Any, table: Any, row: Any, place: Any) -> Any:
    return _reader(whole_kind(table, 3), table, place)


@intrinsic
def read_motion(typing: Any, table: Any, row: Any, place: Any) -> Any:
    """A whole vector and the real one after it, which one load fetches from a record."""
    x, v = whole_kind(table, 3), real_kind(table, 3)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = Access(context, builder, signature, values, v).load_two()
        position = joined(builder, [builder.bitcast(row, x.row) for row in rows[:3]])
        both = [position, joined(builder, rows[3:])]
        return context.make_tuple(builder, signature.return_type, both)

    return types.Tuple([x, v])(table, types.int64, _place_type(place)), lower


@intrinsic
def read_given(typing: Any, table: Any, row: Any, place: Any, like: Any) -> Any:
    """From a table of doubles, as many lanes as the format of `like` has."""
    return _reader(LaneType("f64", width_of(like)), table, place, like)


@intrinsic
def read_given_vector(typing: Any, table: Any, row: Any, place: Any, like: Any) -> Any:
    return _reader(LaneType("f64", width_of(like), 3), table, place, like)


@intrinsic
def write(typing: Any, table: Any, row: Any, place: Any, value: Any) -> Any:
    return _writer(False, table, place, value)


@intrinsic
def add(typing: Any, table: Any, row: Any, place: Any, value: Any) -> Any:
    """A slot that a scattered place names twice receives both values."""
    return _writer(True, table, place, value)


@intrinsic
def prefetch(typing: Any, table: Any, row: Any, slot: Any) -> Any:
    """Ask for lanes before they are needed. This cannot fault."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if REGISTER < 512:  # at under a cache line a read, the CPU keeps ahead by itself
            return
        array = context.make_array(table)(context, builder, values[0])
        size = builder.extract_value(array.shape, 1)
        cell = builder.gep(array.data, [builder.add(builder.mul(values[1], size), values[2])])
        pointer = builder.bitcast(cell, cgutils.voidptr_t)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, INT32(0), INT32(3), INT32(1))

    return types.none(table, types.int64, types.int64), lower
