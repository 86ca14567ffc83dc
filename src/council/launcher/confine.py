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
from typing import Any

from council.launcher.kernel import call, renounce_privileges

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
# Landlock's rights. Version 2 added moving between folders, and version 3 truncating.
_WRITE, _REMOVE_AND_MAKE, _MOVE, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000
_WHOLE_VERSION = 3
_DEVICE_FOLDERS = ("/dev/dri", "/dev/pts", "/dev/infiniband", "/proc")

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Python's audit events that change a file. Each has the places, among its arguments, of a path and
# of the folder that the path starts from; and whether a link at the path's end is followed.
_CHANGES: dict[str, list[tuple[int, int | None, bool]]] = {
    "open": [(0, None, True)],
    "os.chmod": [(0, 2, True)],
    "os.chown": [(0, 3, True)],
    "os.link": [(0, 2, True), (1, 3, False)],
    "os.mkdir": [(0, 2, False)],
    "os.remove": [(0, 1, False)],
    "os.rename": [(0, 2, False), (1, 3, False)],
    "os.rmdir": [(0, 1, False)],
    "os.symlink": [(1, 2, False)],
    "os.truncate": [(0, None, True)],
    "os.utime": [(0, 3, True)],
    "sqlite3.connect": [(0, None, True)],
}
_STARTS = {"os.exec", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"}


def by_landlock(writable: Sequence[Path]) -> bool:
    """Confine this process and all that it starts. Returns whether every write is covered."""
    try:
        version = call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return False
    if version < 2:  # it would refuse to move a file between two writable folders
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
        call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0)
    finally:
        os.close(handle)


def _devices() -> list[Path]:
    """Such as /dev/null and graphics cards, but no disk."""
    return [path for path in Path("/dev").iterdir() if stat.S_ISCHR(path.lstat().st_mode)]


def by_audit_hook(writable: Sequence[Path]) -> None:
    """Confine this process's Python code. Compiled code and other programs pass it by."""
    folders = [os.path.realpath(folder) + os.sep for folder in writable]

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _CHANGES or (event == "open" and not arguments[2] & _WRITING):
            return
        for name, start, follows in _CHANGES[event]:
            if isinstance(arguments[name], int):  # a file that is open already
                continue
            path = _real(arguments[name], -1 if start is None else arguments[start], follows)
            harmless = path.is_char_device() or path.is_fifo()
            if event == "os.mkdir" and path.exists():
                continue  # the system's own answer tells `makedirs` to go on
            if not (f"{path}{os.sep}".startswith(tuple(folders)) or (harmless and event == "open")):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    sys.addaudithook(hear)


def _real(name: Any, start: int, follows: bool) -> Path:
    path = Path(f"/proc/self/fd/{start}" if start >= 0 else "", os.fsdecode(name))
    return path.resolve() if follows or path.name == ".." else path.parent.resolve() / path.name


def bar_programs() -> None:
    """From now on this process's Python code can start no program."""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS:
            raise PermissionError("no program may start where its writes cannot be refused")

    sys.addaudithook(hear)
