"""Rank edits by how near they bring a few steps to the true answer. It decides nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from council.contract import parts
from council.contract.arrays import Array
from council.contract.card import Card
from council.contract.run import BaseRun, Solution
from council.contract.solver import Solver
from council.diagnosis.bench import Bench, Task
from council.diagnosis.trees import Repair
from council.errors import SolverError, Unsupported
from council.transports.load import reference

# Every number here is a convention.
BETTER = math.log(0.7)  # a score below this is an improvement
FAR_WORSE = math.log(30)  # no cure makes an error so much larger, unless it makes another smaller
NOISE = 1e-13  # of a solution's size: errors below this are all alike

Errors = list[Array]  # for each array of a solution, its difference from the true one


@dataclass(frozen=True)
class Glimpse:
    task: Task[Errors | None]
    parents: Errors | None  # None where the unchanged solver breaks
    sizes: list[float]  # of the true solution's arrays

    def gains(self, errors: Errors) -> list[float]:
        """For each array, the logarithm of its error over the unchanged solver's."""
        gains = []
        for number, size in enumerate(self.sizes):
            before = np.linalg.norm(self.parents[number]) if self.parents else size
            after = np.linalg.norm(errors[number])
            gains.append(math.log((after + NOISE * size) / (before + NOISE * size)))
        return gains


Screen = list[Glimpse]  # of one problem


def screens(card: Card, bench: Bench, runs: Sequence[BaseRun]) -> list[Screen]:
    found = []
    for run in runs:
        screen = []
        for glimpse, true in _with_truth(card, run):
            measured = bench.measured(partial(_errors, glimpse, true), glimpse.steps)
            if measured:
                parents, task = measured
                sizes = [float(np.linalg.norm(array)) or 1.0 for array in true.arrays]
                screen.append(Glimpse(task, parents, sizes))
        if screen:
            found.append(screen)
    return found


def _with_truth(card: Card, run: BaseRun) -> Iterator[tuple[BaseRun, Solution]]:
    """A domain without `cases` has no short runs, and a correct solver stands for the truth."""
    cases = parts.cases(card)
    for glimpse in cases.glimpses(card, run) if cases else [run]:
        with suppress(SolverError, Unsupported):
            if cases:
                true = reference(cases.reference(card, glimpse))
            else:
                true = parts.controls(card).stand_in(card).solve(glimpse)
            if true.finite:
                yield glimpse, true


def _errors(run: BaseRun, true: Solution, solver: Solver) -> Errors | None:
    try:
        seen = solver.solve(run)
    except SolverError:
        return None
    errors = [(own - its).ravel() for own, its in zip(seen.arrays, true.arrays, strict=True)]
    return errors if all(math.isfinite(np.linalg.norm(each)) for each in errors) else None


def score(bench: Bench, screens: Sequence[Screen], repair: Repair) -> float | None:
    """The mean logarithm of the errors over the unchanged solver's. None if it can be no cure.

    Only an edit that does better on the first problem meets the others.
    """
    gains: list[float] = []
    for screen in screens:
        for glimpse in screen:
            errors = bench.run(repair, glimpse.task)
            if errors is None:
                return None
            own = glimpse.gains(errors)
            if max(own) > FAR_WORSE and min(own) > BETTER:
                return None
            gains += own
        if min(gains) > BETTER:
            break
    return float(np.mean(gains)) if gains else 0.0
