"""The course of a check on a study: refuse a blow-up, judge, look closer, and explain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.pde import measures
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.study import PdeStudy, breakdown

# All conventions.
BLOWN = 1000  # an error of so many ranges is a blow-up
TAME = 0.1  # and one under this is none
SHORTER = (4, 32, 256)  # the factors by which a step that blows up is cut
MOST_STEPS = 2**14  # of such a run
# A narrow result is judged again with one more grid: a slope within these orders of its limit,
NARROW_BELOW, NARROW_ABOVE = 0.5, 0.1
NARROW_FACTOR = 4  # or any other failure within this factor of it

Gaps = list[PdeSolution]  # the errors at each level


@dataclass(frozen=True)
class Course:
    """One check, on one scene."""

    id: str
    scene: str
    cause: str
    effort: Effort

    def on(
        self, runs: Sequence[PdeRun], judge: Callable[[Sequence[PdeSolution]], Check | Trial]
    ) -> Trial:
        return Trial(self.id, self.scene, runs, judge, self.cause)

    def unsound(self, study: PdeStudy, run: PdeRun, solution: PdeSolution) -> Check | Trial:
        """For a run that broke or blew up. Shorter steps show whether the step is to blame."""
        check = breakdown([run], [solution])
        if check is None:
            size = measures.largest(measures.errors(study.card, run, solution))
            message = f"It blows up {run.where}: the error is {size:.2g} times half the range."
            check = Check(
                outcome="fail",
                measured=size,
                limit=BLOWN,
                limit_origin="convention",
                message=message,
                cause="an unstable scheme, or a singular system",
            ).showing(**run.details)
        if check.outcome != "fail" or self.effort == "short" or not run.steps:
            return check
        return self._shorter(study, run, check, SHORTER)

    def _shorter(
        self, study: PdeStudy, run: PdeRun, check: Check, factors: Sequence[int]
    ) -> Check | Trial:
        if not factors or run.steps * factors[0] > MOST_STEPS:
            return check
        shorter = replace(run, dt=run.dt / factors[0], steps=run.steps * factors[0])

        def judge(solutions: Sequence[PdeSolution]) -> Check | Trial:
            if not measures.largest(measures.errors(study.card, shorter, solutions[0])) < TAME:
                return self._shorter(study, run, check, factors[1:])
            if study.card.max_dt:
                remedy = "`max_dt` allows the longer step, so lower it, or mend the scheme"
            else:
                remedy = 'Give its longest stable step as `max_dt`, such as "0.2*h**2/D"'
            message = (
                f"The step is unstable. {check.message.rstrip('.')}. It is stable at "
                f"1/{factors[0]} of that step. {remedy}."
            )
            return check.model_copy(update={"message": message, "cause": "an unstable step"})

        return self.on([shorter, run], judge)


@dataclass(frozen=True)
class Refining(Course):
    """A check on ever finer grids."""

    judge: Callable[[PdeStudy, Gaps, float], Check | Trial]  # the number is the solution's motion
    # What a failure goes on to, where someone will read it.
    explain: Callable[[Course, PdeStudy, Gaps, Check], Check | Trial] | None = None

    def trial(self, study: PdeStudy, settled: bool = False) -> Trial:
        return self.on(study.runs, partial(self._decide, study, settled))

    def _decide(
        self, study: PdeStudy, settled: bool, solutions: Sequence[PdeSolution]
    ) -> Check | Trial:
        card = study.card
        gaps = [measures.errors(card, *each) for each in zip(study.runs, solutions, strict=True)]
        for run, solution, gap in list(zip(study.runs, solutions, gaps, strict=True))[1:]:
            if not measures.largest(gap) < BLOWN:
                return self.unsound(study, run, solution)
        result = self.judge(study, gaps, measures.motion(card, study.runs[-1], solutions[-1]))
        if isinstance(result, Trial):
            return result
        if not settled and _is_narrow(result) and study.finer:
            return self.trial(study.finer, settled=True)
        if result.outcome == "fail" and self.explain and self.effort != "short":
            return self.explain(self, study, gaps, result)
        return result


def _is_narrow(check: Check) -> bool:
    if check.measured is None or check.limit is None or not np.isfinite(check.measured):
        return False
    if check.bound == "at least":
        return -NARROW_BELOW < check.measured - check.limit < NARROW_ABOVE
    return check.limit < check.measured < NARROW_FACTOR * check.limit
