"""No point and no grid may be left behind."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check, decisive
from council.contract.seat import Effort, Trial
from council.domains.pde import measures, plots
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.scenes import Scene
from council.domains.pde.seats.manufactured.locate import explain_study, place_of_largest
from council.domains.pde.seats.manufactured.refining import Gaps, Refining
from council.domains.pde.study import PdeStudy, longest_step
from council.seats.shared.slopes import CLEAR, falling, finest_slope

# All conventions. At their worst point, limiters were seen to fall at order 0.43.
LEAST_ORDER = 0.25
RISE = 2  # an error may be this many times that of the coarser grids
ODD_RISE = 4  # likewise on odd counts, which can treat a wall or a sonic point otherwise
# Counts that are odd, or become so at one halving, by the number of axes.
ODD_CELLS: dict[int, list[tuple[int, ...]]] = {
    1: [(37,), (50,), (101,)],
    2: [(13, 17), (21, 10)],
    3: [(9, 7, 11)],
}

_LEFT_OUT = "a cell, an edge or a corner that is left out, or that takes the wrong neighbour"
GIVES_UP = "an iteration that gives up, a mild instability, or a size that is mishandled"


def plan(study: PdeStudy, effort: Effort, scene: Scene, first: bool) -> Iterator[Trial]:
    worst = Refining("worst-point", scene.name, _LEFT_OUT, effort, _worst_point, explain_study)
    yield worst.trial(study)
    yield Refining("grids", scene.name, GIVES_UP, effort, _rise).trial(study, settled=True)
    if first:
        yield _odd_grids(study, scene)


def _worst_point(study: PdeStudy, gaps: Gaps, motion: float) -> Check:
    sizes = np.array([measures.largest(each) for each in gaps])
    slope = finest_slope(sizes, study.bounds)
    if slope is None or slope.level + 1 < len(sizes):
        what = "The largest error is down to rounding, {}"
        limit = CLEAR * study.bounds[-1]
        return Check.against(sizes[-1], limit, "", "convention", what, signal=motion)
    finest = study.runs[-1]
    check = Check(
        outcome="pass" if slope.order >= LEAST_ORDER else "fail",
        measured=slope.order,
        limit=LEAST_ORDER,
        bound="at least",
        unit="order",
        limit_origin="convention",
        message=(
            f"The largest error {falling(slope.order)}. On {finest.grid} cells it is "
            f"{sizes[-1]:.2g} of half the range, {place_of_largest(finest, gaps[-1])}."
        ),
    )
    if check.outcome == "pass":
        return check
    return check.showing(plots.over_the_box(finest, gaps[-1]), **finest.details)


def _rise(study: PdeStudy, gaps: Gaps, motion: float) -> Check:
    sizes = [measures.mean_size(study.problem, each) for each in gaps]
    checks = []
    for level in range(2, len(sizes)):
        # Two errors can cancel on one grid, so the larger of the two before it counts.
        before = float(np.nanmax(sizes[level - 2 : level]))
        checks.append(_compared(study, study.runs[level], gaps[level], before, RISE, motion))
    return decisive(checks)


def _compared(
    study: PdeStudy, run: PdeRun, gaps: PdeSolution, coarser: float, factor: float, motion: float
) -> Check:
    limit = factor * coarser + CLEAR * measures.rounding(study.card, run)
    what = f"On coarser grids the mean error is {coarser:.3g}, and on {run.grid} cells it is {{}}"
    live = math.inf if motion else 0
    check = Check.against(
        measures.mean_size(study.problem, gaps), limit, "", "convention", what, signal=live
    )
    if check.outcome == "fail":
        return check.showing(plots.over_the_box(run, gaps), **run.details)
    return check


def _odd_grids(study: PdeStudy, scene: Scene) -> Trial:
    """A solver may refuse these, or raise, since many need even counts. It may not be wrong."""
    card, end = study.card, study.runs[0].end
    odd, coarser = [], []
    for cells in ODD_CELLS[len(card.box)]:
        if card.equal_cells:
            cells = cells[:1] * len(cells)
        below = [run for run in study.runs[1:] if np.less_equal(run.cells, cells).all()]
        if not below:
            continue
        run = replace(below[-1], cells=cells)
        if run.steps:
            steps = max(run.steps, math.ceil(end / longest_step(card, run.problem, cells)))
            run = replace(run, dt=end / steps, steps=steps)
        odd.append(run)
        coarser.append(below[-1])
    if not odd:
        return Trial.not_applicable("odd-grids", "Its odd grids are too coarse for `min_cells`.")

    def judge(solutions: Sequence[PdeSolution]) -> Check:
        failures = []
        for run, solution in zip([*coarser, *odd], solutions, strict=True):
            if solution.failure:
                failures.append(f"It gives no answer on {run.grid} cells. {solution.failure}")
        reason = failures[0] if failures else "It gives no finite answer to compare them with."
        checks = [Check(outcome="not-applicable", message=reason)]
        for place, run in enumerate(odd):
            usual, seen = solutions[place], solutions[len(odd) + place]
            if seen.failure or not usual.finite:
                continue
            size = measures.mean_size(study.problem, measures.errors(card, coarser[place], usual))
            motion = measures.motion(card, coarser[place], usual)
            gaps = measures.errors(card, run, seen)
            flaw = replace(run, may_fail=False).flaw(seen)
            checks.append(flaw or _compared(study, run, gaps, size, ODD_RISE, motion))
        if failures and decisive(checks).outcome == "pass":
            return checks[0]
        return decisive(checks)

    return Trial("odd-grids", scene.name, [*coarser, *odd], judge, GIVES_UP)
