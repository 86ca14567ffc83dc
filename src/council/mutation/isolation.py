"""Run work in a forked child, so that whatever goes wrong costs that work alone."""

from __future__ import annotations

import ctypes
import faulthandler
import gc
import mmap
import os
import resource
import signal
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple, NoReturn, TypeVar

import psutil

from council.errors import Runaway
from council.launcher import inside, kernel
from council.transports.budget import TICK, Stopwatch

T = TypeVar("T")

# These three limits are conventions.
MEMORY = 2**30  # bytes that a planted item may add to its process
COMPILING = 3600.0  # s that are allowed for a compile, or for the wait on another job's
_LEAKED = 2**26  # bytes that earlier items may have added, before the next gets a new process

_SET_DEATH_SIGNAL = 1  # Linux's PR_SET_PDEATHSIG


class _Allowance(ctypes.Structure):
    """How often a child has called `allow`, and for how many seconds it did so last."""

    _fields_ = [("restarts", ctypes.c_int64), ("seconds", ctypes.c_double)]


@cache
def _allowance() -> _Allowance:
    """Memory that a child shares with the process that watches it.

    It belongs to the process, since numba's hooks call `allow` too, and they can be handed no
    object. It is not made on import, or jobs that are forked from one process would share it.
    """
    return _Allowance.from_buffer(mmap.mmap(-1, ctypes.sizeof(_Allowance)))


class _Answered(NamedTuple):
    """A child sends one for each answer. Then it sends None, or the error that ended its work."""

    answer: Any


class Lost(IntEnum):
    """Why a child gave no answer. Each value is the exit status with which it says so."""

    crashed = 80
    runaway = 81
    uncompilable = 82
    retyped = 83  # the switch cannot serve it, so it needs a compile of its own
    overdue = 84  # its clock ran out, though it had loops left


def give_up(reason: Lost) -> NoReturn:
    os._exit(reason)


def allow(seconds: float) -> float:
    """Restart the clock of a child that has one. Returns the seconds that it had been allowed."""
    allowance = _allowance()
    before = allowance.seconds
    allowance.seconds = seconds
    allowance.restarts += 1  # last, so that the watcher never pairs it with the old seconds
    return before


def forked(work: Callable[[], T], seconds: float | None = None) -> T | Lost:
    """What `work` returns or raises. With `seconds` on its clock, it also runs silenced.

    Loops are counted elsewhere. The clock is the last resort, for time that goes inside one call.
    It is a `Stopwatch`, so a busy machine does not run it down.
    """
    answer = _answers(lambda: [work()], seconds)[0]
    inside.adopt()
    return answer


def planted(
    works: Sequence[Callable[[], T]], seconds: float, restore: Callable[[], bool] | None = None
) -> list[T | Lost]:
    """As `forked` for each work on a planted item, where an error is one more way to be lost.

    A child goes on to the next work only while `restore` says that the last left nothing behind.
    """
    found: list[T | Lost] = []

    def remaining() -> Iterator[T | Lost]:
        statm = os.open("/proc/self/statm", os.O_RDONLY)  # once, since each opening is traced
        most_bytes = _size(statm) + _LEAKED
        for work in works[len(found) :]:
            allow(seconds)
            try:
                answer: T | Lost = work()
            except Runaway:
                answer = Lost.runaway
            except Exception:
                answer = Lost.crashed
            restored = restore is not None and restore()
            reusable = restored and _size(statm) <= most_bytes
            yield answer
            if not reusable:
                return
            inside.mend()

    while len(found) < len(works):
        found += _answers(remaining, seconds)
        inside.mend()
    return found


def _size(statm: int) -> int:
    """The bytes of this process's address space. The file starts with its number of pages."""
    pages = int(os.pread(statm, 32, 0).split()[0])
    return pages * mmap.PAGESIZE


def _answers(work: Callable[[], Iterable[T]], seconds: float | None) -> list[T | Lost]:
    """One child's answers. If it was lost on the way, the last says how."""
    clocked = seconds is not None
    reader, writer = Pipe(duplex=False)
    allow(seconds or 0)
    gc.freeze()  # or the child's collector would touch, and so copy, every page
    pid = os.fork()
    if pid == 0:
        reader.close()
        _serve(work, writer, confined=clocked)
    gc.unfreeze()
    writer.close()

    answers: list[T | Lost] = []
    try:
        end = _next_message(reader, pid, clocked)
        while isinstance(end, _Answered):
            answers.append(end.answer)
            end = _next_message(reader, pid, clocked)
    finally:
        reader.close()
        status = _stop(pid)
    if isinstance(end, Exception):
        raise end
    if end is None:
        return answers
    if status in set(Lost):  # the child gave up, and said why
        return [*answers, Lost(status)]
    return [*answers, end]


def _next_message(
    reader: Connection, pid: int, clocked: bool
) -> _Answered | Exception | Lost | None:
    """What the child sends next, or why it sends nothing."""
    try:
        if clocked and _overdue(reader, pid):
            return Lost.overdue
        return reader.recv()
    except (EOFError, OSError):  # the second, for an end in mid-message
        return Lost.crashed


def _overdue(reader: Connection, pid: int) -> bool:
    """Wait for the child's next message or its end, for as long as it is allowed."""
    allowance = _allowance()
    while not reader.poll(TICK):
        restarts = allowance.restarts
        seconds = allowance.seconds
        stopwatch = Stopwatch()
        while allowance.restarts == restarts and not reader.poll(TICK):
            stopwatch.look(pid)
            if stopwatch.spent > seconds:
                return True
    return False


def _stop(pid: int) -> int:
    """Kill the child, and give its exit status. One that is already ending keeps its own."""
    os.kill(pid, signal.SIGKILL)
    _, status = os.waitpid(pid, 0)
    return os.waitstatus_to_exitcode(status)


def _serve(work: Callable[[], Iterable[object]], writer: Connection, confined: bool) -> NoReturn:
    """The child's side."""
    try:
        if confined:
            _confine()
        for answer in work():
            writer.send(_Answered(answer))
        writer.send(None)
    except Exception as error:
        error.add_note(traceback.format_exc())
        writer.send(error)
    finally:
        os._exit(0)


def _confine() -> None:
    kernel.call("prctl", _SET_DEATH_SIGNAL, signal.SIGKILL)  # it must not outlive its watcher
    faulthandler.disable()
    warnings.simplefilter("ignore")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    _set_limit(resource.RLIMIT_CORE, 0)
    _set_limit(resource.RLIMIT_DATA, psutil.Process().memory_info().vms + MEMORY)


def _set_limit(kind: int, limit: int) -> None:
    _, hard = resource.getrlimit(kind)
    if hard != resource.RLIM_INFINITY:
        limit = min(limit, hard)
    resource.setrlimit(kind, (limit, hard))
