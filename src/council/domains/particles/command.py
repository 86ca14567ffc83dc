"""A program that moves point masses: a line of JSON in for each scene, and a line of JSON out."""

from __future__ import annotations

from itertools import chain
from typing import Literal

import numpy as np
from pydantic import JsonValue, NonNegativeInt

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.particles.wire import to_json
from council.errors import SolverError
from council.transports.command import Number, Program, Reply

Rows = list[list[tuple[Number, Number, Number]]]


class Motion(Reply):
    positions: Rows | None = None
    velocities: Rows | None = None
    clamp_hits: NonNegativeInt = 0
    realised: dict[Literal["mass"], list[float]] = {}


class Command:
    def __init__(self, program: Program, has_velocities: bool = True) -> None:
        self._program = program
        self._has_velocities = has_velocities

    def simulate(self, scene: Scene, dt: float, steps: int, /, **options: JsonValue) -> Trajectory:
        request = {
            "scene": to_json(scene),
            "dt": float(dt),
            "steps": int(steps),
            "options": options,
        }
        with self._program.call(steps):
            reply = self._program.ask(request, Motion, 2 * (steps + 1) * scene.position.size)
        return trajectory(reply, len(scene.mass), self._has_velocities)


def trajectory(reply: Motion, nodes: int, has_velocities: bool = True) -> Trajectory:
    reply.require_answer()
    realised: dict[str, Array] = {name: np.array(value) for name, value in reply.realised.items()}
    if any(len(value) != nodes for value in realised.values()):
        raise SolverError(f"in its answer, realised.mass must hold {nodes} numbers")
    positions = _array("positions", reply.positions, nodes)
    velocities = np.full_like(positions, np.nan)
    if has_velocities:
        velocities = _array("velocities", reply.velocities, nodes)
    return Trajectory(
        positions,
        velocities,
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
