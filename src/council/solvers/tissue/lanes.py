"""Eight numbers side by side as one numba value, and the machine instructions that act on them.

A *table* is a C-ordered array of doubles (rows, slots), in which a vector takes three rows. A place
in it is the first of eight neighbouring slots, or any eight slots as given by `ends`. Bounds are
checked only under numba's `boundscheck`. LLVM splits the eight to suit the CPU, and every
instruction is defined by IEEE 754, so results do not depend on the CPU.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

intrinsic: Any = extending.intrinsic  # its stubs keep the first argument, which callers never pass

WIDTH = 8
KERNEL: dict[str, Any] = {
    "forceinline": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
CALLED: dict[str, Any] = KERNEL | {"forceinline": False}
ENTRY: dict[str, Any] = CALLED | {"no_cpython_wrapper": False, "nogil": True}

# For annotations: these values exist only in compiled code.
Lanes: TypeAlias = Any
Vector: TypeAlias = Any
Ends: TypeAlias = Any

_DOUBLE, _INT32, _INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_DOUBLES, _INTEGERS = ir.VectorType(_DOUBLE, WIDTH), ir.VectorType(_INT64, WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)


class _Type(types.Type):
    def __init__(self, name: str, axes: int, machine: ir.Type) -> None:
        self.axes, self.machine = axes, machine
        super().__init__(f"tissue.{name}")

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return _widest(self, other)


_LANES, _VECTOR = _Type("lanes", 1, _DOUBLES), _Type("vector", 3, ir.ArrayType(_DOUBLES, 3))
_MASK, _SLOTS = _Type("mask", 0, _BITS), _Type("slots", 0, _INT64.as_pointer())
register_model(_Type)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.machine))


def _widest(*kinds: types.Type) -> _Type | None:
    """What these broadcast to: a number spreads over the lanes, and lanes over a vector's axes."""
    if all(k in (_LANES, _VECTOR) or isinstance(k, types.Integer | types.Float) for k in kinds):
        return _VECTOR if _VECTOR in kinds else _LANES
    return None


def _axes(context: Any, builder: Any, kind: types.Type, value: Any, count: int) -> list[Any]:
    if kind == _VECTOR:
        return [builder.extract_value(value, axis) for axis in range(3)]
    if not isinstance(kind, _Type):
        number = context.cast(builder, value, kind, types.float64)
        first = builder.insert_element(_DOUBLES(None), number, _INT32(0))
        value = builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))
    return [value] * count


def _joined(builder: Any, axes: list[Any]) -> Any:
    return axes[0] if len(axes) == 1 else cgutils.pack_array(builder, axes)


@lower_cast(types.Number, _Type)
@lower_cast(_Type, _Type)
def _broadcast(context: Any, builder: Any, source: types.Type, target: _Type, value: Any) -> Any:
    return _joined(builder, _axes(context, builder, source, value, target.axes))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = signature.return_type.axes or 1
        operands = zip(signature.args, values, strict=True)
        spread = [_axes(context, builder, kind, value, count) for kind, value in operands]
        return _joined(builder, [emit(builder, *axis) for axis in zip(*spread, strict=True)])

    return lower


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        shape = ir.FunctionType(values[0].type, [value.type for value in values])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _overload(functions: dict[Any, Any], result: Callable[..., _Type | None]) -> None:
    def generic(self: Any, kinds: Any, keywords: Any) -> Any:
        kind = any(isinstance(kind, _Type) for kind in kinds) and result(*kinds)
        return kind(*kinds) if kind else None

    for function, emit in functions.items():
        infer_global(function)(type("Lanewise", (AbstractTemplate,), {"generic": generic}))
        for kinds in [_Type], [_Type, _Type], [_Type, types.Number], [types.Number, _Type]:
            lower_builtin(function, *kinds)(_lanewise(emit))


_ABS = _llvm("llvm.fabs.v8f64")
_ARITHMETIC = {
    getattr(operator, prefix + name): getattr(ir.IRBuilder, "f" + name.removeprefix("true"))
    for name in ("add", "sub", "mul", "truediv")
    for prefix in ("", "i")
}
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_overload(_ARITHMETIC | {operator.neg: ir.IRBuilder.fneg, abs: _ABS}, _widest)
_overload(
    {getattr(operator, name): _comparison(sign) for name, sign in _SIGNS.items()},
    lambda *kinds: _MASK if _widest(*kinds) == _LANES else None,
)
_overload(
    {operator.and_: ir.IRBuilder.and_, operator.or_: ir.IRBuilder.or_},
    lambda *kinds: _MASK if set(kinds) == {_MASK} else None,
)


def _call(emit: Callable[..., Any], *kinds: types.Type) -> Any:
    result = _widest(*(kind for kind in kinds if kind != _MASK))
    return result and (result(*kinds), _lanewise(emit))


@intrinsic
def zeros(typing: Any) -> Any:
    return _LANES(), lambda context, builder, signature, values: _DOUBLES(None)


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a b + c`, with the product at its full width."""
    return _call(_llvm("llvm.fma.v8f64"), a, b, c)


@intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    return _call(_llvm("llvm.sqrt.v8f64"), a)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    return _call(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b), a, b)


@intrinsic
def rint(typing: Any, a: Any) -> Any:
    return _call(_llvm("llvm.rint.v8f64"), a)


@intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    return _call(ir.IRBuilder.select, mask, a, b)


@intrinsic
def anywhere(typing: Any, mask: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte = ir.IntType(WIDTH)
        return builder.icmp_unsigned("!=", builder.bitcast(values[0], byte), byte(0))

    return types.boolean(_MASK), lower


def _greater(builder: Any, a: Any, b: Any) -> Any:
    """Compares bit patterns, among which a positive NaN is the greatest."""
    patterns = builder.bitcast(a, _INTEGERS), builder.bitcast(b, _INTEGERS)
    return builder.bitcast(_llvm("llvm.smax.v8i64")(builder, *patterns), _DOUBLES)


def _greater_magnitude(builder: Any, a: Any, b: Any) -> Any:
    """One instruction of AVX-512 in place of three: `vrangepd`, on all lanes, without the sign."""
    settings = _INT32(0b1011), _DOUBLES(None), ir.IntType(WIDTH)(-1), _INT32(4)
    return _llvm("llvm.x86.avx512.mask.range.pd.512")(builder, a, b, *settings)


@intrinsic
def largest(typing: Any, value: Any) -> Any:
    """In each lane, a vector's largest magnitude on any axis. It may pass over a NaN."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes = _axes(context, builder, _VECTOR, values[0], 3)
        if "+avx512dq" in context.codegen().magic_tuple()[2]:
            return reduce(partial(_greater_magnitude, builder), sizes)
        return reduce(partial(_greater, builder), [_ABS(builder, size) for size in sizes])

    return _LANES(_VECTOR), lower


@intrinsic
def greater(typing: Any, a: Any, b: Any) -> Any:
    """The greater of two magnitudes."""
    return _call(_greater, a, b)


@intrinsic
def peak(typing: Any, floor: Any, value: Any) -> Any:
    """The greatest of the magnitude `floor` and those in `value`. No NaN can erase an overflow."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes = [_ABS(builder, size) for size in _axes(context, builder, value, values[1], 1)]
        return reduce(partial(_greater, builder), [*sizes, values[0]])

    return _LANES(_LANES, value), lower


@intrinsic
def axes(typing: Any, value: Any) -> Any:
    """A vector's x, y and z."""
    return types.UniTuple(_LANES, 3)(_VECTOR), lambda context, builder, _, values: values[0]


@intrinsic
def vector(typing: Any, x: Any, y: Any, z: Any) -> Any:
    return _VECTOR(*[_LANES] * 3), lambda context, builder, _, values: _joined(builder, values)


@intrinsic
def ends(typing: Any, bundles: Any, index: Any) -> Any:
    """The two places in `bundles[index]`, a C-ordered array of int64 with shape (2,) or (2, 8)."""
    kind, size = (types.int64, 1) if bundles.ndim == 2 else (_SLOTS, WIDTH)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(bundles)(context, builder, values[0])
        _check(context, builder, [values[1]], builder.extract_value(array.shape, 0))
        first = builder.gep(array.data, [builder.mul(values[1], _INT64(2 * size))])
        both = [first, builder.gep(first, [_INT64(size)])]
        return _joined(builder, both if kind == _SLOTS else [builder.load(end) for end in both])

    return types.UniTuple(kind, 2)(bundles, types.int64), lower


def _cells(context: Any, builder: Any, signature: Any, values: Any, axis: int) -> list[Any]:
    """One pointer to all the lanes of a place in a table, or eight to its scattered slots."""
    table = context.make_array(signature.args[0])(context, builder, values[0])
    rows, size = cgutils.unpack_tuple(builder, table.shape)
    row, place = builder.add(values[1], _INT64(axis)), values[2]
    _check(context, builder, [row], rows)
    start = builder.gep(table.data, [builder.mul(row, size)])
    if signature.args[2] != _SLOTS:
        _check(context, builder, [place, builder.add(place, _INT64(WIDTH - 1))], size)
        return [builder.bitcast(builder.gep(start, [place]), _DOUBLES.as_pointer())]
    slots = [builder.load(builder.gep(place, [_INT64(lane)])) for lane in range(WIDTH)]
    _check(context, builder, slots, size)
    return [builder.gep(start, [slot]) for slot in slots]


def _check(context: Any, builder: Any, indices: list[Any], size: Any) -> None:
    if context.enable_boundscheck:
        for index in indices:
            cgutils.do_boundscheck(context, builder, index, size)


def _prefetch(builder: Any, cell: Any) -> None:
    """A large scene streams more rows at once than the hardware follows. This cannot fault."""
    ahead = builder.bitcast(builder.gep(cell, [_INT64(8)]), cgutils.voidptr_t)
    shape = ir.FunctionType(ir.VoidType(), [ahead.type, _INT32, _INT32, _INT32])
    hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(hint, [ahead, _INT32(0), _INT32(3), _INT32(1)])


def _load(builder: Any, cells: list[Any]) -> Any:
    if len(cells) == 1:
        _prefetch(builder, cells[0])
        return builder.load(cells[0], align=8, typ=_DOUBLES)
    row = _DOUBLES(None)
    for lane, cell in enumerate(cells):
        row = builder.insert_element(row, builder.load(cell, typ=_DOUBLE), _INT32(lane))
    return row


def _reader(result: _Type, table: types.Type, place: types.Type) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [_cells(context, builder, signature, values, axis) for axis in range(result.axes)]
        return _joined(builder, [_load(builder, cells) for cells in rows])

    return result(table, types.int64, place if place == _SLOTS else types.int64), lower


def _writer(adds: bool, table: types.Type, place: types.Type, value: _Type) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for axis, row in enumerate(_axes(context, builder, value, values[3], 1)):
            cells = _cells(context, builder, signature, values, axis)
            for lane, cell in enumerate(cells):
                part = row if len(cells) == 1 else builder.extract_element(row, _INT32(lane))
                if adds:
                    part = builder.fadd(builder.load(cell, align=8, typ=part.type), part)
                builder.store(part, cell, align=8)

    return types.none(table, types.int64, place if place == _SLOTS else types.int64, value), lower


@intrinsic
def read(typing: Any, table: Any, row: Any, place: Any) -> Any:
    return _reader(_LANES, table, place)


@intrinsic
def read_vector(typing: Any, table: Any, row: Any, place: Any) -> Any:
    return _reader(_VECTOR, table, place)


@intrinsic
def write(typing: Any, table: Any, row: Any, place: Any, value: Any) -> Any:
    return _writer(False, table, place, value)


@intrinsic
def add(typing: Any, table: Any, row: Any, place: Any, value: Any) -> Any:
    """A slot that a scattered place names twice receives both values."""
    return _writer(True, table, place, value)
