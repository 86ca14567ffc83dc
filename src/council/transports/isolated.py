"""A solver in a process of its own, where a crash or a hang costs one scene and not the run."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from council.contract.card import Card
from council.contract.run import BaseRun
from council.contract.solver import Solver
from council.errors import InputError, SolverError, Unsupported, plainly
from council.launcher import inside
from council.launcher.notes import unwatched
from council.transports.budget import Budget
from council.transports.child import Child, hint
from council.transports.fork import is_as_good_as_new
from council.transports.load import open_solver

HEADER = 8  # bytes that give a message's length


class IsolatedSolver(Solver):
    """`launcher` holds the words that start its process, where this one was not itself launched."""

    def __init__(self, card: Card, launcher: Sequence[str] = ()) -> None:
        super().__init__(card)
        self._inner: Solver
        if card.command is None:
            self._inner = Remote(card, launcher)
        else:  # a command has a process of its own already
            self._inner = open_solver(card, launcher)
        self._launcher = launcher
        self._single: IsolatedSolver | None = None

    @property
    def batches(self) -> bool:
        return self._inner.batches

    def solve(self, run: BaseRun) -> Any:
        return self._inner.solve(run)

    def solve_batch(self, runs: Sequence[BaseRun]) -> list[Any]:
        return self._inner.solve_batch(runs)

    def on_one_thread(self) -> Solver:
        if not self._single:
            card = self.card.model_copy(update={"threads": 1})
            self._single = IsolatedSolver(card, self._launcher)
        return self._single

    def close(self) -> None:
        self._inner.close()
        if self._single:
            self._single.close()


@contextmanager
def isolated(card: Card) -> Iterator[IsolatedSolver]:
    """One process serves every call until it breaks, so state that leaks between calls shows."""
    with closing(IsolatedSolver(card)) as solver:
        yield solver


class Remote(Solver):
    """The caller's side, which passes each call to the worker."""

    def __init__(self, card: Card, launcher: Sequence[str] = ()) -> None:
        super().__init__(card)
        self._words = [*launcher, sys.executable, "-uPm", __name__]
        self._budget = Budget(card.limits)
        self._child: Child | None = None
        self._batches = self._start(forks=not launcher and is_as_good_as_new())

    @property
    def batches(self) -> bool:
        return self._batches

    def solve(self, run: BaseRun) -> Any:
        return self._call(run.steps, "solve", run)

    def solve_batch(self, runs: Sequence[BaseRun]) -> list[Any]:
        if not self.batches:
            return super().solve_batch(runs)
        return self._call(sum(run.steps for run in runs), "solve_batch", runs)

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None

    def _start(self, *, forks: bool = False) -> bool:
        """Launch the worker, and learn whether its adapter takes batches."""
        with unwatched():
            self._child = Child(_serve if forks else self._words, self._budget, self.card.threads)
        try:
            with self._budget.call(0, in_full=True):
                return bool(_unwrap(self._exchange(self.card)))
        except BaseException:
            self.close()
            raise

    def _call(self, steps: int, method: str, argument: object) -> Any:
        self._budget.admit()
        if not self._child:
            self._start()
        try:
            with self._budget.call(steps):
                answer = self._exchange((method, argument))
        except BaseException:
            self.close()
            raise
        return _unwrap(answer)

    def _exchange(self, request: object) -> Any:
        assert self._child
        self._child.send(_frame(request))
        return _receive(self._child.read)


def _unwrap(answer: Any) -> Any:
    if isinstance(answer, Exception):
        raise plainly(answer, f"{answer}{hint(str(answer))}")
    return answer


def _frame(message: object) -> bytes:
    data = pickle.dumps(message, protocol=5)  # the first that keeps arrays read-only
    return len(data).to_bytes(HEADER) + data


def _receive(read: Callable[[int], bytes | bytearray]) -> Any:
    length = int.from_bytes(read(HEADER))
    return pickle.loads(read(length))


def _serve() -> None:
    """The worker's side. It moves the protocol off stdin and stdout, out of the adapter's way.

    The first request is the card. Each later one is the name of a method, and its argument.
    """
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    np.seterr(all="ignore")  # plans hold unstable runs on purpose
    solver = None
    answer: object
    while requests.peek(1):
        request = _receive(requests.read)
        try:
            if solver:
                method, argument = request
                answer = getattr(solver, method)(argument)
            else:
                solver = open_solver(request)
                answer = solver.batches
        except (InputError, SolverError, Unsupported) as error:
            answer = plainly(error, str(error))
        answers.write(_frame(answer))
        answers.flush()


if __name__ == "__main__":
    inside.resume()
    _serve()
