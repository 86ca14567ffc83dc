"""A solver in a shared library. Each domain declares the structures of its own header."""

from __future__ import annotations

import ctypes
import os
import shutil
import tempfile
from ctypes import POINTER, Structure, c_char, c_double, c_int64
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from council.errors import InputError, SolverError, Unsupported

Doubles, Integers = POINTER(c_double), POINTER(c_int64)
Message = c_char * 256
OK, UNSUPPORTED = 0, 1


def structure(**fields: Any) -> Any:
    return type("Structure", (Structure,), {"_fields_": list(fields.items())})


def exported(path: Path, name: str, header: str) -> Any:
    """The library's function of that name, which `header` declares."""
    if not path.is_file():
        raise InputError(f"there is no library {path}; build it, or correct `library`")
    try:
        return getattr(_load(path), name)
    except OSError as error:
        raise InputError(f"cannot load the library {path}: {error}") from None
    except AttributeError:
        raise InputError(f"{path} exports no `{name}`; include {header} and define it") from None


def require_ok(name: str, status: int, message: bytes) -> None:
    if status != OK:
        error = Unsupported if status == UNSUPPORTED else SolverError
        raise error(message.decode(errors="replace") or f"{name} returned {status}")


def copies(*arrays: NDArray[Any]) -> list[Any]:
    """C can cast `const` away, so it never sees a problem's own memory."""
    types: dict[str, Any] = {"i": c_int64, "f": c_double}
    return [(types[a.dtype.kind] * a.size).from_buffer_copy(a.tobytes()) for a in arrays]


def shared(array: NDArray[Any]) -> Any:
    """An array of doubles that the library is to fill."""
    return (c_double * array.size).from_buffer(array.data)


def _load(path: Path) -> ctypes.CDLL:
    try:
        ctypes.CDLL(str(path), os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(str(path))
    # The loader answers a path that it knows with the old code, even after a rebuild.
    with tempfile.TemporaryDirectory() as folder:
        return ctypes.CDLL(shutil.copy(path, folder))
