"""A fork in place of a new interpreter, whose imports would take as long as many a seat's runs."""

from __future__ import annotations

import ctypes
import gc
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from subprocess import TimeoutExpired
from typing import NoReturn

from council.launcher import inside
from council.launcher.notes import unwatched
from council.modules import PACKAGE

# The installed packages that a new worker would import before any of the user's code.
_WORKERS_OWN = {
    *("annotated_types", "numpy", "psutil", "pydantic", "pydantic_core", "typing_extensions"),
    *("typing_inspection", "yaml", "yamlcore"),
}
# In NumPy's own wheels. Another build may have loaded OpenMP, which reads its settings only once.
_SET_BLAS_THREADS = "scipy_openblas_set_num_threads64_"
_USUAL_THRESHOLD = 700  # Python's own, for its collector
_PAUSE = 0.005  # s between looks at a fork that is ending


def is_as_good_as_new() -> bool:
    """Whether a fork of this process would serve a solver as a new one does.

    It must hold no further library, since the trace would not see the solver import that.
    """
    if not (inside.is_launched() and _further_packages() <= _WORKERS_OWN):
        return False
    return _blas_threads_setter() is not None


def _blas_threads_setter() -> Callable[[int], None] | None:
    core = sys.modules.get("numpy._core._multiarray_umath")
    if core is None:
        return None
    return getattr(ctypes.CDLL(core.__file__), _SET_BLAS_THREADS, None)


def _further_packages() -> set[str]:
    """Those that are loaded, beside Python's own, the council and what `site` has set up."""
    names = set()
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        if getattr(module, "__file__", None) and not package.startswith("_"):
            names.add(package)
    return names - sys.stdlib_module_names - {PACKAGE.name, "sitecustomize"}


class Fork:
    """It calls `serve` in a session of its own, with three pipes. Otherwise it is like `Popen`."""

    def __init__(self, serve: Callable[[], None], environment: Mapping[str, str]) -> None:
        its_input, to_input = os.pipe()
        from_output, its_output = os.pipe()
        from_errors, its_errors = os.pipe()
        its_ends = (its_input, its_output, its_errors)
        sys.stdout.flush()
        sys.stderr.flush()
        self.pid = os.fork()
        if self.pid == 0:
            _become_worker(serve, its_ends, environment)
        for end in its_ends:
            os.close(end)
        self.stdin = os.fdopen(to_input, "wb")
        self.stdout = os.fdopen(from_output, "rb")
        self.stderr = os.fdopen(from_errors, "rb")
        self.returncode: int | None = None

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self, timeout: float | None = None) -> None:
        if timeout is None:
            self._reap(0)
            return
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise TimeoutExpired("a fork", timeout)
            time.sleep(_PAUSE)

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def _reap(self, options: int) -> int | None:
        if self.returncode is None:
            ended, status = os.waitpid(self.pid, options)
            if ended:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode


def _become_worker(
    serve: Callable[[], None], streams: tuple[int, ...], environment: Mapping[str, str]
) -> NoReturn:
    status = 1
    try:
        os.setsid()
        with unwatched():
            _keep_only(streams)
            os.environ.update(environment)
            set_threads = _blas_threads_setter()
            assert set_threads
            set_threads(int(environment["OPENBLAS_NUM_THREADS"]))
        gc.freeze()
        gc.set_threshold(_USUAL_THRESHOLD)
        serve()
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _keep_only(streams: tuple[int, ...]) -> None:
    """As its standard streams. Other numbers stay taken, since objects here still hold them."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for number in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        if number >= len(streams) and number != nowhere:
            os.dup2(nowhere, number, inheritable=False)
    sys.stdout = sys.stderr  # which holds nothing back
