"""Make a failing problem as simple as it can be while it still fails."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from council.contract.cases import Cases
from council.contract.check import Check
from council.contract.examine import examine
from council.contract.run import BaseRun
from council.contract.solver import Solver
from council.diagnosis.records import Case
from council.transports.load import reference

MOST_TRIALS = 150  # for one solver, at about 30 steps each; a convention


@dataclass
class Shrinker:
    cases: Cases
    solver: Solver
    trials_left: int = MOST_TRIALS

    def judged(self, run: BaseRun) -> Check:
        if run.excess(self.solver.card):
            return Check.doubt("outside-envelope", "The problem starts outside the envelope.")
        self.trials_left -= 1
        return judge_case(self.cases, self.solver, run)

    def failing(self, runs: Iterable[BaseRun]) -> list[BaseRun]:
        """The openings of those runs that show a fault within their first steps."""
        openings = [self.cases.opening(self.solver.card, run) for run in runs]
        return [run for run in openings if self.judged(run).outcome == "fail"]

    def shrunk(self, run: BaseRun) -> Case:
        """`run` is an opening that fails. What is left fails in the same way."""
        check = self.judged(run)
        vanishes = []
        for change in self.cases.changes(self.solver.card, run):
            if self.trials_left <= 0:
                break
            now = self.judged(change.run)
            if change.simpler and (now.outcome, now.reason) == ("fail", check.reason):
                return self.shrunk(change.run)
            if now.outcome == "pass" and change.phrase:
                vanishes.append(change.phrase)
        return Case(
            scene=self.cases.describe(run),
            message=check.message,
            vanishes=vanishes,
            parameters=self.cases.parameters(run),
            run=run.to_json(),
        )


def judge_case(cases: Cases, solver: Solver, run: BaseRun) -> Check:
    trial = cases.trial(solver.card, run)
    if trial is None:
        return Check(outcome="not-applicable", message="This domain has no small cases.")
    (check,) = examine([trial], solver, reference, replays=False)
    return check
