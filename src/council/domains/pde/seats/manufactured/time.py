"""The order in time: one coarse grid, and the change from each step to its half."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.pde import measures, plots
from council.domains.pde.problem import Problem
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.scenes import Scene, draw
from council.domains.pde.seats.manufactured.locate import explain
from council.domains.pde.seats.manufactured.orders import judge_order, lost_in_rounding
from council.domains.pde.seats.manufactured.refining import Course, Gaps
from council.domains.pde.study import PdeStudy, breakdown, coarsest, longest_step
from council.domains.pde.waves import Waves

# All conventions. On a fine grid, walls whose data move hide a high order; on a coarse one, not.
HALVINGS = {"short": 5, "standard": 7, "thorough": 8}  # of the step, from two steps a run
SLACK = 0.5  # correct schemes were seen to fall short by 0.2
# A limiter that switches during a run makes the slopes ragged, through no fault of the stepper.
# So a failure stands only if it recurs on waves that keep their shape: so many, for so long.
SLOPE_RETRIES = 6, 0.15
TERM_RETRIES = 2, 1.0  # a small term of a lower order is seldom an accident, and needs the length
STANDING_PHASE = 0.8  # radians before its crest, at which such a wave starts

_CAUSE = "a wrong stage, weight or splitting, or a source or wall that is read at the wrong time"


def plan(study: PdeStudy, effort: Effort, scene: Scene) -> Iterator[Trial]:
    card = study.card
    if card.time_order is None:
        yield Trial.not_applicable("time", "The card gives no order in time alone.")
        return
    course = Course("time", scene.name, _CAUSE, effort)
    steps = _Steps(course, study, scene, card.time_order)
    runs = steps.runs(study.problem, duration=1.0)
    yield course.on(runs, partial(steps.decide, runs))


class _Steps:
    def __init__(self, course: Course, study: PdeStudy, scene: Scene, due: int) -> None:
        self._course, self._study, self._scene, self._due = course, study, scene, due
        self._card = study.card

    def runs(self, problem: Problem, duration: float) -> list[PdeRun]:
        cells = coarsest(self._card, self._scene.turn)
        while min(cells) < self._card.min_cells:
            cells = tuple(2 * count for count in cells)
        end = duration * min(1 / problem.rate, 2 * longest_step(self._card, problem, cells))
        counts = [2 * 2**level for level in range(HALVINGS[self._course.effort] + 1)]
        return [PdeRun(problem, cells, end / count, count, may_fail=True) for count in counts]

    def decide(self, runs: list[PdeRun], solutions: Sequence[PdeSolution]) -> Check | Trial:
        for run, solution in zip(runs[1:], solutions[1:], strict=True):
            broken = breakdown([run], [solution])
            if broken:
                return self._course.unsound(self._study, run, broken)
        gaps = self._gaps(runs, solutions)
        if len({gap.arrays[0].shape for gap in gaps[1:]}) > 1:
            return Check(outcome="not-applicable", message="Its points change with the step.")
        check = self._judge(runs, solutions)
        if check.outcome != "fail":
            return check
        return self._retry(0, check, runs, gaps)

    def _gaps(self, runs: Sequence[PdeRun], solutions: Sequence[PdeSolution]) -> Gaps:
        return [measures.errors(self._card, *each) for each in zip(runs, solutions, strict=True)]

    def _judge(self, runs: Sequence[PdeRun], solutions: Sequence[PdeSolution]) -> Check:
        changes = _changes(self._gaps(runs, solutions))
        sizes = np.array([measures.mean_size(runs[0].problem, change) for change in changes])
        rows = np.array([measures.moments(runs[0].problem, change) for change in changes])
        levels = replace(self._study, runs=tuple(runs[1:]))
        bounds = levels.bounds
        subject = f"On {runs[0].grid} cells, the error in time"
        check = judge_order(subject, levels, sizes, rows, self._due, SLACK)
        if check is None:
            motion = measures.motion(self._card, runs[-1], solutions[-1])
            return lost_in_rounding(sizes[-1], bounds[-1], motion)
        figure = plots.convergence("step", [run.dt for run in runs[:-1]], sizes, bounds, self._due)
        return check.showing(figure, **runs[-1].details)

    def _retry(self, tried: int, failure: Check, runs: list[PdeRun], gaps: Gaps) -> Check | Trial:
        retries, duration = SLOPE_RETRIES if failure.bound == "at least" else TERM_RETRIES
        if tried == retries:
            return self._explained(failure, runs, gaps)
        problem = draw(self._card, self._scene, f"standing {tried}")
        standing = problem.with_waves(_standing)
        again = self.runs(standing, duration)

        def judge(solutions: Sequence[PdeSolution]) -> Check | Trial:
            if breakdown(again[1:], solutions[1:-1]):  # its coarser steps alone must not excuse it
                return self._explained(failure, runs, gaps)
            check = self._judge(again, solutions[:-1])
            if check.outcome == "pass" and check.bound == "at least":
                return check
            return self._retry(tried + 1, failure, runs, gaps)

        return self._course.on([*again, runs[-1]], judge)

    def _explained(self, failure: Check, runs: list[PdeRun], gaps: Gaps) -> Check | Trial:
        if self._course.effort == "short":
            return failure
        in_time = replace(self._study, runs=tuple(runs[:-1]))
        return explain(self._course, in_time, _changes(gaps), failure, self._due, in_time=True)


def _changes(gaps: Gaps) -> Gaps:
    def change(longer: PdeSolution, shorter: PdeSolution) -> PdeSolution:
        return shorter.changed(lambda field, own: longer.fields[field].values - own.values)

    return list(itertools.starmap(change, itertools.pairwise(gaps)))


def _standing(waves: Waves) -> Waves:
    """The same shape, which swells and shrinks as a whole."""
    frequency = waves.wavenumbers[0, -1]
    wavenumbers = waves.wavenumbers.copy()
    wavenumbers[:, -1] = frequency
    onward = replace(waves, wavenumbers=wavenumbers)
    later = np.zeros(wavenumbers.shape[1])
    later[-1] = STANDING_PHASE / frequency
    return onward.even(len(later) - 1, 0).moved(np.ones(len(later)), later)
