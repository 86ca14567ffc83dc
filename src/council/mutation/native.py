"""The switch inside numba's machine code, and a cache of that code that cannot go stale.

Each site costs one comparison of a byte while it is off. Its edits lie on a cold path, each
compiled for the site's own operand types. One that has no typing, or gives another type than the
original, ends the process and says so, which leaves the other edits and the original untouched.
"""

from __future__ import annotations

import ctypes
import hashlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import EnumType
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import caching, cgutils, event
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError, NumbaWarning
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, overload, register_jitable

from council.mutation import switch
from council.mutation.isolation import COMPILING, Lost, allow, give_up
from council.mutation.sources import resolved

# For a solver's own vectors of doubles, which may have nothing but + - and *: Veltkamp's split
# keeps the 24 bits of a single, and a sum with the rounder keeps the whole part.
_SPLIT, _ROUNDER = 2.0**29 + 1, 1.5 * 2.0**52
_CALLEE: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)

# Named symbols, and not addresses, so that cached code finds them in any process.
for _name in ("STATE", "FACTOR", "FUEL"):
    llvm.add_symbol(f"council_{_name}", ctypes.addressof(getattr(switch, _name)))


def _symbol(builder: Any, name: str, kind: Any) -> Any:
    known = builder.module.globals.get(f"council_{name}")
    return known or ir.GlobalVariable(builder.module, kind, f"council_{name}")


def _give_up(builder: Any, reason: Lost) -> None:
    kind = ir.FunctionType(ir.VoidType(), [_INT])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "_exit"), [_INT(int(reason))])
    builder.unreachable()


@cache
def _compiled(form: str, operands: tuple[Any, ...]) -> Any:
    """The form for these operand types, or None where it has no typing."""
    function = switch.function_of(form, ", ".join("eab"[: len(operands) + 1]))
    kernel = numba.njit(**_CALLEE)(function)
    arguments = (types.float64, *operands)
    try:
        kernel.compile(arguments)
    except (NumbaError, TypeError, NotImplementedError):
        return None
    return kernel.overloads[arguments]


@infer_global(switch.site)
class _SiteTyping(AbstractTemplate):
    prefer_literal = True

    def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
        number, operands = arguments[0], tuple(map(types.unliteral, arguments[1:]))
        if not isinstance(number, types.IntegerLiteral):
            return None
        form = switch.FORMS[number.literal_value][0]
        if form == "a":
            return signature(operands[0], number, *operands)
        original = _compiled(form, operands)
        return original and signature(
            types.unliteral(original.signature.return_type), number, *operands
        )


@lower_builtin(switch.site, types.IntegerLiteral, types.VarArg(types.Any))
def _lower_site(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    number, operands, wanted = typed.args[0].literal_value, typed.args[1:], typed.return_type
    original, *edits = switch.FORMS[number]
    off, on, watched, done = (builder.append_basic_block() for _ in range(4))
    state = builder.gep(_symbol(builder, "STATE", _BYTE), [_LONG(number)])
    builder.cbranch(
        builder.icmp_unsigned("==", builder.load(state), _BYTE(0)), off, on
    ).set_weights([2000, 1])
    results = []

    def evaluate(form: str, factor: Any) -> None:
        if form in ("a", "b") and operands["ab".index(form)] == wanted:
            value = values[1 + "ab".index(form)]
            if context.enable_nrt:
                context.nrt.incref(builder, wanted, value)
        elif not (kernel := _compiled(form, operands)):
            return _give_up(builder, Lost.uncompilable)
        elif types.unliteral(given := kernel.signature.return_type) != wanted:
            return _give_up(builder, Lost.retyped)
        else:
            context.add_linking_libs([kernel.library])
            value = context.call_internal(
                builder, kernel.fndesc, kernel.signature, [factor, *values[1:]]
            )
            value = context.cast(builder, value, given, wanted)
        results.append((value, builder.block))
        builder.branch(done)
        return None

    builder.position_at_end(on)
    factor = builder.load(_symbol(builder, "FACTOR", ir.DoubleType()))
    cases = builder.switch(builder.load(state), watched)
    for index, form in enumerate(edits):
        cases.add_case(_BYTE(switch.FIRST_EDIT + index), block := builder.append_basic_block())
        builder.position_at_end(block)
        evaluate(form, factor)
    builder.position_at_end(watched)
    builder.store(_BYTE(switch.OFF), state)
    builder.branch(off)
    builder.position_at_end(off)
    evaluate(original, ir.DoubleType()(1))
    builder.position_at_end(done)
    result = builder.phi(context.get_value_type(wanted))
    for value, block in results:
        result.add_incoming(value, block)
    return result


@infer_global(switch.tick)
class _TickTyping(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        return signature(types.none)


@lower_builtin(switch.tick)
def _lower_tick(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    fuel = _symbol(builder, "FUEL", _LONG)
    left = builder.sub(builder.load(fuel), _LONG(1))
    builder.store(left, fuel)
    with builder.if_then(builder.icmp_signed("<", left, _LONG(0)), likely=False):
        _give_up(builder, Lost.runaway)
    return context.get_dummy_value()


register_jitable(switch.ceiling)


@overload(switch.floor, strict=False)
def _floor(value: Any) -> Any:
    if isinstance(getattr(value, "dtype", value), types.Number):
        return lambda value: value // 1
    return lambda value: value - 0.5 + _ROUNDER - _ROUNDER


@overload(switch.scaled, strict=False)
def _scaled(value: Any, factor: Any) -> Any:
    kind = getattr(value, "dtype", value)
    if isinstance(value, types.Integer):
        return lambda value, factor: kind(value + kind(round(value * (factor - 1))))
    if isinstance(kind, types.Integer):
        return lambda value, factor: value + np.rint(value * (factor - 1)).astype(value.dtype)
    if isinstance(kind, types.Float):
        return lambda value, factor: value + value * kind(factor - 1)
    return lambda value, factor: value * factor


@overload(switch.narrowed, strict=False)
def _narrowed(value: Any) -> Any:
    kind = getattr(value, "dtype", value)
    if not isinstance(kind, types.Integer | types.Float):
        return lambda value: value * _SPLIT - (value * _SPLIT - value)
    whole: Any = kind
    half = types.Integer.from_bitwidth(max(whole.bitwidth // 2, 8))
    narrow: Any = half if isinstance(kind, types.Integer) else types.float32
    if isinstance(value, types.Array):
        return lambda value: value.astype(narrow).astype(whole)
    return lambda value: whole(narrow(value))


class _AtWork(event.Listener):
    """Takes numba's time off an item's clock, since it depends on what the cache holds."""

    def on_start(self, event: Any) -> None:
        switch.COMPILER.depth += 1
        if switch.COMPILER.depth == 1:
            self._allowed = allow(COMPILING)

    def on_end(self, event: Any) -> None:
        switch.COMPILER.depth -= 1
        if not switch.COMPILER.depth:
            allow(self._allowed)


class _Compiling(event.Listener):
    def on_start(self, event: Any) -> None:
        if switch.COMPILER.barred:
            give_up(Lost.retyped)
        switch.COMPILER.ran = True

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compiler_lock", _AtWork())
event.register("numba:run_pass", _Compiling())


def _frozen(values: Iterable[Any], within: tuple[Any, ...] = ()) -> Iterator[object]:
    """Those of the values that numba would write into machine code as constants."""
    for value in values:
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
        elif isinstance(value, int | float | complex | str | bytes | None):
            yield value
        elif isinstance(value, tuple):
            yield list(_frozen(value, within))
        elif isinstance(value, EnumType):
            yield repr(value.__members__)
        elif isinstance(value, Dispatcher) and value not in within:
            cells = (cell.cell_contents for cell in value.py_func.__closure__ or ())
            yield list(_frozen([*cells, value.py_func.__defaults__], (*within, value)))


def _globals(files: set[Path]) -> str:
    """A digest of the files' constants, which may have come from a data file or the environment."""
    names = {path.name for path in files}
    spaces = {
        file: vars(module)
        for module in list(sys.modules.values())
        if (file := getattr(module, "__dict__", {}).get("__file__"))
        and file.rpartition("/")[2] in names
        and resolved(file) in files
    }
    public = (v for _, own in sorted(spaces.items()) for k, v in own.items() if k[:2] != "__")
    return hashlib.sha256(repr(list(_frozen(public))).encode()).hexdigest()


@contextmanager
def take_over(files: set[Path], folder: Path, rewritten: bool) -> Iterator[None]:
    """From now on in this process, cache in `folder` what numba compiles from `files`.

    The folder's name must cover the code's sources and libraries, and it is written only inside the
    block. Rewritten code has its indices checked, so that a wrong one raises and does not read
    garbage.
    """

    class Locator(caching.InTreeCacheLocator):
        def get_cache_path(self) -> str:
            # Not by its path, which a copy of the project changes.
            return str(folder / str(sorted(files).index(resolved(self._py_file))))

    class Implementation(caching.CompileResultCacheImpl):
        _locator_classes = [Locator]

    class Cache(caching.FunctionCache):
        _impl_class = Implementation

        def _index_key(self, sig: Any, codegen: Any) -> Any:
            return super()._index_key(sig, codegen), _globals(files)

    construct, enable_caching = Dispatcher.__init__, Dispatcher.enable_caching
    names = {path.name for path in files}

    def ours(dispatcher: Any) -> bool:
        file = Path(dispatcher.py_func.__code__.co_filename)
        return file.name in names and resolved(str(file)) in files

    def init(self: Any, *arguments: Any, **keywords: Any) -> None:
        construct(self, *arguments, **keywords)
        if ours(self):
            # A thread pool does not survive a fork.
            self.targetoptions["parallel"] = False
            if not (self.targetoptions.get("no_cpython_wrapper") or self.py_func.__closure__):
                self._cache = Cache(self.py_func)
            if rewritten:
                self.targetoptions["boundscheck"] = True
                if self.targetoptions.pop("inline", "never") != "never":
                    self.targetoptions["forceinline"] = True

    warnings.simplefilter("ignore", NumbaWarning)
    dispatcher: Any = Dispatcher
    dispatcher.__init__ = init
    dispatcher.enable_caching = lambda self: ours(self) or enable_caching(self)
    try:
        yield
    finally:
        Cache.save_overload = lambda *_: None  # type: ignore[method-assign]
