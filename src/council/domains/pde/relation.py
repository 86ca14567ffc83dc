"""A relation between runs. It binds to round-off where it is claimed, and else in the limit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Trial
from council.domains.pde import measures
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.study import PdeStudy, breakdown
from council.seats.shared.origins import by_convention

# Conventions. Correct schemes were seen to keep their exact relations to 3e-14.
ROUND_OFF = ByFormat(1e-9, 1e-5)
SHRINKING = 0.7  # what a halved cell may leave of a defect: half an order
LEVEL = {1: 2, 2: 2, 3: 1}  # of the one grid on which round-off is judged: 32, 16×12, 8×6×6

Runs = Sequence[PdeRun]
Solutions = Sequence[PdeSolution]


def one_grid(study: PdeStudy) -> PdeRun:
    return study.runs[min(LEVEL[len(study.card.box)], len(study.runs) - 1)]


def round_off(study: PdeStudy, run: PdeRun) -> float:
    return ROUND_OFF.of(study.card.numbers) + measures.rounding(study.card, run)


@dataclass(frozen=True)
class GridRelation:
    id: str
    scene: str
    cause: str
    what: str  # a sentence with {} for the amount, that starts in lower case
    study: PdeStudy
    runs: Callable[[PdeRun], list[PdeRun]]  # from one of the study's; the first is a moving one
    gap: Callable[[Runs, Solutions], float]  # on one grid; infinite where it cannot be taken
    defect: Callable[[Runs, Solutions], Array] | None  # signed, and due to vanish; None if claimed
    claim: str = ""  # its name for the card's `exact`

    def trial(self) -> Trial:
        runs = self.runs(one_grid(self.study))
        return Trial(self.id, self.scene, runs, partial(self._exactly, runs), self.cause)

    def _exactly(self, runs: Runs, solutions: Solutions) -> Check | Trial:
        broken = breakdown(runs, solutions)
        if broken:
            return broken
        gap, limit = self.gap(runs, solutions), round_off(self.study, runs[0])
        if self.defect and not gap <= limit:
            levels = [self.runs(run) for run in self.study.runs]
            every = [run for level in levels for run in level]
            judge = partial(self._in_the_limit, self.defect, levels)
            return Trial(self.id, self.scene, every, judge, self.cause)
        if gap == np.inf:
            message = f"`exact` claims {self.claim}, but its points do not map onto one another."
            return Check(outcome="fail", message=message, cause="a claim that its grid cannot keep")
        motion = measures.motion(self.study.card, runs[0], solutions[0])
        what = f"On {runs[0].grid} cells, {self.what}"
        check = by_convention(Check.against(gap, limit, "", "derived", what, signal=motion))
        if check.outcome == "pass" and self.defect and self.claim:
            hint = f" That is round-off here. To test it as a claim, add {self.claim} to `exact`."
            return check.model_copy(update={"message": check.message + hint})
        return check

    def _in_the_limit(
        self, defect: Callable[[Runs, Solutions], Array], levels: Sequence[Runs], every: Solutions
    ) -> Check:
        width = len(levels[0])
        rows = []
        for level, runs in enumerate(levels):
            solutions = every[level * width : (level + 1) * width]
            broken = breakdown(runs, solutions)
            if broken and level:
                return broken
            if not broken:
                rows.append(defect(runs, solutions))
        if not np.isfinite(rows).all():
            reason = "Its points form no grid that the council could weigh; return their weights."
            return Check(outcome="not-applicable", message=reason)
        # A defect may be one number, and pass through zero. So either grid before may vouch.
        *coarser, finest = [float(np.abs(row).max()) for row in rows]
        due = [size * SHRINKING**back for back, size in enumerate(coarser[::-1][:2], start=1)]
        run = levels[-1][0]
        limit = max(due) + round_off(self.study, run)
        what = f"On {run.grid} cells, {self.what}"
        live = np.inf if measures.motion(self.study.card, run, every[-width]) else 0
        check = Check.against(finest, limit, "", "convention", what, signal=live)
        message = f"{check.message} That shrinks with the cells."
        if check.outcome == "fail":
            message = f"{check.message} That shrinks too slowly with the cells, or not at all."
        return check.model_copy(update={"message": message})
