"""Run work in a child that sees a private project and can write nowhere else."""

from __future__ import annotations

import os
import pickle
import select
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

from council.errors import InputError, SolverError, Unsupported, plainly
from council.launcher import confine, inside, trace
from council.launcher.copy import Copy
from council.launcher.guard import Guard
from council.launcher.overlay import Overlay
from council.launcher.trace import AccessTrace
from council.launcher.view import SHARED_MEMORY, View, may_share_memory

T = TypeVar("T")

_POLL_INTERVAL = 100  # ms between looks at the child, in case a fork of it holds the line open
_NO_ROOM = 3  # the exit status of a child that cannot write its answer
_LITTLE_SPACE = 2**22  # bytes, under which a solver's failure may be the disk's; a convention
# Where libraries and compilers keep temporary files and caches. Each gets a folder in scratch.
_TEMPORARY = ("TMPDIR", "TMP", "TEMP")
_CACHES = (
    "XDG_CACHE_HOME",
    "CCACHE_DIR",
    "CUDA_CACHE_PATH",
    "CUPY_CACHE_DIR",
    "GOCACHE",
    "MPLCONFIGDIR",
    "npm_config_cache",
    "TRITON_CACHE_DIR",
)


@dataclass(frozen=True)
class Launched(Generic[T]):
    """Its view lasts as long as the `launch` block."""

    value: T
    view: View
    trace: AccessTrace
    system_confined: bool


@contextmanager
def launch(
    work: Callable[[], T],
    *,
    built: Path | None = None,
    cache: Path | None = None,
    traced: bool = False,
) -> Iterator[Launched[T]]:
    """The project is the working directory. Whatever `work` raises is raised here.

    The files in `built` take the place of the project's. `cache` keeps compiled code.
    """
    scratch = Path(tempfile.mkdtemp(prefix="council-")).resolve()
    guard = Guard(scratch)
    try:
        cache = cache or scratch / "compiled"
        cache.mkdir(parents=True, exist_ok=True)
        for kind in (Overlay, Copy):
            view = kind(Path.cwd(), scratch / kind.__name__.lower())
            view.prepare(built and built.resolve(), cache.resolve())
            seen = _run(work, view, guard, traced)
            if seen:
                break
        else:
            raise SolverError(f"no process could enter a copy of the project in {scratch.parent}")
        require_space(scratch.parent)
        value, error, confined = pickle.loads((view.scratch / "answer").read_bytes())
        if error:
            raise error
        yield Launched(value, view, seen, confined)
    finally:
        guard.release()
        guard.wait()


def require_space(folder: Path) -> None:
    free = shutil.disk_usage(folder).free
    if free < _LITTLE_SPACE:
        raise InputError(
            f"the disk that holds {folder} is nearly full ({free // 1024:,} KiB are left); "
            "free some space and run again"
        )


def _run(work: Callable[[], object], view: View, guard: Guard, traced: bool) -> AccessTrace | None:
    """None if the system refuses this kind of view."""
    ours, theirs = socket.socketpair()
    _flush()
    child = os.fork()
    if child == 0:
        guard.disown()
        ours.close()
        _serve(work, view, theirs, traced)
    theirs.close()
    guard.watch(child)
    seen = AccessTrace(view)
    with ours:
        entered, listeners, *_ = socket.recv_fds(ours, 1, 1)
        try:
            status = _answer_until_exit(child, ours, listeners, seen)
        finally:
            for listener in listeners:
                os.close(listener)
    if entered and status:
        if status == _NO_ROOM:
            folder = view.scratch.parents[1]
            raise InputError(f"there is no room in {folder}; free some space and run again")
        how = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"
        raise SolverError(f"the process that runs the solver and its seats {how}")
    return seen if entered else None


def _answer_until_exit(
    child: int, line: socket.socket, listeners: list[int], seen: AccessTrace
) -> int:
    """Answer the child's calls until it ends. Returns its exit status."""
    poll = select.poll()
    poll.register(line, select.POLLIN)
    for listener in listeners:
        seen.listen(listener)
        poll.register(listener, select.POLLIN)
    while True:
        events = dict(poll.poll(_POLL_INTERVAL))
        if line.fileno() in events:  # it has written its answer, or closed the line
            _, status = os.waitpid(child, 0)
            return os.waitstatus_to_exitcode(status)
        if any(event & select.POLLIN for event in events.values()):
            seen.answer()
            continue
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(status)


def _serve(work: Callable[[], object], view: View, line: socket.socket, traced: bool) -> NoReturn:
    status = 1
    try:
        os.setsid()
        with suppress(OSError):  # Linux may schedule sessions, each with a niceness of its own
            Path("/proc/self/autogroup").write_text(str(os.nice(0)))
        view.enter()
        confined = _confine(view)
        listener = trace.install() if traced else None
        socket.send_fds(line, [b"."], [] if listener is None else [listener])
        if listener is not None:
            os.close(listener)
        answer = (*_outcome(work, view), confined)
        try:
            (view.scratch / "answer").write_bytes(pickle.dumps(answer))
        except OSError:
            status = _NO_ROOM
            raise
        _flush()
        line.send(b".")
        status = 0
    finally:
        os._exit(status)


def _confine(view: View) -> bool:
    """Returns whether the system does it."""
    temporary = view.scratch / "tmp"
    temporary.mkdir()
    tempfile.tempdir = None
    os.environ.update(dict.fromkeys(_TEMPORARY, str(temporary)))
    os.environ.update({name: str(view.scratch / "caches" / name) for name in _CACHES})
    sys.dont_write_bytecode = True  # it would be refused, or thrown away
    os.environ.update(PWD=str(view.folder), NUMBA_CACHE_DIR=str(view.cache / "numba"))
    writable = [view.scratch, view.folder, view.cache]
    if may_share_memory(view):
        writable.append(SHARED_MEMORY)
    confined = confine.by_landlock(writable) or view.read_only_elsewhere
    inside.settle(view, None if confined else writable)
    return confined


def _outcome(work: Callable[[], object], view: View) -> tuple[object, Exception | None]:
    try:
        return work(), None
    except (InputError, SolverError, Unsupported) as error:
        return None, plainly(error, str(error).replace(view.mirror, ""))
    except OSError as error:
        traceback.print_exc()
        return None, OSError(error.errno, error.strerror or str(error), error.filename)
    except Exception as error:
        traceback.print_exc()
        return None, RuntimeError(f"{type(error).__name__}: {error}")


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
