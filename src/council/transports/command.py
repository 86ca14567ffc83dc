"""A solver that is a program. It reads lines of JSON, and prints them."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import pydantic_core
from pydantic import ConfigDict, ValidationError

from council.contract.card import Card
from council.contract.record import Record
from council.errors import SolverError, Unsupported
from council.transports.budget import Budget
from council.transports.build import command_words
from council.transports.child import Child, hint

Number = float | None  # null stands for NaN

BYTES_A_NUMBER = 100  # a double needs 24
SPARE_BYTES = 2**20
ASLEEP_HINT = ": it must answer each line as it comes, end the answer with a newline, and flush"
_QUOTED = 80  # bytes of a line that an error shows


class Reply(Record):
    """What any program may say in place of an answer."""

    model_config = ConfigDict(strict=True)

    unsupported: str | None = None
    error: str | None = None

    def require_answer(self) -> None:
        if self.error is not None:
            raise SolverError(self.error + hint(self.error))
        if self.unsupported is not None:
            raise Unsupported(self.unsupported)


R = TypeVar("R", bound=Reply)


class Program:
    """It starts on first use in each process, and again after it breaks the protocol."""

    def __init__(self, card: Card, launcher: Sequence[str] = ()) -> None:
        self._words = [*launcher, *command_words(card)]
        self._threads = card.threads
        self._budget = Budget(card.limits, ASLEEP_HINT)
        self._child: Child | None = None

    @contextmanager
    def call(self, steps: int) -> Iterator[None]:
        """One problem, with the time that so many steps are allowed."""
        try:
            with self._budget.call(steps):
                if not self._child or self._child.owner != os.getpid():
                    self._child = Child(self._words, self._budget, self._threads)
                yield
        except BaseException:
            self.close()  # or what is left of this answer would be taken for the next
            raise

    def ask(self, request: dict[str, Any], kind: type[R], numbers: int) -> R:
        """Send a line within a call, and read one that holds at most so many numbers."""
        assert self._child
        most = SPARE_BYTES + BYTES_A_NUMBER * numbers
        self._child.send(pydantic_core.to_json(request, inf_nan_mode="null") + b"\n")
        line = self._child.read_line(most)
        while not line.strip():
            line = self._child.read_line(most)
        if len(line) == most:
            raise SolverError(f"it printed over {most} bytes in one line: {_quote(line)}")
        return read_reply(line, kind)

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None


def read_reply(line: bytes | bytearray, kind: type[R]) -> R:
    collecting = gc.isenabled()
    gc.disable()  # it would double the time, by searching the growing lists for cycles
    try:
        return kind.model_validate_json(line)
    except ValidationError as errors:
        error = errors.errors(include_input=False)[0]
    finally:
        if collecting:
            gc.enable()
    if not line.lstrip().startswith(b"{"):
        raise SolverError(
            f"it printed {_quote(line)} on stdout, which is for answers only; "
            "send other output to stderr"
        )
    place = ".".join(map(str, error["loc"]))[:_QUOTED]
    if place:
        raise SolverError(f"in its answer, {place}: {error['msg']}")
    raise SolverError(
        f"its answer {_quote(line)} is not one line of JSON ({error['msg']}); "
        "write NaN and infinity as null"
    )


def _quote(line: bytes | bytearray) -> str:
    text = line[:_QUOTED].decode(errors="replace").strip()
    if len(line) > _QUOTED:
        text += "…"
    return repr(text)
