"""The error against the waves: does it vanish, and at what order in space, and with the step?"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.pde import measures, plots
from council.domains.pde.card import Orders
from council.domains.pde.scenes import Scene
from council.domains.pde.seats.manufactured.grids import GIVES_UP, RISE
from council.domains.pde.seats.manufactured.locate import explain_study
from council.domains.pde.seats.manufactured.refining import Gaps, Refining
from council.domains.pde.study import PdeStudy
from council.seats.shared.slopes import CLEAR, SLACK, Slope, against_order, finest_slope

# A convention. A term of a lower order must stand this many times clear of its limit, since
# limiters and nonlinear weights leave no smooth series to extrapolate.
CLARITY = 3
SPLITTING_SLACK = 0.5  # a convention: so near the order in time, a slope may come from splitting

_WRONG_LIMIT = "a wrong coefficient, sign or spacing, in a term, the source or a wall"
_LOST_ORDER = "a stencil, a wall or a source of too low an order, or an order declared too high"


def plan(study: PdeStudy, effort: Effort, scene: Scene, first: bool) -> Iterator[Trial]:
    card = study.card
    limit = Refining("limit", scene.name, _WRONG_LIMIT, effort, _limit, explain_study)
    keen = study.keen(effort) if first else study
    yield limit.trial(keen, settled=keen is not study)
    space = replace(limit, id="space", cause=_LOST_ORDER)
    if card.steady:
        yield replace(space, judge=partial(_order, "The error")).trial(study)
        yield Trial.not_applicable("joint", "The equation is steady.")
        return
    together = partial(_order, "With grid and step refined together, the error")
    yield replace(space, id="joint", judge=together).trial(study)
    if not isinstance(card.order, Orders):
        yield Trial.not_applicable("space", "The card gives one order for space and time together.")
    elif first or effort != "short" or study.order < card.space_order:
        resting = PdeStudy.of(card, effort, study.problem.at_rest(), scene.turn)
        space = replace(space, scene=f"{scene.name}; a solution at rest")
        yield replace(space, judge=partial(_space, space, scene.turn)).trial(resting)


def _sizes(study: PdeStudy, gaps: Gaps) -> Array:
    return np.array([measures.mean_size(study.problem, each) for each in gaps])


def _moments(study: PdeStudy, gaps: Gaps) -> Array:
    return np.array([measures.moments(study.problem, each) for each in gaps])


def _limit(study: PdeStudy, gaps: Gaps, motion: float) -> Check:
    what = "it ends up {} of half the range from the exact solution"
    check = study.vanishes(_moments(study, gaps), what, motion)
    if check.outcome == "pass":
        return check
    return _shown(check, study, gaps, study.order)


def _order(subject: str, study: PdeStudy, gaps: Gaps, motion: float) -> Check:
    check = _judge_study(subject, study, gaps, study.order)
    if check is None:
        return lost_in_rounding(
            measures.mean_size(study.problem, gaps[-1]), study.bounds[-1], motion
        )
    return check


def _space(
    refining: Refining, turn: int, study: PdeStudy, gaps: Gaps, motion: float
) -> Check | Trial:
    """On a solution at rest the time step makes no error of its own, unless the scheme is split."""
    card = study.card
    check = _judge_study("In space, the error", study, gaps, card.space_order)
    if check is None:
        reason = "Its error on a solution at rest is down to rounding, so no slope can be read."
        return Check(outcome="not-applicable", message=reason)
    by_steps = study.growth * (card.time_order or card.space_order)
    sizes = _sizes(study, gaps)
    slope = np.log2(sizes[-2] / sizes[-1])
    if check.outcome != "fail" or by_steps >= card.space_order or study.growth > 1:
        return check
    if slope < by_steps - SPLITTING_SLACK:
        return check
    due = min(card.space_order, 2 * by_steps)

    def judge(closer: PdeStudy, gaps: Gaps, motion: float) -> Check:
        return _judge_study("In space, the error", closer, gaps, due) or check

    closer = PdeStudy.of(card, refining.effort, study.problem, turn, least_growth=2)
    return replace(refining, judge=judge).trial(closer)


def _judge_study(subject: str, study: PdeStudy, gaps: Gaps, due: int) -> Check | None:
    sizes = _sizes(study, gaps)
    check = judge_order(subject, study, sizes, _moments(study, gaps), due)
    if check is None:
        return None
    if check.outcome == "fail" and sizes[-1] > RISE * sizes[-2]:
        before, last = study.runs[-2:]
        rise = (
            f"The mean error rises from {sizes[-2]:.2g} on {before.grid} cells to "
            f"{sizes[-1]:.2g} on {last.grid}."
        )
        check = check.model_copy(update={"message": rise, "cause": GIVES_UP})
    return _shown(check, study, gaps, due)


def judge_order(
    subject: str, study: PdeStudy, sizes: Array, rows: Array, due: int, slack: float = SLACK
) -> Check | None:
    """From the errors' sizes and their signed moments. None where rounding hides the slope."""
    bounds = study.bounds
    slope = finest_slope(sizes, bounds)
    if slope is None:
        return None
    if slope.level + 1 < len(sizes):  # it then falls into rounding, at this order or a higher one
        onward = math.log2(sizes[slope.level] / (CLEAR * bounds[slope.level + 1]))
        slope = Slope(max(slope.order, onward), slope.level)
    check = against_order(slope, due, subject, slack)
    if check.outcome == "fail" or due == 1:
        return check
    # A small term of a lower order bends no slope yet, but extrapolation lays it bare.
    parts = [study.remainder(rows, power, due) for power in range(1, due)]
    low = max(parts, key=lambda part: part.clarity)
    if low.clarity <= CLARITY:
        return check
    what = (
        f"{subject} falls at order {slope.order:.2f} so far, where {due} is due. But it holds a "
        f"term of order {low.power} or less, which will take over; at the finest level that is {{}}"
    )
    return Check.against(low.size, CLARITY * low.limit, "", "measured", what, signal=math.inf)


def lost_in_rounding(error: float, bound: float, motion: float) -> Check:
    sentence = "Before a slope can be read, the error is {}: within rounding and `tolerance`"
    return Check.against(error, CLEAR * bound, "", "convention", sentence, signal=motion)


def _shown(check: Check, study: PdeStudy, gaps: Gaps, due: int) -> Check:
    sizes = _sizes(study, gaps)
    widths = [float(run.widths.max()) for run in study.runs]
    figures = [plots.convergence("cell width", widths, sizes, study.bounds, due)]
    if check.outcome != "pass":
        figures.append(plots.over_the_box(study.runs[-1], gaps[-1]))
    return check.showing(*figures, **study.runs[-1].details)
