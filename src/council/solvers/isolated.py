"""A solver in a process of its own, where a crash or a hang costs one scene and not the run."""

from __future__ import annotations

import os
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from council.contract.card import Card
from council.contract.scene import Scene
from council.contract.solver import Solver
from council.errors import InputError, SolverError, Unsupported
from council.solvers.budget import Budget
from council.solvers.child import Child
from council.solvers.load import open_solver
from council.solvers.probes import Probes

WRITING = os.O_WRONLY | os.O_CREAT
INSTALLED = {"site-packages", "dist-packages"}
HEADER = 8  # bytes that give a message's length
MISSING_FILE_HINT = (
    ". The solver runs in a scratch directory that mirrors the project; "
    "give a file outside the project by its absolute path"
)


class IsolatedSolver(Solver):
    @property
    def files_read(self) -> set[Path]:
        """Each file that a Python adapter has read or loaded. A program's reads cannot be seen."""
        return getattr(self.adapter, "files_read", set())

    @property
    def variables_read(self) -> set[str]:
        """Each environment variable that a Python adapter has asked for by name."""
        return getattr(self.adapter, "variables_read", set())

    @property
    def probes(self) -> dict[str, str]:
        """What a Python adapter has tested for or listed, with what it found."""
        return getattr(self.adapter, "probes", {})


@contextmanager
def isolated(card: Card) -> Iterator[IsolatedSolver]:
    """One process serves every call until it breaks, so state that leaks between calls shows."""
    adapter = open_solver(card).adapter if card.command is not None else Remote(card)
    with closing(adapter):
        yield IsolatedSolver(adapter, card)


class Remote:
    """The parent's side: an adapter that passes each call to the worker."""

    def __init__(self, card: Card) -> None:
        self._card, self._root = card, Path.cwd()
        self._budget = Budget(card.limits)
        self._child: Child | None = None
        self.files_read: set[Path] = set()
        self.variables_read: set[str] = set()
        self.probes: dict[str, str] = {}
        if self._start():
            self.simulate_batch = self._simulate_batch

    def simulate(self, scene: Scene, dt: float, steps: int, /, **options: object) -> Any:
        return self._call(steps, "simulate", scene, dt, steps)

    def _simulate_batch(
        self, scenes: Sequence[Scene], dt: float, steps: int, stride: int, /, **options: object
    ) -> Any:
        return self._call(len(scenes) * steps, "simulate_batch", scenes, dt, steps, stride)

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None

    def _start(self) -> bool:
        """Launch the worker, and learn whether its adapter takes batches."""
        self._child = Child([sys.executable, "-uPm", __name__], self._root, self._budget)
        try:
            with self._budget.call(0, in_full=True):
                return bool(_unwrap(self._exchange((self._card, self._root))))
        except BaseException:
            self.close()
            raise

    def _call(self, steps: int, method: str, *arguments: object) -> Any:
        self._budget.admit()
        if not self._child:
            self._start()
        try:
            with self._budget.call(steps):
                answer = self._exchange((method, arguments))
        except BaseException:
            self.close()
            raise
        return _unwrap(answer)

    def _exchange(self, request: object) -> Any:
        assert self._child
        self._child.send(_frame(request))
        answer, files, variables, probes = _receive(self._child.read)
        self.probes = probes | self.probes
        self.variables_read |= variables
        self.files_read.update(self._root / file for file in files)
        return answer


def _unwrap(answer: Any) -> Any:
    if isinstance(answer, Exception):
        missing = "No such file" in str(answer) or "FileNotFoundError" in str(answer)
        raise type(answer)(f"{answer}{MISSING_FILE_HINT * missing}")
    return answer


def _frame(message: object) -> bytes:
    data = pickle.dumps(message, protocol=5)  # the first that keeps arrays read-only
    return len(data).to_bytes(HEADER) + data


def _receive(read: Callable[[int], bytes | bytearray]) -> Any:
    return pickle.loads(read(int.from_bytes(read(HEADER))))


class _Reads:
    """Notes the files that this process reads: those in its scratch directory by relative path."""

    def __init__(self) -> None:
        self._scratch = Path.cwd()
        self._seen: set[str] = set()
        self._told: set[str] = set()
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "import":  # with a file name, of an extension module
            name = arguments[1]
        elif event == "ctypes.dlopen" or (event == "open" and not arguments[2] & WRITING):
            name = arguments[0]
        else:
            return
        if isinstance(name, str | bytes | os.PathLike):
            self._seen.add(str(Path(os.fsdecode(name)).absolute()))

    def new(self) -> list[str]:
        files, self._told = self._seen - self._told, set(self._seen)
        return [file.removeprefix(f"{self._scratch}{os.sep}") for file in files]


def _watch_variables() -> set[str]:
    """A set that gathers the environment variables asked for by name, and not those just listed."""
    asked: set[str] = set()
    listed: dict[bytes, str] = {}
    environ: Any = os.environ
    encode, decode = environ.encodekey, environ.decodekey

    def hear(name: str) -> bytes:
        key: bytes = encode(name)
        if listed.get(key) is not name:
            asked.add(name)
        return key

    environ.encodekey, environ.decodekey = hear, lambda key: listed.setdefault(key, decode(key))
    return asked


def _watch_probes(card: Card, root: Path) -> Probes:
    """Installed code is not the solver's own, but for the package that its card names."""
    shared = (sysconfig.get_path("stdlib") + os.sep, str(Path(__file__).parents[1]) + os.sep, "<")
    package = str(card.python).partition(".")[0]

    @cache
    def own(file: str) -> bool:
        _, installed, inner = file.rpartition(f"-packages{os.sep}")
        if installed and Path(inner).parts[0].removesuffix(".py") == package != "council":
            return True
        return not (file.startswith(shared) or INSTALLED & set(Path(file).parts))

    return Probes(root, own)


def _serve() -> None:
    """The worker's side. It moves the protocol off stdin and stdout, out of the adapter's way."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    np.seterr(all="ignore")  # plans hold unstable runs on purpose
    solver, reads, variables = None, _Reads(), _watch_variables()
    while requests.peek(1):
        request = _receive(requests.read)
        try:
            if solver:
                answer = getattr(solver, request[0])(*request[1])
            else:
                probes = _watch_probes(*request).found
                solver = open_solver(*request)
                answer = solver.batches
        except (InputError, SolverError, Unsupported) as error:
            # The parent cannot import an adapter's own subclass.
            kind = next(k for k in type(error).__mro__ if k.__module__ == InputError.__module__)
            answer = kind(str(error))
        answers.write(_frame((answer, reads.new(), variables, probes)))
        answers.flush()


if __name__ == "__main__":
    _serve()
