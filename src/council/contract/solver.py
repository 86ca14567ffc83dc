"""The one face that every solver shows to the council, in any domain."""

from __future__ import annotations

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from council.contract.card import Card
from council.contract.run import BaseRun, Solution
from council.errors import SolverError, Unsupported
from council.modules import is_council_core, is_installed

C = TypeVar("C", bound=Card)
R = TypeVar("R", bound=BaseRun)
S = TypeVar("S", bound=Solution)
T = TypeVar("T")

_MOST_FRAMES = 30  # of a traceback, so that an endless recursion fits a page; a convention


class Solver(ABC, Generic[C, R, S]):
    """It answers runs, or raises `Unsupported` or `SolverError`."""

    def __init__(self, card: C, close: Callable[[], None] | None = None) -> None:
        self.card = card
        self._close = close

    @abstractmethod
    def solve(self, run: R) -> S:
        """The caller may keep the answer, and write to it."""

    @property
    def batches(self) -> bool:
        """Whether it has a way of its own to take several runs together."""
        return False

    def solve_batch(self, runs: Sequence[R]) -> list[S]:
        """The runs all have the same `batch`."""
        return [self.solve(run) for run in runs]

    def on_one_thread(self) -> Solver[C, R, S]:
        """The same solver held to one thread, where its threads can be set."""
        return self

    def close(self) -> None:
        """End any process that it has started."""
        if self._close:
            self._close()


def call_adapter(
    function: Callable[..., T], arguments: Sequence[Any], options: Mapping[str, Any] = {}
) -> T:
    """Whatever the function raises becomes an error that names the line."""
    try:
        return function(*arguments, **options)
    except (Unsupported, SolverError):
        raise
    except (Exception, SystemExit) as error:
        broken = SolverError(f"{type(error).__name__}{_place(error)}: {error}")
        broken.traceback = _traceback(error)
        raise broken from error


def _traceback(error: BaseException) -> str:
    """As Python prints it, less the council's own frames. It is the same in each version."""
    lines = []
    for frame in traceback.extract_tb(error.__traceback__)[-_MOST_FRAMES:]:
        if not is_council_core(Path(frame.filename)):
            lines.append(f'File "{frame.filename}", line {frame.lineno}, in {frame.name}')
            lines.append(f"  {frame.line}")
    return "\n".join([*lines, f"{type(error).__name__}: {error}"])


def _place(error: BaseException) -> str:
    """The last line of the solver's own code on the way to the error, or else of a library."""
    lines = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        if not is_council_core(file):
            lines.append((file, line))
    if not lines:
        return ""
    own = [(file, line) for file, line in lines if not is_installed(str(file))]
    file, line = (own or lines)[-1]
    return f" at {file.name}:{line}"
