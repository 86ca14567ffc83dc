"""Rank edits by how near they bring a few steps to the true answer. It decides nothing."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from council.contract import parts
from council.contract.arrays import Array
from council.contract.card import Card
from council.contract.cases import Cases, Glimpse, Truth
from council.contract.run import BaseRun
from council.contract.solver import Solver
from council.diagnosis.meter import Meter, Task
from council.diagnosis.trees import Repair
from council.errors import SolverError, Unsupported

# Every number here is a convention.
BETTER = math.log(0.7)  # a score below this is an improvement
FAR_WORSE = math.log(30)  # no cure makes an error so much larger, unless it makes another smaller
WORSE = math.log(2)  # an edit that makes a whole glimpse so much worse gains little by the others
MORE_POINTS = 1.5  # times the unchanged solver's, that a cure may return
DEAR = 1500  # in the meter's units: a glimpse that costs more is not exchanged for a finer one
NOISE = 1e-13  # of a solution's size: errors below this are all alike

Errors = list[Array]  # for each array of a solution, its error over the true one's size


@dataclass(frozen=True)
class GlimpseBaseline:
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

    def fit(self, before: Errors | None, after: Errors) -> tuple[float, float]:
        """The multiple of that change which, added to `after`, leaves the least error.

        With it comes the share of the unchanged solver's error that is then left.
        """
        if not (self.parents and before) or list(map(len, after)) != list(map(len, before)):
            return 0, 1
        error = self._joined(after)
        change = error - self._joined(before)
        size = change @ change
        if not 0 < size < math.inf:
            return 0, 1
        multiple = float(-(error @ change) / size)
        left = np.linalg.norm(error + multiple * change)
        return multiple, float(left / (np.linalg.norm(self._joined(self.parents)) or 1))

    def _joined(self, errors: Errors) -> Array:
        """Each array counts alike."""
        assert self.parents
        scales = [np.linalg.norm(error) + NOISE for error in self.parents]
        return np.concatenate([error / scale for error, scale in zip(errors, scales, strict=True)])

    def is_outgrown_by(self, errors: Errors) -> bool:
        """A finer grid than was asked for makes any error smaller."""
        return bool(self.parents and errors[0].size > MORE_POINTS * self.parents[0].size)


Screen = list[GlimpseBaseline]  # of one problem


def screens(
    card: Card, meter: Meter, runs: Sequence[BaseRun], findings: Collection[str]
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
                baseline = _baseline(card, cases, meter, glimpse)
                if baseline:
                    screen.append(baseline)
        if screen:
            found.append(screen)
    return found


def _baseline(card: Card, cases: Cases, meter: Meter, glimpse: Glimpse) -> GlimpseBaseline | None:
    """The cheapest comes first, so that a slow solver never meets the others."""
    cheaper = None
    if glimpse.cheaper:
        with suppress(SolverError, Unsupported):
            cheaper = _baseline(card, cases, meter, glimpse.cheaper)
    if cheaper and cheaper.parents and cheaper.task.total > DEAR:
        return cheaper
    work = partial(_errors, glimpse, cases.truth(card, glimpse.run))
    measured = meter.measured(work, glimpse.run.steps)
    return GlimpseBaseline(measured[1], measured[0]) if measured else None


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


class Screening(NamedTuple):
    # The mean logarithm of the errors over the unchanged solver's. None if it can be no cure.
    score: float | None
    unexplained: float  # the least that it leaves on the first problem; see `GlimpseBaseline.fit`


def screened(meter: Meter, screens: Sequence[Screen], repair: Repair) -> Screening:
    """Only an edit that does better on the first problem meets the others."""
    gains: list[float] = []
    unexplained, least = 1.0, -math.inf
    for screen in screens:
        for baseline in screen:
            errors = meter.run(repair, baseline.task)
            if errors is None or baseline.is_outgrown_by(errors):
                return Screening(None, unexplained)
            if screen is screens[0]:
                unexplained = min(unexplained, baseline.fit(baseline.parents, errors)[1])
            own = baseline.gains(errors)
            if max(own) > FAR_WORSE and min(own) > BETTER:
                return Screening(None, unexplained)
            if min(own) > WORSE:
                least = BETTER
            gains += own
        if min(gains) > BETTER:
            break
    return Screening(max(float(np.mean(gains)), least) if gains else 0.0, unexplained)
