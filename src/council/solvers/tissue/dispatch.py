"""Compile the one set of laws for each number format, and keep the result between runs.

numba's cache looks only at the date of the entry point's own file. Here the files' name holds a
hash of the bytecode of the whole package, the versions and the CPU, so two builds never share an
index, and code that is out of date is never served.
"""

import hashlib
import marshal
import os
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import llvmlite
import numba
from numba.core.registry import cpu_target
from numba.extending import overload

from council.solvers.tissue.lanes import ENTRY, KERNEL, LANES_32, LANES_64, LaneType

_FORMATS = {LANES_64: "fixed", LANES_32: "narrow"}  # the module that defines the operations


def operation(name: str, meaning: str) -> Any:
    """A function for compiled code: the kernel of that name in the format of its operands."""

    def stand_in(*operands: Any) -> Any:
        raise TypeError(f"`{name}` exists only in compiled code")

    options: Any = KERNEL

    @overload(stand_in, jit_options=options, strict=False)
    def choose(*operands: Any) -> Any:
        parts = [part for operand in operands for part in getattr(operand, "types", [operand])]
        widths = {part.width for part in parts if isinstance(part, LaneType)}
        if len(widths) != 1:
            return None
        return getattr(sys.modules[f"{__package__}.{_FORMATS[widths.pop()]}"], name).py_func

    stand_in.__name__, stand_in.__doc__ = name, meaning
    return stand_in


def entry(function: Callable[..., Any], variant: str = "") -> Any:
    """A compiled copy, for one signature. It is cached unless COUNCIL_NO_CACHE is set.

    Call this once all the modules that the function uses are imported.
    """
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ += f"_{variant.replace('-', '_')}_{_build_key()}"
    compiled = numba.njit(**ENTRY)(copy)
    if not os.environ.get("COUNCIL_NO_CACHE"):
        compiled.enable_caching()
    return compiled


def _build_key() -> str:
    settings = sorted(item for item in os.environ.items() if _changes_code(item[0]))
    machine = cpu_target.target_context.codegen().magic_tuple()
    key = hashlib.sha256(
        repr((numba.__version__, llvmlite.__version__, machine, settings)).encode()
    )
    for name in sorted(name for name in sys.modules if name.startswith(f"{__package__}.")):
        loader: Any = sys.modules[name].__loader__
        # Version 2 of the format does not depend on reference counts.
        key.update(type(loader).__name__.encode() + marshal.dumps(loader.get_code(name), 2))
    return key.hexdigest()[:24]


def _changes_code(variable: str) -> bool:
    incidental = ("NUMBA_NUM_THREADS", "NUMBA_CACHE_DIR")
    return variable.startswith("NUMBA_") and variable not in incidental
