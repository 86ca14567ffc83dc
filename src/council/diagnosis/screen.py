"""Rank edits by how near they bring a few steps to the true answer. It decides nothing."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from council.contract import parts
from council.contract.arrays import Array
from council.contract.card import Card
from council.contract.cases import Glimpse, Truth
from council.contract.run import BaseRun
from council.contract.solver import Solver
from council.diagnosis.bench import Bench, Task
from council.diagnosis.trees import Repair
from council.errors import SolverError, Unsupported

# Every number here is a convention.
BETTER = math.log(0.7)  # a score below this is an improvement
FAR_WORSE = math.log(30)  # no cure makes an error so much larger, unless it makes another smaller
MORE_POINTS = 1.5  # times the unchanged solver's, that a cure may return
NOISE = 1e-13  # of a solution's size: errors below this are all alike

Errors = list[Array]  # for each array of a solution, its error over the true one's size


@dataclass(frozen=True)
class Baseline:
    """The unchanged solver on one glimpse."""

    task: Task[Errors | None]
    parents: Errors | None  # None where the unchanged solver breaks

    def gains(self, errors: Errors) -> list[float]:
        """For each array, the logarithm of its error over the unchanged solver's."""
        gains = []
        for number, error in enumerate(errors):
            before = np.linalg.norm(self.parents[number]) if self.parents else 1
            gains.append(math.log((np.linalg.norm(error) + NOISE) / (before + NOISE)))
        return gains

    def is_outgrown_by(self, errors: Errors) -> bool:
        """A finer grid than was asked for makes any error smaller."""
        return bool(self.parents and errors[0].size > MORE_POINTS * self.parents[0].size)


Screen = list[Baseline]  # of one problem


def screens(
    card: Card, bench: Bench, runs: Sequence[BaseRun], findings: Collection[str]
) -> list[Screen]:
    """Of those openings. A domain without `cases` has none."""
    cases = parts.cases(card)
    if cases is None:
        return []
    found = []
    for run in runs:
        screen = []
        for glimpse in cases.glimpses(card, run, findings):
            with suppress(SolverError, Unsupported):
                work = partial(_errors, glimpse, cases.truth(card, glimpse.run))
                measured = bench.measured(work, glimpse.run.steps)
                if measured:
                    screen.append(Baseline(measured[1], measured[0]))
        if screen:
            found.append(screen)
    return found


def _errors(glimpse: Glimpse, truth: Truth, solver: Solver) -> Errors | None:
    try:
        seen = solver.solve(glimpse.run)
        right = solver.solve(glimpse.finer) if glimpse.finer else truth(seen)
    except SolverError:
        return None
    errors = []
    for own, true in zip(seen.arrays, right.arrays, strict=True):
        errors.append((own - true).ravel() / (np.linalg.norm(true) or 1))
    return errors if all(math.isfinite(np.linalg.norm(each)) for each in errors) else None


def score(bench: Bench, screens: Sequence[Screen], repair: Repair) -> float | None:
    """The mean logarithm of the errors over the unchanged solver's. None if it can be no cure.

    Only an edit that does better on the first problem meets the others.
    """
    gains: list[float] = []
    for screen in screens:
        for baseline in screen:
            errors = bench.run(repair, baseline.task)
            if errors is None or baseline.is_outgrown_by(errors):
                return None
            own = baseline.gains(errors)
            if max(own) > FAR_WORSE and min(own) > BETTER:
                return None
            gains += own
        if min(gains) > BETTER:
            break
    return float(np.mean(gains)) if gains else 0.0
