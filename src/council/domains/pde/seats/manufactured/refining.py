"""The course of a check on a study: refuse a blow-up, judge, look closer, and explain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.pde import measures
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.study import PdeStudy, breakdown, is_narrow

# All conventions.
TAME = 0.1  # of half the range: a run with an error under this is stable
SHORTER = (4, 32, 256)  # the factors by which a step that blows up is cut
MOST_STEPS = 2**14  # of such a run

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

    def unsound(self, study: PdeStudy, run: PdeRun, check: Check) -> Check | Trial:
        """For a run that broke or blew up. Shorter steps show whether the step is to blame."""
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
                remedy = 'If the method has such a limit, give it as `max_dt`, such as "0.2*h**2/D"'
            sentences = [check.message.rstrip("."), f"It is stable at 1/{factors[0]} of that step"]
            if not check.traceback:  # an exception need not come from growth
                sentences.insert(0, "The step is unstable")
            message = f"{'. '.join(sentences)}. {remedy}."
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
        for run, solution in zip(study.runs[1:], solutions[1:], strict=True):
            broken = breakdown([run], [solution])
            if broken:
                return self.unsound(study, run, broken)
        gaps = [measures.errors(card, *each) for each in zip(study.runs, solutions, strict=True)]
        result = self.judge(study, gaps, measures.motion(card, study.runs[-1], solutions[-1]))
        if isinstance(result, Trial):
            return result
        if not settled and is_narrow(result) and study.finer:
            return self.trial(study.finer, settled=True)
        if result.outcome == "fail" and self.explain and self.effort != "short":
            return self.explain(self, study, gaps, result)
        return result
