"""How long one call of a solver may take here, and the wrapper that starts the clock for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from council.contract.card import Card
from council.contract.controls import features_of
from council.contract.run import BaseRun
from council.contract.solver import Solver
from council.errors import Unsupported
from council.mutation.isolation import allow
from council.mutation.shards import Shard
from council.transports.budget import full_seconds

GRACE = 20.0  # s past the card's limit, for the counters, the switches and the judges; a convention


def seconds_allowed(card: Card, steps: int = 0) -> float:
    """The seconds after which one call is stopped, though it has loops left. No timing enters."""
    return GRACE + full_seconds(card.limits, steps)


class Clocked(Solver):
    """Each call starts the clock of its process afresh. It refuses the features in `without`."""

    def __init__(self, inner: Solver, without: frozenset[str] = frozenset()) -> None:
        super().__init__(inner.card)
        self._inner = inner
        self._without = without

    @property
    def batches(self) -> bool:
        return self._inner.batches

    def solve(self, run: BaseRun) -> Any:
        self._admit([run])
        return self._inner.solve(run)

    def solve_batch(self, runs: Sequence[BaseRun]) -> list[Any]:
        self._admit(runs)
        return self._inner.solve_batch(runs)

    def _admit(self, runs: Sequence[BaseRun]) -> None:
        if self._without and self._without & features_of(runs):
            raise Unsupported("the scene belongs to another shard")
        steps = sum(run.steps for run in runs)
        allow(seconds_allowed(self.card, steps))


def within(shard: Shard, solver: Solver) -> Solver:
    """The solver, refusing any scene that would make its answer depend on other files."""
    return Clocked(solver, shard.without)
