"""One call of a plain function, and the way to reach it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.card import Card
from council.contract.solver import Solver, call_adapter
from council.errors import SolverError
from council.transports.python import open_python


@dataclass(frozen=True, eq=False)
class Outputs:
    arrays: dict[str, Array]  # each has a value for each time

    @property
    def finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self.arrays.values())


@dataclass(frozen=True, eq=False)
class Call:
    parameters: dict[str, float]
    times: Array
    drives: dict[str, Array]  # at those times

    @property
    def steps(self) -> int:
        return len(self.times)

    @property
    def where(self) -> str:
        values = ", ".join(f"{name} = {value:.3g}" for name, value in self.parameters.items())
        return f"at {values or 'every call'}"

    def excess(self, card: Card, outputs: Outputs) -> str:
        """A function has no envelope to leave."""
        return ""


class FunctionSolver(Solver):
    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self._model = open_python(str(card.python), "model(parameters, t, drives)").model

    def solve(self, run: Call) -> Outputs:
        drives = {name: values.copy() for name, values in run.drives.items()}
        answer = call_adapter(self._model, (dict(run.parameters), run.times.copy(), drives))
        if not isinstance(answer, Mapping):
            raise SolverError(
                f'`model` returned {type(answer).__name__}; it must return {{"name": values}}'
            )
        return Outputs({str(name): _spread(name, each, run.times) for name, each in answer.items()})


def _spread(name: object, values: Any, times: Array) -> Array:
    try:
        return np.broadcast_to(
            np.asarray(values).astype(float, casting="same_kind"), times.shape
        ).copy()
    except (TypeError, ValueError):
        raise SolverError(
            f"`model` must return {name} as one real number, or one for each of the "
            f"{len(times)} times"
        ) from None


def open_solver(card: Card, launcher: Sequence[str]) -> FunctionSolver:
    return FunctionSolver(card)
