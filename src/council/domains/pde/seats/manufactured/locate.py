"""From a failed study to the term, wall or direction at fault.

The solver is run again with each datum biased a little. That gives the pattern that each slip would
leave in its own answers. A slip is named only if its pattern accounts for nearly all of the error.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Trial
from council.domains.pde import measures
from council.domains.pde.card import PdeCard
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.scenes import floating
from council.domains.pde.seats.manufactured.refining import Course, Gaps
from council.domains.pde.seats.manufactured.slips import RESULT, Effect, Slip, Slips
from council.domains.pde.study import PdeStudy
from council.words import listed

# All conventions.
NUDGE = ByFormat(1e-3, 3e-2)  # the size of each bias
MOMENTS = {1: 12, 2: 6, 3: 4}  # cosines along each axis that make up a pattern
LEVEL = {1: 3, 2: 3, 3: 2}  # of the grid on which patterns are taken
CLARITY = 4  # a term of the error must stand this many times clear of its limit to be explained
UNEXPLAINED = 0.1  # of the error's norm, that a slip may leave
BETTER = 3  # a slip with more sizes to fit must leave this many times less
ACCURACY = 0.02  # of a pattern, about
TIE = 0.003  # slips that leave under twice the best one's, and this, are told as alternatives
MOST_RUNS = 120
NEAR_WALL = 1.5  # cells


class SlipFit(NamedTuple):
    slip: Slip
    sizes: list[float]
    unexplained: float


def explain_study(course: Course, study: PdeStudy, gaps: Gaps, failure: Check) -> Check | Trial:
    due = study.card.space_order if course.id == "space" else study.order
    return explain(course, study, gaps, failure, due)


def explain(
    course: Course, study: PdeStudy, gaps: Gaps, failure: Check, due: int, in_time: bool = False
) -> Check | Trial:
    """With `in_time`, the runs differ in their steps, and `gaps` are the changes between them."""
    card, problem, finest = study.card, study.problem, study.runs[-1]
    count = MOMENTS[len(card.box)]
    order, clarity, pattern = _lowest_term(study, gaps, due, count)
    unexplained = failure
    if not in_time and course.id != "worst-point":
        where = f"Its largest error lies {place_of_largest(finest, gaps[-1])}."
        unexplained = failure.model_copy(update={"message": f"{failure.message} {where}"})
    # An error that does not vanish is explained once, by the check of the limit.
    if clarity < CLARITY or (order == 0 and course.id != "limit"):
        return unexplained
    if in_time and order:
        pattern = pattern / (1 - 2.0**-order)
    slips = Slips(card, finest, order, in_time)
    every = list(slips.every())
    fitted = [effect for slip in every for effect in slip.effects]
    effects = list(dict.fromkeys([*slips.needed.values(), *fitted]))[:MOST_RUNS]
    plain = study.runs[min(LEVEL[len(card.box)], len(study.runs) - 1)]
    nudge = NUDGE.of(card.numbers)
    runs = {}
    for effect in effects:
        biases = [bias._replace(size=nudge * bias.size) for bias in effect.biases]
        if biases[0].part != RESULT:
            runs[effect] = replace(plain, problem=problem.biased(*biases))

    def judge(solutions: Sequence[PdeSolution]) -> Check:
        base = solutions[0]
        answers = dict(zip(runs, solutions[1:], strict=False))
        patterns = {}
        for effect in effects:
            change = _change(card, plain, effect, base, answers.get(effect))
            if change is not None:
                patterns[effect] = measures.moments(problem, change, count)
        ignored: list[str] = []
        for name, effect in slips.needed.items():
            said = name.startswith(tuple(ignored))  # a datum that is never read is not read later
            if effect in patterns and not patterns[effect].any() and not said:
                ignored.append(name)
        if ignored:
            sentence = f"Its answer does not depend on {listed(ignored)}."
        else:
            sentence = _diagnosis(_fits(every, patterns, pattern))
        if not sentence:
            return unexplained
        message = f"{sentence} {failure.message}"
        return failure.model_copy(update={"message": message, "explained": True})

    return course.on([plain, *runs.values(), finest], judge)


def _lowest_term(study: PdeStudy, gaps: Gaps, due: int, count: int) -> tuple[int, float, Array]:
    """The clearest term that should not be there: its order, its clarity and its pattern."""
    few = np.array([measures.moments(study.problem, each) for each in gaps])
    parts = [study.remainder(few, power, due) for power in range(due)]
    clearest = max(parts, key=lambda part: part.clarity)
    many = np.array([measures.moments(study.problem, each, count) for each in gaps])
    pattern = study.remainder(many, clearest.power, due).value
    return clearest.power, clearest.clarity, pattern


def _change(
    card: PdeCard, run: PdeRun, effect: Effect, base: PdeSolution, answer: PdeSolution | None
) -> PdeSolution | None:
    """What an effect of size 1 does to the solution. None where its run broke."""
    problem = run.problem
    if answer and not (answer.finite and answer.arrays[0].shape == base.arrays[0].shape):
        return None
    unfixed = floating(problem.equations, problem.walls)

    def change(field: str, samples: Samples) -> Array:
        if answer:
            values = (answer.fields[field].values - samples.values) / NUDGE.of(card.numbers)
        else:
            points = np.vstack([samples.points, np.full(len(samples.values), run.end)])
            values = np.zeros(len(samples.values))
            for bias in effect.biases:
                if bias.field == field:
                    values += bias.shape(problem.waves[field].at, points)
        if field in unfixed:
            values -= values.mean()
        return values / problem.scale(field)

    return base.changed(change)


def _fits(slips: Sequence[Slip], patterns: dict[Effect, Array], error: Array) -> list[SlipFit]:
    if not np.isfinite(error).all():
        return []
    fits = []
    for slip in slips:
        if not all(effect in patterns for effect in slip.effects):
            continue
        columns = np.transpose([patterns[effect] for effect in slip.effects])
        sizes = np.linalg.lstsq(columns, error, rcond=1e-3)[0]
        left = np.linalg.norm(error - columns @ sizes) / np.linalg.norm(error)
        if left < UNEXPLAINED and slip.say(sizes.tolist()):
            fits.append(SlipFit(slip, sizes.tolist(), float(left)))
    return fits


def _diagnosis(fits: Sequence[SlipFit]) -> str:
    if not fits:
        return ""

    def cost(fit: SlipFit) -> float:
        return (fit.unexplained + ACCURACY) * BETTER ** (len(fit.sizes) - 1)

    best = min(fits, key=cost)
    peers = [fit for fit in fits if len(fit.sizes) == len(best.sizes)]
    tied = [fit for fit in peers if fit.unexplained <= 2 * best.unexplained + TIE]
    # The part of a product is that product again.
    first, *others = tied
    tied = [first, *(fit for fit in others if not np.allclose(fit.sizes, first.sizes, ACCURACY, 0))]
    clauses = list(dict.fromkeys(fit.slip.say(fit.sizes) for fit in tied))
    sentence = f"It errs as if {clauses[0]}."
    if len(clauses) > 1:
        sentence += f" This problem cannot tell that from: {'; '.join(clauses[1:3])}."
    return f"{sentence} {first.slip.caveat}".rstrip()


def place_of_largest(run: PdeRun, gaps: PdeSolution) -> str:
    """As in "at the corner of x- and y+"."""
    problem = run.problem
    field, samples = max(gaps.fields.items(), key=lambda item: np.abs(item[1].values).max())
    point = samples.points[:, np.abs(samples.values).argmax()]
    sides, coordinates = [], []
    for (axis, span), value, width in zip(problem.box.items(), point, run.widths, strict=True):
        coordinates.append(f"{axis} = {value:.3g}")
        for sign, wall in zip("-+", span, strict=True):
            if abs(value - wall) < NEAR_WALL * width:
                sides.append(axis + sign)
    where = f"in {field} at {', '.join(coordinates)}"
    if len(sides) > 1:
        return f"{where}, in the corner of {listed(sides)}"
    if sides:
        return f"{where}, beside {sides[0]}"
    return where
