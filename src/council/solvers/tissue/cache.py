"""Keep compiled code between runs, without ever serving code that is out of date.

numba looks only at the date of the entry point's own file. Here the files' name holds a hash of the
bytecode of the whole package, the versions and the CPU, so two builds never share an index.
"""

import hashlib
import marshal
import os
import sys
from typing import Any

import llvmlite
import numba
from numba.core.registry import cpu_target


def keep_compiled(*entries: Any) -> None:
    """Cache dispatchers that each have one signature, unless COUNCIL_NO_CACHE is set."""
    if os.environ.get("COUNCIL_NO_CACHE"):
        return
    settings = sorted(item for item in os.environ.items() if _changes_code(item[0]))
    machine = cpu_target.target_context.codegen().magic_tuple()
    key = hashlib.sha256(
        repr((numba.__version__, llvmlite.__version__, machine, settings)).encode()
    )
    for name in sorted(name for name in sys.modules if name.startswith(f"{__package__}.")):
        loader: Any = sys.modules[name].__loader__
        # Version 2 of the format does not depend on reference counts.
        key.update(type(loader).__name__.encode() + marshal.dumps(loader.get_code(name), 2))
    for entry in entries:
        entry.py_func.__qualname__ += f"_{key.hexdigest()[:24]}"
        entry.enable_caching()


def _changes_code(variable: str) -> bool:
    incidental = ("NUMBA_NUM_THREADS", "NUMBA_CACHE_DIR")
    return variable.startswith("NUMBA_") and variable not in incidental
