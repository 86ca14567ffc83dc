"""The calibrated validation cases, posed again for any solver of the domain."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from council.contract.card import Card
from council.seats.validation.batch import Batch, Observable, Posed, batch_type
from council.seats.validation.result import Compared, Comparison, Setup
from council.stats.conformity import COVERAGE_FACTOR


def scheme_of(card: Card) -> str | None:
    """Two solvers with no named scheme share one only if they are the same code."""
    return card.scheme or card.python


@dataclass(frozen=True, eq=False)
class Replay:
    result: Compared
    setup: Setup
    card: Card

    @cached_property
    def observables(self) -> list[tuple[Comparison, Observable]]:
        """Of each comparison that makes a check."""
        pairs = []
        for each in self.result.comparisons:
            if each.intended:
                times = np.array(each.trace.times) if each.trace else None
                measurand = self.setup.measurands[each.measurand]
                pairs.append((each, Observable(each.case, each.measurand, measurand, times)))
        return pairs

    @cached_property
    def batch(self) -> Batch:
        setup, model = self.setup, self.setup.model
        observables = [observable for _, observable in self.observables]
        kind = batch_type(model.DOMAIN)
        return kind(model, self.card, setup.values, setup.schedules, observables)

    @cached_property
    def posed(self) -> Posed:
        return self.pose(coarsening=1)

    def pose(self, coarsening: int) -> Posed:
        return self.batch.pose(self.batch.settings({}), self.setup.dt, coarsening)

    def limit(
        self, parent: Comparison, observable: Observable, solutions: Sequence[Any], step: float = 0
    ) -> float:
        """How far a figure may move before that is a fault.

        The parent's u_val says nothing of another scheme's `step` error, nor of what one quantum
        of the solver's numbers does.
        """
        rounding = self.batch.rounding(self.posed, solutions, observable)
        return COVERAGE_FACTOR * math.hypot(parent.u_val, step, rounding)


def replays(results: Sequence[Compared], card: Card) -> list[Replay]:
    """Of the experiments that gave figures through the solver, and that this card can run."""
    every = [Replay(result, result.setup, card) for result in results if result.setup]
    return [each for each in every if each.observables and not each.batch.obstacle]
