"""Run one piece of work in a forked child, so that whatever goes wrong costs that work alone."""

from __future__ import annotations

import faulthandler
import gc
import math
import os
import pickle
import resource
import signal
import traceback
import warnings
from collections.abc import Callable
from enum import IntEnum
from typing import NoReturn, TypeVar

import psutil

T = TypeVar("T")

MEMORY = 2**30  # bytes that a planted item may add to its process


class Lost(IntEnum):
    """Why a child gave no answer. Each value is the exit status with which it says so."""

    crashed = 80
    runaway = 81
    uncompilable = 82
    retyped = 83  # the switch cannot serve it, so it needs a compile of its own


def give_up(reason: Lost) -> NoReturn:
    os._exit(reason)


def isolated(work: Callable[[], T], seconds: float | None = None) -> T | Lost:
    """What `work` returns or raises. With `seconds` of processor time, it also runs silenced.

    Loops are counted elsewhere. The limit here is the last resort, for time that goes inside one
    call, and callers set it far above any honest need.
    """
    reader, writer = os.pipe()
    gc.freeze()  # or the child's collector would touch, and so copy, every page
    if not (pid := os.fork()):
        os.close(reader)
        _answer(work, seconds, writer)
    gc.unfreeze()
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if status in (-signal.SIGXCPU, -signal.SIGALRM):
        return Lost.runaway
    if status or not answer:
        return Lost(status) if status in set(Lost) else Lost.crashed
    result, error = pickle.loads(answer)
    if error:
        raise error
    return result


def planted(work: Callable[[], T], seconds: float) -> T | Lost:
    """As `isolated`, for work on a planted item, where an error is one more way to be lost."""

    def guarded() -> T | Lost:
        try:
            return work()
        except Exception as error:
            return Lost.runaway if isinstance(error, MemoryError) else Lost.crashed

    return isolated(guarded, seconds)


def _answer(work: Callable[[], object], seconds: float | None, writer: int) -> NoReturn:
    status: int = Lost.crashed
    try:
        if seconds is not None:
            _confine(seconds)
        try:
            answer: tuple[object, object] = work(), None
        except Exception as error:
            error.add_note(traceback.format_exc())
            answer = None, error
        with os.fdopen(writer, "wb") as pipe:
            pickle.dump(answer, pipe)
        status = 0
    finally:
        os._exit(status)


def _confine(seconds: float) -> None:
    faulthandler.disable()
    warnings.simplefilter("ignore")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    for kind, limit in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, math.ceil(seconds)),
        (resource.RLIMIT_DATA, psutil.Process().memory_info().vms + MEMORY),
    ):
        hard = resource.getrlimit(kind)[1]
        soft = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
        resource.setrlimit(kind, (soft, hard))
    # A child that sleeps for good uses no processor time.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(math.ceil(20 * seconds))
