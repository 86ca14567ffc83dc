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
from contextlib import contextmanager, suppress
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
from numba.core.runtime import rtsys
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, overload, register_jitable

from council.mutation import switch
from council.mutation.isolation import COMPILING, Lost, allow, give_up
from council.mutation.operators import OPERANDS, UNCHANGED
from council.mutation.sources import FileSet, file_of, resolved

# For a solver's own vectors of doubles, which may have nothing but + - and *: Veltkamp's split
# keeps the 24 bits of a single, and a sum with the rounder keeps the whole part.
_SPLIT = 2.0**29 + 1
_ROUNDER = 1.5 * 2.0**52
_CALLEE: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_BYTE, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_MOSTLY_OFF = [2000, 1]  # the weights that LLVM itself gives to a likely and an unlikely branch

# Named symbols, and not addresses, so that cached code finds them in any process.
for _name in ("SITE_STATES", "FACTOR", "LOOPS_LEFT"):
    llvm.add_symbol(f"council_{_name}", ctypes.addressof(getattr(switch, _name)))


def _symbol(builder: Any, name: str, kind: Any) -> Any:
    known = builder.module.globals.get(f"council_{name}")
    return known or ir.GlobalVariable(builder.module, kind, f"council_{name}")


def _give_up(builder: Any, reason: Lost) -> None:
    kind = ir.FunctionType(ir.VoidType(), [_INT])
    exit_process = cgutils.get_or_insert_function(builder.module, kind, "_exit")
    builder.call(exit_process, [_INT(int(reason))])
    builder.unreachable()


@cache
def _compiled(form: str, operands: tuple[Any, ...]) -> Any:
    """The form for these operand types, or None where it has no typing."""
    parameters = ["e", *OPERANDS[: len(operands)]]
    function = switch.function_of(form, ", ".join(parameters))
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
        number = arguments[0]
        if not isinstance(number, types.IntegerLiteral):
            return None
        operands = tuple(map(types.unliteral, arguments[1:]))
        form = switch.SWITCH.choices[number.literal_value].original
        if form == UNCHANGED:
            return signature(operands[0], number, *operands)
        original = _compiled(form, operands)
        if original is None:
            return None
        return signature(types.unliteral(original.signature.return_type), number, *operands)


class _SiteCode:
    """Writes the machine code of one site: a branch for each form, which all meet at the end."""

    def __init__(self, context: Any, builder: Any, typed: Any, values: Any) -> None:
        self._context = context
        self._builder = builder
        self._number = typed.args[0].literal_value
        self._operand_types = typed.args[1:]
        self._operands = values[1:]
        self._result_type = typed.return_type
        self._results: dict[Any, Any] = {}  # by the block that each branch ends in

    def write(self) -> Any:
        builder = self._builder
        choice = switch.SWITCH.choices[self._number]
        off, on, watched, end = (builder.append_basic_block() for _ in range(4))

        state = builder.gep(_symbol(builder, "SITE_STATES", _BYTE), [_LONG(self._number)])
        is_off = builder.icmp_unsigned("==", builder.load(state), _BYTE(switch.OFF))
        builder.cbranch(is_off, off, on).set_weights(_MOSTLY_OFF)

        builder.position_at_end(on)
        factor = builder.load(_symbol(builder, "FACTOR", ir.DoubleType()))
        cases = builder.switch(builder.load(state), watched)
        for position, edit in enumerate(choice.edits):
            block = builder.append_basic_block()
            cases.add_case(_BYTE(switch.FIRST_EDIT + position), block)
            builder.position_at_end(block)
            self._branch(edit.form, factor, end)

        # A watched site turns itself off, which is how it shows that it was reached.
        builder.position_at_end(watched)
        builder.store(_BYTE(switch.OFF), state)
        builder.branch(off)

        builder.position_at_end(off)
        self._branch(choice.original, ir.DoubleType()(1), end)

        builder.position_at_end(end)
        result = builder.phi(self._context.get_value_type(self._result_type))
        for block, value in self._results.items():
            result.add_incoming(value, block)
        return result

    def _branch(self, form: str, factor: Any, end: Any) -> None:
        value = self._evaluate(form, factor)
        if isinstance(value, Lost):
            _give_up(self._builder, value)
            return
        self._results[self._builder.block] = value
        self._builder.branch(end)

    def _evaluate(self, form: str, factor: Any) -> Any:
        """The form's value, or the `Lost` that says why the site cannot hold it."""
        context, builder = self._context, self._builder
        if form in OPERANDS:
            position = OPERANDS.index(form)
            if self._operand_types[position] == self._result_type:
                return self._new_reference(self._operands[position])
        kernel = _compiled(form, self._operand_types)
        if kernel is None:
            return Lost.uncompilable
        given_type = kernel.signature.return_type
        if types.unliteral(given_type) != self._result_type:
            return Lost.retyped
        context.add_linking_libs([kernel.library])
        arguments = [factor, *self._operands]
        value = context.call_internal(builder, kernel.fndesc, kernel.signature, arguments)
        return context.cast(builder, value, given_type, self._result_type)

    def _new_reference(self, value: Any) -> Any:
        if self._context.enable_nrt:
            self._context.nrt.incref(self._builder, self._result_type, value)
        return value


@lower_builtin(switch.site, types.IntegerLiteral, types.VarArg(types.Any))
def _lower_site(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    return _SiteCode(context, builder, typed, values).write()


@infer_global(switch.tick)
class _TickTyping(AbstractTemplate):
    def generic(self, arguments: Any, keywords: Any) -> Any:
        return signature(types.none)


@lower_builtin(switch.tick)
def _lower_tick(context: Any, builder: Any, typed: Any, values: Any) -> Any:
    counter = _symbol(builder, "LOOPS_LEFT", _LONG)
    left = builder.sub(builder.load(counter), _LONG(1))
    builder.store(left, counter)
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


class _CompilerClock(event.Listener):
    """Takes numba's time off an item's clock, since it depends on what the cache holds."""

    def on_start(self, event: Any) -> None:
        switch.SWITCH.compiler_depth += 1
        if switch.SWITCH.compiler_depth == 1:
            self._allowed = allow(COMPILING)

    def on_end(self, event: Any) -> None:
        switch.SWITCH.compiler_depth -= 1
        if switch.SWITCH.compiler_depth == 0:
            allow(self._allowed)


class _Compiling(event.Listener):
    """Hears of each compile that no cache could spare."""

    def on_start(self, event: Any) -> None:
        if switch.SWITCH.compiles_barred:
            give_up(Lost.retyped)
        switch.SWITCH.has_compiled = True

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compiler_lock", _CompilerClock())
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


def _constants_digest(files: FileSet) -> str:
    """A digest of the files' constants, which may have come from a data file or the environment."""
    namespaces = {}
    for module in list(sys.modules.values()):
        file = file_of(module)
        if file in files:
            namespaces[file] = vars(module)
    values = []
    for file in sorted(namespaces):
        values += [value for name, value in namespaces[file].items() if not name.startswith("__")]
    return hashlib.sha256(repr(list(_frozen(values))).encode()).hexdigest()


def _cache_class(files: FileSet, folder: Path, plain: bool) -> Any:
    """numba's cache of a function, kept in `folder` and keyed also by the files' constants."""

    class FolderLocator(caching.InTreeCacheLocator):
        def get_cache_path(self) -> str:
            # By the file's position and not its path, which a copy of the project changes.
            position = sorted(files.paths).index(resolved(self._py_file))
            return str(folder / str(position))

    class Implementation(caching.CompileResultCacheImpl):
        _locator_classes = [FolderLocator]

    class Cache(caching.FunctionCache):
        _impl_class = Implementation

        def _index_key(self, sig: Any, codegen: Any) -> Any:
            return super()._index_key(sig, codegen), _constants_digest(files)

        def load_overload(self, sig: Any, target_context: Any) -> Any:
            if not plain:
                return super().load_overload(sig, target_context)
            rtsys.initialize(target_context)
            with suppress(OSError):
                return self._load_overload(sig, target_context)
            return None

    return Cache


@contextmanager
def take_over(files: FileSet, folder: Path, rewritten: bool, plain: bool) -> Iterator[None]:
    """From now on in this process, cache in `folder` what numba compiles from `files`.

    The folder's name must cover the code's sources and libraries, and it is written only inside the
    block. Rewritten code has its indices checked, so that a wrong one raises and does not read
    garbage. `plain` code needs none of numba's extensions to load, and they are slow to import.
    """
    cache_class = _cache_class(files, folder, plain)
    plain_init = Dispatcher.__init__
    plain_enable_caching = Dispatcher.enable_caching

    def is_ours(dispatcher: Any) -> bool:
        return dispatcher.py_func.__code__.co_filename in files

    def init(self: Any, *arguments: Any, **keywords: Any) -> None:
        plain_init(self, *arguments, **keywords)
        if not is_ours(self):
            return
        options = self.targetoptions
        options["parallel"] = False  # a thread pool does not survive a fork
        if not (options.get("no_cpython_wrapper") or self.py_func.__closure__):
            self._cache = cache_class(self.py_func)
        if rewritten:
            options["boundscheck"] = True
            if options.pop("inline", "never") != "never":
                options["forceinline"] = True

    def enable_caching(self: Any) -> None:
        if not is_ours(self):
            plain_enable_caching(self)

    warnings.simplefilter("ignore", NumbaWarning)
    dispatcher: Any = Dispatcher
    dispatcher.__init__ = init
    dispatcher.enable_caching = enable_caching
    try:
        yield
    finally:
        cache_class.save_overload = lambda *_: None
