"""Numbers side by side as one numba value, and the machine instructions that act on them.

The 64-bit format's lanes are all doubles. The 32-bit format has twice as many, of three kinds:
*whole* numbers are int32, *real* ones are singles, and inputs are doubles. The number of lanes
suits the CPU. Every instruction is defined by IEEE 754, so results do not depend on it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

intrinsic: Any = extending.intrinsic  # its stubs keep the first argument, which callers never pass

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
Vector: TypeAlias = Any  # x, y and z, each in lanes
Whole: TypeAlias = Any  # a vector of positions, momenta or impulses, whose sums are exact

INT32, INT64 = ir.IntType(32), ir.IntType(64)
_MACHINE = {"f64": ir.DoubleType(), "f32": ir.FloatType(), "i32": INT32, "i1": ir.IntType(1)}
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
# Bits. AVX has only sixteen registers, and a law spills from them if each value takes two.
REGISTER = 256 if "+avx" in _FEATURES and "+avx512f" not in _FEATURES else 512
LANES_64, LANES_32 = REGISTER // 64, REGISTER // 32
_REAL = {LANES_64: "f64", LANES_32: "f32"}
_WHOLE = {LANES_64: "f64", LANES_32: "i32"}
_LEAST_INT32 = -(2.0**31)


class LaneType(types.Type):
    """Lanes of one `element`, on one axis or three."""

    def __init__(self, element: str, width: int, axes: int = 1) -> None:
        self.element, self.width, self.axes = element, width, axes
        super().__init__(f"tissue.{element}x{width}x{axes}")

    @property
    def row(self) -> Any:
        """One axis, as LLVM knows it."""
        return ir.VectorType(_MACHINE[self.element], self.width)

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return _broadest(self, other)


@register_model(LaneType)
def _model(manager: Any, kind: LaneType) -> Any:
    machine = kind.row if kind.axes == 1 else ir.ArrayType(kind.row, kind.axes)
    return models.PrimitiveModel(manager, kind, machine)


def width_of(kind: Any) -> int:
    """The lanes of the format to which a value or a table belongs."""
    return kind.width if isinstance(kind, LaneType) else REGISTER // kind.dtype.bitwidth


def real_kind(like: Any, axes: int = 1) -> LaneType:
    return LaneType(_REAL[width_of(like)], width_of(like), axes)


def whole_kind(like: Any, axes: int = 1) -> LaneType:
    return LaneType(_WHOLE[width_of(like)], width_of(like), axes)


def _broadest(*kinds: types.Type) -> LaneType | None:
    """What these broadcast to: a number spreads over the lanes, and lanes over a vector's axes."""
    lanes = [kind for kind in kinds if not isinstance(kind, types.Integer | types.Float)]
    own = [kind for kind in lanes if isinstance(kind, LaneType) and kind.element != "i1"]
    if len(own) < len(lanes) or len({(kind.element, kind.width) for kind in own}) != 1:
        return None
    return max(own, key=lambda kind: kind.axes)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _suffix(row: Any) -> str:
    return f"v{row.count}{row.element.intrinsic_name}"


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        row = values[0].type
        return call(builder, f"llvm.{name}.{_suffix(row)}", row, *values)

    return emit


def _is_integer(value: Any) -> bool:
    return isinstance(value.type.element, ir.IntType)


def _converted(builder: Any, value: Any, row: Any) -> Any:
    """To nearest, with ties to even. A double that int32 cannot hold becomes its least value."""
    if value.type == row:
        return value
    if _is_integer(value):
        return builder.sitofp(value, row)
    is_double = value.type.element == _MACHINE["f64"]
    if row.element != INT32:
        return builder.fptrunc(value, row) if is_double else builder.fpext(value, row)
    if is_double:
        size = _llvm("fabs")(builder, value)
        fits = builder.fcmp_ordered("<", size, value.type([-_LEAST_INT32 - 1] * row.count))
        value = builder.select(fits, value, value.type([_LEAST_INT32] * row.count))
    return call(builder, f"llvm.lrint.{_suffix(row)}.{_suffix(value.type)}", row, value)


def rows_of(builder: Any, kind: LaneType, value: Any) -> list[Any]:
    if kind.axes == 1:
        return [value]
    return [builder.extract_value(value, axis) for axis in range(kind.axes)]


def joined(builder: Any, rows: list[Any]) -> Any:
    return rows[0] if len(rows) == 1 else cgutils.pack_array(builder, rows)


def _repeated(builder: Any, lanes: Any) -> Any:
    """The first lane in all of them."""
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(INT32, lanes.type.count)(None))


def _spread(context: Any, builder: Any, kind: Any, value: Any, like: LaneType) -> list[Any]:
    """A value's row for each axis of `like`. Beside whole numbers, a number stays a double."""
    if isinstance(kind, LaneType):
        return rows_of(builder, kind, value) * (like.axes // kind.axes)
    scalar = types.float32 if like.element == "f32" else types.float64
    number = context.cast(builder, value, kind, scalar)
    first = builder.insert_element(ir.VectorType(number.type, like.width)(None), number, INT32(0))
    return [_repeated(builder, first)] * like.axes


@lower_cast(types.Number, LaneType)
@lower_cast(LaneType, LaneType)
def _broadcast(context: Any, builder: Any, source: types.Type, target: LaneType, value: Any) -> Any:
    rows = _spread(context, builder, source, value, target)
    return joined(builder, [_converted(builder, row, target.row) for row in rows])


def _lanewise(emit: Callable[..., Any], like: LaneType | None = None) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = like or _broadest(*signature.args) or signature.return_type
        operands = zip(signature.args, values, strict=True)
        spread = [_spread(context, builder, kind, value, shape) for kind, value in operands]
        return joined(builder, [emit(builder, *axis) for axis in zip(*spread, strict=True)])

    return lower


def _arithmetic(on_reals: Callable[..., Any], on_integers: Any = None) -> Callable[..., Any]:
    """Integers wrap in a sum. Any other operation on them is made in doubles, and rounded."""

    def emit(builder: Any, *values: Any) -> Any:
        integers = [value.type for value in values if _is_integer(value)]
        if not integers:
            return on_reals(builder, *values)
        if on_integers and len(integers) == len(values):
            return on_integers(builder, *values)
        row = LaneType("f64", integers[0].count).row
        result = on_reals(builder, *(_converted(builder, value, row) for value in values))
        return result if _is_integer(result) else _converted(builder, result, integers[0])

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return _arithmetic(
        lambda builder, a, b: builder.fcmp_ordered(sign, a, b),
        lambda builder, a, b: builder.icmp_signed(sign, a, b),
    )


def _overload(functions: dict[Any, Any], result: Callable[..., LaneType | None]) -> None:
    def generic(self: Any, kinds: Any, keywords: Any) -> Any:
        kind = any(isinstance(kind, LaneType) for kind in kinds) and result(*kinds)
        return kind(*kinds) if kind else None

    for function, emit in functions.items():
        infer_global(function)(type("Lanewise", (AbstractTemplate,), {"generic": generic}))
        for kinds in (
            [LaneType],
            [LaneType, LaneType],
            [LaneType, types.Number],
            [types.Number, LaneType],
        ):
            lower_builtin(function, *kinds)(_lanewise(emit))


def _mask_of(*kinds: types.Type) -> LaneType | None:
    compared = _broadest(*kinds)
    return LaneType("i1", compared.width) if compared and compared.axes == 1 else None


def _same_mask(a: Any, b: Any) -> LaneType | None:
    return a if a == b and a.element == "i1" else None


_ABS, _BUILD = _llvm("fabs"), ir.IRBuilder
_ARITHMETIC = {
    "add": _arithmetic(_BUILD.fadd, _BUILD.add),
    "sub": _arithmetic(_BUILD.fsub, _BUILD.sub),
    "mul": _arithmetic(_BUILD.fmul),
    "truediv": _arithmetic(_BUILD.fdiv),
}
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
for _prefix in ("", "i"):
    _overload({getattr(operator, _prefix + n): emit for n, emit in _ARITHMETIC.items()}, _broadest)
_overload({operator.neg: _arithmetic(_BUILD.fneg, _BUILD.neg), abs: _arithmetic(_ABS)}, _broadest)
_overload({getattr(operator, name): _comparison(sign) for name, sign in _SIGNS.items()}, _mask_of)
_overload({operator.and_: _BUILD.and_, operator.or_: _BUILD.or_}, _same_mask)


def _applied(emit: Callable[..., Any], *kinds: types.Type) -> Any:
    result = _broadest(*kinds)
    return result and (result(*kinds), _lanewise(_arithmetic(emit)))


@intrinsic
def width(typing: Any, like: Any) -> Any:
    return types.int64(like), lambda context, builder, signature, values: INT64(width_of(like))


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    """Real zeros, in the format of a table or a value."""
    result = real_kind(like)
    return result(like), lambda context, builder, signature, values: result.row(None)


def _conversion(value: LaneType, result: LaneType) -> Any:
    return result(value), _lanewise(lambda builder, row: _converted(builder, row, result.row))


@intrinsic
def real(typing: Any, value: Any) -> Any:
    """This and the next two change nothing in the 64-bit format."""
    return _conversion(value, real_kind(value, value.axes))


@intrinsic
def whole(typing: Any, value: Any) -> Any:
    return _conversion(value, whole_kind(value, value.axes))


@intrinsic
def doubles(typing: Any, value: Any) -> Any:
    return _conversion(value, LaneType("f64", value.width, value.axes))


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a b + c`, with the product at its full width."""
    return _applied(_llvm("fma"), a, b, c)


@intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    return _applied(_llvm("sqrt"), a)


@intrinsic
def rint(typing: Any, a: Any) -> Any:
    return _applied(_llvm("rint"), a)


@intrinsic
def at_once(typing: Any, a: Any) -> Any:
    """The same value. LLVM would otherwise put off computing it until the loop's next turn."""
    return _applied(_llvm("arithmetic.fence"), a)


@intrinsic
def first_lane(typing: Any, a: Any) -> Any:
    """In every lane."""
    return a(a), _lanewise(_repeated)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return builder.select(_comparison(">")(builder, a, b), a, b)

    return a(a, a), _lanewise(emit)


@intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    result = _broadest(a, b) or real_kind(mask)
    return result(mask, result, result), _lanewise(_BUILD.select, result)


@intrinsic
def anywhere(typing: Any, mask: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = ir.IntType(mask.width)
        return builder.icmp_unsigned("!=", builder.bitcast(values[0], bits), bits(0))

    return types.boolean(mask), lower


def _greater(builder: Any, a: Any, b: Any) -> Any:
    """Compares bit patterns, among which a positive NaN is the greatest."""
    row = ir.VectorType(ir.IntType(REGISTER // a.type.count), a.type.count)
    patterns = builder.bitcast(a, row), builder.bitcast(b, row)
    return builder.bitcast(_llvm("smax")(builder, *patterns), a.type)


def _greater_magnitude(builder: Any, a: Any, b: Any) -> Any:
    """AVX-512 has one instruction for these three: `vrange`, on all lanes, without the sign."""
    if "+avx512dq" not in _FEATURES:
        return _greater(builder, _ABS(builder, a), _ABS(builder, b))
    name = "llvm.x86.avx512.mask.range." + {8: "pd.512", 16: "ps.512"}[a.type.count]
    settings = INT32(0b1011), a.type(None), ir.IntType(a.type.count)(-1), INT32(4)
    return call(builder, name, a.type, a, b, *settings)


@intrinsic
def largest(typing: Any, value: Any) -> Any:
    """In each lane, the largest magnitude on any axis. It may pass over a NaN."""
    result = real_kind(value)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [_converted(builder, row, result.row) for row in rows_of(builder, value, values[0])]
        if len(rows) == 1:
            return _ABS(builder, rows[0])
        return reduce(partial(_greater_magnitude, builder), rows)

    return result(value), lower


@intrinsic
def greater(typing: Any, a: Any, b: Any) -> Any:
    """The greater of two magnitudes."""
    return _applied(_greater, a, b)


@intrinsic
def peak(typing: Any, floor: Any, value: Any) -> Any:
    """The greatest of the magnitude `floor` and those in `value`. No NaN can erase an overflow."""
    result = real_kind(value)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [_converted(builder, row, result.row) for row in rows_of(builder, value, values[1])]
        sizes = [_ABS(builder, row) for row in rows]
        return reduce(partial(_greater, builder), [*sizes, values[0]])

    return result(result, value), lower


@intrinsic
def axes(typing: Any, value: Any) -> Any:
    """A vector's x, y and z."""
    one, three = (LaneType(value.element, value.width, count) for count in (1, 3))
    return types.UniTuple(one, 3)(three), lambda context, builder, _, values: values[0]


@intrinsic
def vector(typing: Any, x: Any, y: Any, z: Any) -> Any:
    one, three = (LaneType(x.element, x.width, count) for count in (1, 3))
    return three(one, one, one), lambda context, builder, _, values: joined(builder, values)


@intrinsic
def keep_apart(typing: Any) -> Any:
    """Have the function that says this never inlined, so that its loop has all the registers."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.function.attributes.add("noinline")

    return types.none(), lower
