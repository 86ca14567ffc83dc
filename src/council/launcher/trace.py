"""Record every path that a process and its descendants use, whatever their language.

A seccomp filter makes the kernel pause each call that opens, tests for or starts a file, and tell
the launcher, which notes the path and lets the call go on unchanged.
"""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import platform
import socket
import struct
from collections import Counter
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from council.launcher.kernel import call, renounce_privileges
from council.launcher.notes import PREFIX, Note
from council.launcher.view import View


class Use(Enum):
    opens = auto()
    opens_with = auto()  # its flags lie in memory
    finds = auto()
    moves = auto()  # so it may be read under another name
    starts = auto()
    connects = auto()


class SystemCall(NamedTuple):
    use: Use
    path: int  # which argument. If it is the second, the first is the folder that it starts from
    x86_64: int
    aarch64: int | None


_CALLS = {
    "open": SystemCall(Use.opens, 0, 2, None),
    "openat": SystemCall(Use.opens, 1, 257, 56),
    "openat2": SystemCall(Use.opens_with, 1, 437, 437),
    "stat": SystemCall(Use.finds, 0, 4, None),
    "lstat": SystemCall(Use.finds, 0, 6, None),
    "newfstatat": SystemCall(Use.finds, 1, 262, 79),
    "statx": SystemCall(Use.finds, 1, 332, 291),
    "access": SystemCall(Use.finds, 0, 21, None),
    "faccessat": SystemCall(Use.finds, 1, 269, 48),
    "faccessat2": SystemCall(Use.finds, 1, 439, 439),
    "readlink": SystemCall(Use.finds, 0, 89, None),
    "readlinkat": SystemCall(Use.finds, 1, 267, 78),
    "chdir": SystemCall(Use.finds, 0, 80, 49),
    "rename": SystemCall(Use.moves, 0, 82, None),
    "renameat": SystemCall(Use.moves, 1, 264, 38),
    "renameat2": SystemCall(Use.moves, 1, 316, 276),
    "link": SystemCall(Use.moves, 0, 86, None),
    "linkat": SystemCall(Use.moves, 1, 265, 37),
    "execve": SystemCall(Use.starts, 0, 59, 221),
    "execveat": SystemCall(Use.starts, 1, 322, 281),
    "connect": SystemCall(Use.connects, 1, 42, 203),
}
_MACHINE = platform.machine()
# For each processor: its number in seccomp's reports, and the number of the call `seccomp`.
_PROCESSORS = {"x86_64": (0xC000003E, 317), "aarch64": (0xC00000B7, 277)}
_BY_NUMBER = {getattr(each, _MACHINE, None): each for each in _CALLS.values()}
_IO_URING_SETUP = 425  # a ring opens files unseen. Without one, libraries make plain calls

_LOAD, _IF_EQUAL, _IF_SET, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _TELL, _REFUSE = 0x7FFF0000, 0x7FC00000, 0x00050000 | errno.ENOSYS
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_REPORT = struct.Struct("QIIiIQi4x5Q")  # it reads the first argument as a folder's number
_FIRST_ARGUMENT = slice(32, 40)  # the whole of it, where it is an address
_OLDEST_KERNEL = (5, 5)  # the first that lets a paused call go on
# Where a filter finds these in the kernel's `struct seccomp_data`, in bytes.
_CALL_NUMBER, _PROCESSOR, _FOURTH_ARGUMENT = 0, 4, 40
_AT_EMPTY_PATH = 0x1000
_SET_MODE_FILTER = 1
_NEW_LISTENER, _ALLOW_SPECULATION = 0x8, 0x4  # the defences against speculation are slow
_CONTINUE = 1  # SECCOMP_USER_NOTIF_FLAG_CONTINUE
_LONGEST_PATH = 4096  # bytes: PATH_MAX
_LONGEST_ADDRESS = 128  # bytes: the size of `struct sockaddr_storage`
# Sockets that look up users and hosts, take log lines, or lead to the screen.
_SYSTEM_SERVICES = (
    "/run/nscd",
    "/var/run/nscd",
    "/run/systemd",
    "/var/lib/sss",
    "/dev/log",
    "/tmp/.X11-unix",
)


def install() -> int | None:
    """Trace this process from now on. Returns the file on which its calls are told, if it can."""
    release = tuple(int(part) for part in platform.release().split(".")[:2] if part.isdigit())
    if _MACHINE not in _PROCESSORS or release < _OLDEST_KERNEL:
        return None
    processor, seccomp = _PROCESSORS[_MACHINE]
    steps = _filter(processor)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    try:
        renounce_privileges()
        flags = _NEW_LISTENER | _ALLOW_SPECULATION
        return call("syscall", seccomp, _SET_MODE_FILTER, flags, program)
    except OSError:
        return None


def _filter(processor: int) -> list[tuple[int, int, int, int]]:
    """Each step is an operation, the steps to skip if it is true and if false, and a value."""
    steps = [
        # Another processor's calls have other numbers, so all of them are told.
        (_LOAD, 0, 0, _PROCESSOR),
        (_IF_EQUAL, 1, 0, processor),
        (_RETURN, 0, 0, _TELL),
        (_LOAD, 0, 0, _CALL_NUMBER),
        (_IF_EQUAL, 0, 1, _IO_URING_SETUP),
        (_RETURN, 0, 0, _REFUSE),
        # The C library asks after an open file by `newfstatat`, with the flag AT_EMPTY_PATH.
        (_IF_EQUAL, 0, 4, getattr(_CALLS["newfstatat"], _MACHINE)),
        (_LOAD, 0, 0, _FOURTH_ARGUMENT),
        (_IF_SET, 0, 1, _AT_EMPTY_PATH),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _TELL),
    ]
    for number in _BY_NUMBER:
        if number is not None:
            steps.append((_IF_EQUAL, 0, 1, number))
            steps.append((_RETURN, 0, 0, _TELL))
    steps.append((_RETURN, 0, 0, _ALLOW))
    return steps


class AccessTrace:
    """What the launched code used. Paths are absolute, and those of the real project."""

    def __init__(self, view: View) -> None:
        self.read: set[str] = set()  # files, and folders that were listed
        self.found: set[str] = set()  # paths that were only tested for or written
        self.existed: set[str] = set()  # those of both that were there when first used
        self.notes: set[tuple[Note, str]] = set()
        self.started_programs = False
        self.complete = False  # nothing else can have had a hand in the result
        self._view = view
        self._recorded: set[tuple[bool, str]] = set()
        self._unwatched: Counter[int] = Counter()  # how deep each thread is in such errands
        self._starting: set[int] = set()
        self._watched_programs: set[int] = set()

    def listen(self, listener: int) -> None:
        self._listener, self.complete = listener, True
        with suppress(OSError):  # since Linux 6.6 the two sides can share a core, which is quicker
            fcntl.ioctl(listener, _SET_FLAGS, 1)

    def answer(self) -> None:
        """Note one paused call, and let it go on."""
        report = bytearray(_REPORT.size)
        try:
            fcntl.ioctl(self._listener, _RECEIVE, report)
        except OSError:  # its process has ended
            return
        id, thread, _, number, processor, _, folder, *others = _REPORT.unpack(report)
        understood = processor == _PROCESSORS[_MACHINE][0]
        if understood:
            arguments = [int.from_bytes(report[_FIRST_ARGUMENT], "little"), *others]
            try:
                self._record(thread, _BY_NUMBER[number], folder, arguments)
            except OSError as error:  # a bad address or folder fails the call itself too
                understood = error.errno in (errno.EFAULT, errno.ENOENT, errno.ESRCH)
        if not understood:
            self.complete = False
        with suppress(OSError):
            fcntl.ioctl(self._listener, _SEND, struct.pack("QqiI", id, 0, 0, _CONTINUE))

    def _record(self, thread: int, made: SystemCall, folder: int, arguments: list[int]) -> None:
        if made.use is Use.connects:
            length = min(arguments[2], _LONGEST_ADDRESS)
            return self._record_connection(_peek(thread, arguments[1], length))
        raw = _peek(thread, arguments[made.path], _LONGEST_PATH).partition(b"\0")[0]
        name = os.fsdecode(raw)
        if name.startswith(PREFIX):
            return self._record_note(thread, *name.removeprefix(PREFIX).split("/", 1))
        if made.use is Use.starts:
            self._inherit_watch(thread)
        if self._unwatched[thread] or not (name or made.use is Use.starts):
            return None
        if thread in self._starting:  # the kernel opened a script's interpreter by itself
            self._starting.remove(thread)
            self._add(os.readlink(f"/proc/{thread}/exe"), read=True)  # noqa: PTH115
        if not name.startswith("/"):
            start = f"fd/{folder}" if made.path and folder >= 0 else "cwd"
            name = os.readlink(f"/proc/{thread}/{start}") + "/" + name  # noqa: PTH115
        if made.use is Use.starts:
            self.started_programs = True
            self._starting.add(thread)
        if made.use is Use.moves and os.path.isdir(self._view.real(name) or ""):  # noqa: PTH112
            self.complete = False  # its files now have names that stand for nothing real
        flags = _flags(thread, made, arguments)
        if flags & os.O_CREAT and flags & (os.O_WRONLY | os.O_TRUNC) and not flags & os.O_EXCL:
            # What was there plays no part in a write, but the folder must exist.
            return self._add(name.rpartition("/")[0] or "/", read=False)
        return self._add(name, read=not flags & (os.O_WRONLY | os.O_TRUNC | os.O_PATH))

    def _inherit_watch(self, thread: int) -> None:
        """Only a process's first program can be an errand, since its parent waits for that start.

        A script may start another program in its place later, whatever its parent is doing then.
        """
        if thread in self._watched_programs:
            return
        if self._unwatched[_parent_process(thread)]:
            self._unwatched[thread] = 1
        elif not self._unwatched[thread]:
            self._watched_programs.add(thread)

    def _add(self, name: str, *, read: bool) -> None:
        if (read, name) in self._recorded:
            return
        path = self._view.real(name)
        paths = [path]
        if path and os.path.lexists(path):
            self._recorded.add((read, name))
        elif read:
            paths.append(self._view.real(self._view.through_links(name)))
        used = self.read if read else self.found
        for each in filter(None, paths):
            used.add(each)
            if os.path.lexists(each):
                self.existed.add(each)

    def _record_note(self, thread: int, kind: str, text: str) -> None:
        note = Note(kind)
        if note is Note.unwatched:
            self._unwatched[thread] += 1
        elif note is Note.watched:
            self._unwatched[thread] = max(self._unwatched[thread] - 1, 0)
        elif note is Note.spoilt:
            self.complete = False
        elif not self._unwatched[thread]:
            real = self._view.real(text)
            if real is not None:
                self.notes.add((note, real))

    def _record_connection(self, address: bytes) -> None:
        """What a server answers is no file of ours. The system's own services say nothing new."""
        family = int.from_bytes(address[:2], "little")
        if family == socket.AF_UNIX:
            name = os.fsdecode(address[2:].lstrip(b"\0").partition(b"\0")[0])
            if name.startswith((str(self._view.scratch), *_SYSTEM_SERVICES)):
                return
        if family in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6):
            self.complete = False


def _flags(thread: int, made: SystemCall, arguments: list[int]) -> int:
    """Those of `open`, or those that an `open` to the same effect would have."""
    if made.use is Use.opens:
        return arguments[made.path + 1]
    if made.use is Use.opens_with:
        return int.from_bytes(_peek(thread, arguments[made.path + 1], 8), "little")
    return os.O_PATH if made.use is Use.finds else os.O_RDONLY


def _parent_process(thread: int) -> int:
    status = Path(f"/proc/{thread}/stat").read_bytes()
    after_name = status.rpartition(b")")[2].split()  # the state, the parent's id, and more
    return int(after_name[1])


_BUFFER = ctypes.create_string_buffer(_LONGEST_PATH)


def _peek(thread: int, address: int, size: int) -> bytes:
    """Up to `size` bytes of another process's memory."""
    ours = struct.pack("PN", ctypes.addressof(_BUFFER), size)
    count = call("process_vm_readv", thread, ours, 1, struct.pack("PN", address, size), 1, 0)
    return _BUFFER[:count]  # type: ignore[return-value]
