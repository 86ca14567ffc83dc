"""A solver that is a program: a line of JSON in for each scene, and a line of JSON out."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np
import pydantic_core
from pydantic import ConfigDict, JsonValue, NonNegativeInt, ValidationError

from council.contract.card import Card
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Array
from council.contract.particles.wire import to_json
from council.contract.record import Record
from council.contract.solver import Trajectory
from council.errors import SolverError, Unsupported
from council.transports.budget import Budget
from council.transports.build import command_words
from council.transports.child import Child, hint

Number = float | None  # null stands for NaN
Rows = list[list[tuple[Number, Number, Number]]]

BYTES_A_NUMBER = 100  # a double needs 24
SPARE_BYTES = 2**20
ASLEEP_HINT = ": it must answer each line as it comes, end the answer with a newline, and flush"


class Reply(Record):
    model_config = ConfigDict(strict=True)

    positions: Rows | None = None
    velocities: Rows | None = None
    clamp_hits: NonNegativeInt = 0
    realised: dict[Literal["mass"], list[float]] = {}
    unsupported: str | None = None
    error: str | None = None


class Command:
    """The program starts on first use in each process, and again after it breaks the protocol."""

    def __init__(self, card: Card, launcher: Sequence[str] = ()) -> None:
        self._words = [*launcher, *command_words(card)]
        self._threads = card.threads
        self._budget = Budget(card.limits, ASLEEP_HINT)
        self._child: Child | None = None

    def simulate(self, scene: Scene, dt: float, steps: int, /, **options: JsonValue) -> Trajectory:
        request = {"scene": to_json(scene), "dt": float(dt), "steps": int(steps)}
        most = SPARE_BYTES + BYTES_A_NUMBER * 2 * (steps + 1) * scene.position.size
        try:
            with self._budget.call(steps):
                if not self._child or self._child.owner != os.getpid():
                    self._child = Child(self._words, self._budget, self._threads)
                self._child.send(pydantic_core.to_json(request | {"options": options}) + b"\n")
                while not (line := self._child.read_line(most)).strip():
                    pass
            if len(line) == most:
                raise SolverError(f"it printed over {most} bytes in one line: {_quote(line)}")
            reply = read_reply(line)
        except BaseException:
            self.close()  # or what is left of this answer would be taken for the next
            raise
        return trajectory(reply, len(scene.mass))

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None


def read_reply(line: bytes | bytearray) -> Reply:
    collecting = gc.isenabled()
    gc.disable()  # it would double the time, by searching the growing lists for cycles
    try:
        return Reply.model_validate_json(line)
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
    place = ".".join(map(str, error["loc"]))[:80]
    if place:
        raise SolverError(f"in its answer, {place}: {error['msg']}")
    raise SolverError(
        f"its answer {_quote(line)} is not one line of JSON ({error['msg']}); "
        "write NaN and infinity as null"
    )


def trajectory(reply: Reply, nodes: int) -> Trajectory:
    if reply.error is not None:
        raise SolverError(reply.error + hint(reply.error))
    if reply.unsupported is not None:
        raise Unsupported(reply.unsupported)
    realised: dict[str, Array] = {name: np.array(value) for name, value in reply.realised.items()}
    if any(len(value) != nodes for value in realised.values()):
        raise SolverError(f"in its answer, realised.mass must hold {nodes} numbers")
    return Trajectory(
        _array("positions", reply.positions, nodes),
        _array("velocities", reply.velocities, nodes),
        reply.clamp_hits,
        realised,
    )


def _array(name: str, rows: Rows | None, nodes: int) -> Array:
    if rows is None:
        raise SolverError(f"its answer has no `{name}`")
    for number, row in enumerate(rows):
        if len(row) != nodes:
            raise SolverError(f"in its answer, {name}.{number} holds {len(row)} nodes, not {nodes}")
    numbers = chain.from_iterable(chain.from_iterable(rows))
    return np.fromiter(numbers, np.float64).reshape(len(rows), nodes, 3)


def _quote(line: bytes | bytearray) -> str:
    return repr(line[:80].decode(errors="replace").strip() + "…" * (len(line) > 80))
