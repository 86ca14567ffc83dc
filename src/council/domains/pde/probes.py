"""The labeller's problems. They are frozen: a change here changes what counts as a fault.

Another correct scheme lies apart from its parent too, by a gap that falls at the declared order.
So an item is faulty where its gap lies ten rounding bounds out, and falls more slowly than that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import MARGIN, Comparison, Difference, Probe
from council.contract.solver import Solver
from council.domains.pde import measures
from council.domains.pde.card import PdeCard
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.scenes import draw, scenes
from council.domains.pde.study import PdeStudy

# Conventions: by how much a slope may fall short, for an item and for a twin that is vetted.
SLACK, TWIN_SLACK = 0.5, 0.3
TIME_STEPS = (8, 16, 32)  # on its coarsest sound grid


def probes(card: PdeCard) -> Iterator[Probe]:
    for study in _studies(card):
        runs = _sure(study.runs[1:])
        yield Probe(runs, partial(_against, card, runs, study.order))
        if (card.time_order or 0) > 1:
            coarse = study.runs[1]
            end = coarse.dt * min(coarse.steps, TIME_STEPS[0])
            runs = _sure([replace(coarse, dt=end / steps, steps=steps) for steps in TIME_STEPS])
            yield Probe(runs, partial(_against_in_time, card, runs))


def _studies(card: PdeCard) -> Iterator[PdeStudy]:
    for scene in scenes(card):
        yield PdeStudy.of(card, "short", draw(card, scene, "labeller"), scene.turn)


def _sure(runs: Sequence[PdeRun]) -> tuple[PdeRun, ...]:
    return tuple(replace(run, may_fail=False) for run in runs)


def _gaps(card: PdeCard, run: PdeRun, solution: PdeSolution, parent: PdeSolution) -> list[Array]:
    """Between their errors, point by point. On other points, the item's own errors stand for it."""
    own, theirs = (measures.errors(card, run, each) for each in (solution, parent))
    gaps = []
    for first, second in zip(own.fields.values(), theirs.fields.values(), strict=True):
        alike = first.points.shape == second.points.shape
        if alike and (np.abs(first.points - second.points) < run.widths[:, None]).all():
            gaps.append(first.values - second.values)
        else:
            gaps.append(first.values)
    return gaps


def _falls_slowly(sizes: Sequence[float], bound: float, order: float) -> bool:
    return bool(sizes[-1] > MARGIN * bound and sizes[-2] < sizes[-1] * 2**order)


def _against(
    card: PdeCard, runs: Sequence[PdeRun], order: int, parents: Sequence[PdeSolution]
) -> Comparison:
    bound, gaps = measures.rounding(card, runs[-1]), partial(_gaps, card)

    def compare(solutions: Sequence[PdeSolution]) -> Difference:
        levels = [np.abs(np.concatenate(each)) for each in map(gaps, runs, solutions, parents)]
        means, peaks = [each.mean() for each in levels], [each.max() for each in levels]
        faulty = _falls_slowly(means, bound, order - SLACK) or _falls_slowly(peaks, bound, SLACK)
        return Difference(float(max(peaks)), faulty)

    return compare


def _against_in_time(
    card: PdeCard, runs: Sequence[PdeRun], parents: Sequence[PdeSolution]
) -> Comparison:
    """A gap in space stays as the step is halved, so only the changes of the gap count."""
    bound, order = measures.rounding(card, runs[-1]), card.time_order or 1

    def compare(solutions: Sequence[PdeSolution]) -> Difference:
        levels = [
            np.concatenate(each) for each in map(partial(_gaps, card), runs, solutions, parents)
        ]
        if len({len(each) for each in levels}) > 1:
            return Difference(0.0, False)
        changes = np.abs(np.diff(levels, axis=0)).mean(axis=1).tolist()
        return Difference(changes[-1], _falls_slowly(changes, bound, order - SLACK))

    return compare


def converges(twin: Solver) -> bool:
    """Whether a generated twin reaches the waves at its order, on every kind of wall."""
    card = twin.card
    for study in _studies(card):
        runs = _sure(study.runs[-2:])
        gaps = [measures.errors(card, run, twin.solve(run)) for run in runs]
        sizes = [measures.mean_size(study.problem, each) for each in gaps]
        if not np.isfinite(sizes).all():
            return False
        if _falls_slowly(sizes, measures.rounding(card, runs[-1]), study.order - TWIN_SLACK):
            return False
    return True
