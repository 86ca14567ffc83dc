"""Refuse writes outside a few folders: by the system where it can, and else by Python itself."""

from __future__ import annotations

import errno
import os
import stat
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from council.launcher.kernel import call, renounce_privileges

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1  # LANDLOCK_CREATE_RULESET_VERSION
_PATH_BENEATH = 1  # LANDLOCK_RULE_PATH_BENEATH
# Landlock's rights. Version 2 added moving between folders, and version 3 truncating.
_WRITE, _REMOVE_AND_MAKE, _MOVE, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000
_OLDEST_VERSION = 2  # an older one would refuse to move a file between two writable folders
_WHOLE_VERSION = 3
_DEVICE_FOLDERS = ("/dev/dri", "/dev/pts", "/dev/infiniband", "/proc")

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class _PathArgument(NamedTuple):
    """Where a path stands among the arguments of an audit event."""

    path: int
    start: int | None  # the argument with the folder that the path starts from
    follows: bool  # a link at the path's end is followed


# Python's audit events that change a file.
_CHANGES = {
    "open": [_PathArgument(0, None, follows=True)],
    "os.chmod": [_PathArgument(0, 2, follows=True)],
    "os.chown": [_PathArgument(0, 3, follows=True)],
    "os.link": [_PathArgument(0, 2, follows=True), _PathArgument(1, 3, follows=False)],
    "os.mkdir": [_PathArgument(0, 2, follows=False)],
    "os.remove": [_PathArgument(0, 1, follows=False)],
    "os.rename": [_PathArgument(0, 2, follows=False), _PathArgument(1, 3, follows=False)],
    "os.rmdir": [_PathArgument(0, 1, follows=False)],
    "os.symlink": [_PathArgument(1, 2, follows=False)],
    "os.truncate": [_PathArgument(0, None, follows=True)],
    "os.utime": [_PathArgument(0, 3, follows=True)],
    "sqlite3.connect": [_PathArgument(0, None, follows=True)],
}
_STARTS = {"os.exec", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"}


def by_landlock(writable: Sequence[Path]) -> bool:
    """Confine this process and all that it starts. Returns whether every write is covered."""
    try:
        version = call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return False
    if version < _OLDEST_VERSION:
        return False
    on_files = _WRITE | _TRUNCATE if version >= _WHOLE_VERSION else _WRITE
    every = on_files | _REMOVE_AND_MAKE | _MOVE
    ruleset = call("syscall", _CREATE_RULESET, struct.pack("Q", every), 8, 0)
    for path in writable:
        _allow(ruleset, path, every)
    for path in [*_devices(), *map(Path, _DEVICE_FOLDERS)]:
        with suppress(OSError):
            _allow(ruleset, path, on_files)
    renounce_privileges()
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    return version >= _WHOLE_VERSION


def _allow(ruleset: int, path: Path, rights: int) -> None:
    handle = os.open(path, os.O_PATH)
    try:
        call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, handle), 0)
    finally:
        os.close(handle)


def _devices() -> list[Path]:
    """Such as /dev/null and graphics cards, but no disk."""
    return [path for path in Path("/dev").iterdir() if stat.S_ISCHR(path.lstat().st_mode)]


def by_audit_hook(writable: Sequence[Path]) -> None:
    """Confine this process's Python code. Compiled code and other programs pass it by."""
    folders = [os.path.realpath(folder) + os.sep for folder in writable]

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _CHANGES:
            return
        if event == "open" and not arguments[2] & _WRITING:
            return
        for name, start, follows in _CHANGES[event]:
            if isinstance(arguments[name], int):  # a file that is open already
                continue
            path = _real(arguments[name], -1 if start is None else arguments[start], follows)
            harmless = path.is_char_device() or path.is_fifo()
            if event == "os.mkdir" and path.exists():
                continue  # the system's own answer tells `makedirs` to go on
            if event == "open" and harmless:
                continue
            if not f"{path}{os.sep}".startswith(tuple(folders)):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    sys.addaudithook(hook)


def _real(name: Any, start: int, follows: bool) -> Path:
    path = Path(f"/proc/self/fd/{start}" if start >= 0 else "", os.fsdecode(name))
    if follows or path.name == "..":
        return path.resolve()
    return path.parent.resolve() / path.name


def bar_programs() -> None:
    """From now on this process's Python code can start no program."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS:
            raise PermissionError("no program may start where its writes cannot be refused")

    sys.addaudithook(hook)
