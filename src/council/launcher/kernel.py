"""Linux calls that Python's `os` lacks."""

from __future__ import annotations

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)
_NO_NEW_PRIVILEGES = 38  # PR_SET_NO_NEW_PRIVS


def call(name: str, *arguments: object) -> int:
    """A function of the C library. Raises `OSError` where it fails."""
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_LIBC, name)(*widened)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def renounce_privileges() -> None:
    """Landlock and seccomp ask this of a process that is not root's."""
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
