"""A solver's process: its threads, its pipes, and its end."""

from __future__ import annotations

import os
import selectors
import signal
import sys
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from typing import Any

from council.errors import Runaway, SolverError
from council.launcher.guard import Guard
from council.launcher.notes import Note, note, unwatched
from council.transports.budget import TICK, Budget
from council.transports.fork import Fork

Process = Popen | Fork

THREAD_COUNTS = (
    *("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS"),
    *("MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"),
    "JULIA_NUM_THREADS",
)
# Jobs share the cores, so a thread with no work must sleep and not spin.
NO_SPINNING = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}
ECHOED_BYTES = 2**16  # of its standard error, that are passed on to ours
QUOTED_BYTES = 600  # of what it printed, that an error quotes
_QUOTED_UNFINISHED = 80  # characters of an unfinished answer, that an error quotes


class Child:
    """A running program. Reads wait only as long as `budget` allows."""

    def __init__(
        self, program: Sequence[str] | Callable[[], None], budget: Budget, threads: int
    ) -> None:
        """`program` is the words that start it, or a function to call in a fork of this process."""
        environment = _environment(threads)
        self._process: Process
        if callable(program):
            self._process = Fork(program, environment)
        else:
            self._process = _start(program, environment)
        with unwatched():
            guard = Guard()
        guard.watch(self._process.pid)
        self.owner = os.getpid()
        self.stop = weakref.finalize(self, _stop, self._process, guard, self.owner)
        self._budget = budget
        self._input, self._output, self._errors = (pipe.fileno() for pipe in _pipes(self._process))
        os.set_blocking(self._input, False)
        self._selector = selectors.PollSelector()
        self._selector.register(self._output, selectors.EVENT_READ)
        self._selector.register(self._errors, selectors.EVENT_READ)
        self._unsent = memoryview(b"")
        self._unread = bytearray()
        self._last_printed = b""
        self._echoed = 0

    def send(self, message: bytes) -> None:
        """Queue `message`. It is written while reading, so that neither side can block."""
        if not self._unsent:
            self._selector.register(self._input, selectors.EVENT_WRITE)
        self._unsent = memoryview(bytes(self._unsent) + message)

    def read(self, size: int) -> bytearray:
        while len(self._unread) < size:
            self._transfer()
        data = self._unread[:size]
        del self._unread[:size]
        return data

    def read_line(self, most: int) -> bytearray:
        """The next line with its newline, or the first `most` bytes of a longer one."""
        searched = 0
        while True:
            end = self._unread.find(b"\n", searched, most)
            if end >= 0:
                return self.read(end + 1)
            searched = len(self._unread)
            if searched >= most:
                return self.read(most)
            self._transfer()

    def _transfer(self) -> None:
        """Wait up to a tick, move what the pipes are ready for, and charge the time."""
        ready = {key.fd for key, _ in self._selector.select(TICK)}
        if self._errors in ready:
            self._echo()
        if self._input in ready:
            self._write()
        if self._output in ready:
            data = os.read(self._output, 2**20)
            self._unread += data
            if not data:
                raise self._ending()
        elif not ready and self._has_ended_silently():
            raise self._ending()
        self._budget.charge(self._process.pid)

    def _has_ended_silently(self) -> bool:
        """Its pipes stay open after its end where a process that it started still holds them."""
        return self._process.poll() is not None and not self._selector.select(0)

    def _write(self) -> None:
        try:
            written = os.write(self._input, self._unsent)
            self._unsent = self._unsent[written:]
        except BrokenPipeError:
            self._unsent = memoryview(b"")
        if not self._unsent:
            self._selector.unregister(self._input)

    def _echo(self) -> None:
        data = os.read(self._errors, 2**16)
        if not data:
            self._selector.unregister(self._errors)
        room = max(ECHOED_BYTES - self._echoed, 0)
        sys.stderr.write(data[:room].decode(errors="replace"))
        self._echoed += len(data)
        self._last_printed = (self._last_printed + data)[-QUOTED_BYTES:]

    def _ending(self) -> SolverError:
        """Why the program's output ended."""
        while self._process.returncode is None:
            with suppress(TimeoutExpired):
                self._process.wait(TICK)
            if any(key.fd == self._errors for key, _ in self._selector.select(0)):
                self._echo()
            self._budget.charge(self._process.pid)
        code = self._process.returncode
        if -code in (signal.SIGKILL, signal.SIGXCPU):
            note(Note.spoilt)
            return Runaway("the system killed it, most likely for its memory or processor time")
        return SolverError(self._describe_end(code))

    def _describe_end(self, code: int) -> str:
        if code < 0:
            message = f"it crashed ({signal.strsignal(-code)}) before it had answered"
        else:
            message = f"it exited with status {code} before it had answered"
        unread = self._unread[:QUOTED_BYTES].decode(errors="replace")
        if unread:
            message += f"; its output ended in the unfinished {unread[-_QUOTED_UNFINISHED:]!r}"
        printed = " ".join(self._last_printed.decode(errors="replace").split())
        if printed:
            message += f"; it last printed {printed!r}"
        return message + hint(printed)


def _start(words: Sequence[str], environment: Mapping[str, str]) -> Popen[bytes]:
    try:
        return Popen(
            words, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
        )
    except OSError as error:
        raise SolverError(
            f"cannot start {words[0]}: {error.strerror}. Check that it is built and "
            "executable, and write a program in the project as ./NAME"
        ) from None


def _pipes(process: Process) -> list[Any]:
    return [process.stdin, process.stdout, process.stderr]


def _stop(process: Process, guard: Guard, owner: int) -> None:
    if os.getpid() == owner:  # a fork of the owner leaves the program running
        guard.release()
        guard.wait()
        process.kill()
        process.wait()
    for pipe in _pipes(process):
        pipe.close()


def hint(message: str) -> str:
    """What to add to an error that may come from a refused write."""
    if "Read-only file system" in message or "Permission denied" in message:
        return ". A solver may write only inside the project and in $TMPDIR"
    return ""


def _environment(threads: int) -> Mapping[str, str]:
    environment = NO_SPINNING | dict(os.environ) | dict.fromkeys(THREAD_COUNTS, str(threads))
    # A bare `python` is found even where no environment is active.
    folders = [environment.get("PATH", os.defpath), str(Path(sys.executable).parent)]
    return environment | {"PATH": os.pathsep.join(folders)}
