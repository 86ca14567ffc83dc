"""Run work in a forked child, so that whatever goes wrong costs that work alone."""

from __future__ import annotations

import ctypes
import faulthandler
import gc
import mmap
import os
import resource
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

import psutil

from council.contract.card import Limits
from council.errors import Runaway
from council.launcher import inside, kernel
from council.transports.budget import TICK, Budget

T = TypeVar("T")

MEMORY = 2**30  # bytes that a planted item may add to its process
COMPILING = 3600.0  # s that are allowed for a compile, or for the wait on another job's
_LEAKED = 2**26  # bytes that earlier items may have added, before the next gets a new process
_ON_PARENTS_END = 1  # Linux's PR_SET_PDEATHSIG
# A child shares this with its parent: how often it has called `allow`, and for how many seconds.
_ALLOWED = (ctypes.c_double * 2).from_buffer(mmap.mmap(-1, 16))


class Lost(IntEnum):
    """Why a child gave no answer. Each value is the exit status with which it says so."""

    crashed = 80
    runaway = 81
    uncompilable = 82
    retyped = 83  # the switch cannot serve it, so it needs a compile of its own


def give_up(reason: Lost) -> NoReturn:
    os._exit(reason)


def allow(seconds: float) -> float:
    """Restart the clock of a child that has one. Returns the seconds that it had been allowed."""
    calls, before = _ALLOWED
    _ALLOWED[1], _ALLOWED[0] = seconds, calls + 1
    return before


def forked(work: Callable[[], T], seconds: float | None = None) -> T | Lost:
    """What `work` returns or raises. With `seconds` on its clock, it also runs silenced.

    Loops are counted elsewhere. The clock is the last resort, for time that goes inside one call.
    It counts as a `Budget` does, so a busy machine does not run it down.
    """
    (answer, *_) = _answers(lambda: [work()], seconds)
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
        sizes = os.open("/proc/self/statm", os.O_RDONLY)  # once, since each opening is traced
        most = _size(sizes) + _LEAKED
        for work in works[len(found) :]:
            allow(seconds)
            try:
                answer: T | Lost = work()
            except Exception:
                answer = Lost.crashed
            last = not (restore and restore()) or _size(sizes) > most
            yield answer
            if last:
                return
            inside.mend()

    while len(found) < len(works):
        found += _answers(remaining, seconds)
        inside.mend()
    return found


def _size(sizes: int) -> int:
    """The bytes of this process's address space."""
    return int(os.pread(sizes, 32, 0).split()[0]) * mmap.PAGESIZE


def _answers(work: Callable[[], Iterable[T]], seconds: float | None) -> list[T | Lost]:
    """One child's answers. If it was lost on the way, the last says how."""
    reader, writer = Pipe(duplex=False)
    allow(seconds or 0)
    gc.freeze()  # or the child's collector would touch, and so copy, every page
    if not (pid := os.fork()):
        reader.close()
        _serve(work, writer, confined=seconds is not None)
    gc.unfreeze()
    writer.close()
    answers: list[T | Lost] = []
    end: Exception | Lost | None = Lost.runaway
    try:
        while seconds is None or not _overdue(reader, pid):
            if not isinstance(message := reader.recv(), list):
                end = message
                break
            answers += message
    except (EOFError, OSError):  # the second, for an end in mid-message
        end = Lost.crashed
    finally:
        reader.close()
        os.kill(pid, signal.SIGKILL)  # one that is already ending keeps its own status
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if isinstance(end, Exception):
        raise end
    if end is None:
        return answers
    return [*answers, Lost(status) if status in set(Lost) else end]


def _overdue(reader: Connection, pid: int) -> bool:
    """Wait for the child's next word or its end, for as long as it is allowed."""
    try:
        while not reader.poll(TICK):
            calls, seconds = _ALLOWED
            budget = Budget(Limits(seconds=seconds, memory=sys.maxsize))
            with budget.call(0):
                while _ALLOWED[0] == calls and not reader.poll(TICK):
                    budget.charge(pid)
    except Runaway:
        return True
    return False


def _serve(work: Callable[[], Iterable[object]], writer: Connection, confined: bool) -> NoReturn:
    """Send each answer in a list, and at the end None or the error."""
    try:
        if confined:
            _confine()
        for answer in work():
            writer.send([answer])
        writer.send(None)
    except Exception as error:
        error.add_note(traceback.format_exc())
        writer.send(error)
    finally:
        os._exit(0)


def _confine() -> None:
    kernel.call("prctl", _ON_PARENTS_END, signal.SIGKILL)  # since the parent keeps its clock
    faulthandler.disable()
    warnings.simplefilter("ignore")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    for kind, limit in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_DATA, psutil.Process().memory_info().vms + MEMORY),
    ):
        hard = resource.getrlimit(kind)[1]
        soft = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
        resource.setrlimit(kind, (soft, hard))
