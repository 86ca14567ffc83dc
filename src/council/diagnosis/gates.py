"""A few cheap scenes that the solver fails. An edit must pass them before it meets every check."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from council.contract.check import Check, Outcome
from council.contract.examine import examine
from council.contract.seat import Trial
from council.contract.solver import Solver
from council.diagnosis.brief import Brief
from council.diagnosis.meter import COMPILE, Meter, Task
from council.diagnosis.trees import Repair
from council.errors import SolverError, Unsupported

# Every number here is a convention.
MOST_GATES = 4
MOST_ATTEMPTS = 3  # to reproduce each failed check
DEAR = 600_000  # in the meter's units: only the first gate may cost more


class Gates:
    def __init__(self, brief: Brief, meter: Meter) -> None:
        self.tasks: list[Task[Outcome]] = []
        self._brief, self._card, self._meter = brief, brief.card, meter

    def open(self) -> None:
        """For each of a few failed checks, the cheapest trial that the solver fails here too."""
        choices = []
        for id, check in self._brief.failed.items():
            seat = id.partition("/")[0]
            if seat in self._brief.seats:
                scenes = {each.scene for each in (check, *check.others)}
                own = [
                    each
                    for each in self._brief.plan(seat, self._card.effort)
                    if each.id == check.id
                ]
                short = [each for each in self._brief.plan(seat, "short") if each.id == check.id]
                known = sorted((each for each in own if each.scene in scenes), key=_steps)
                alike = [each for each in short if not known or _steps(each) < _steps(known[0])]
                alike.sort(key=lambda each: (each.scene not in scenes, _steps(each)))
                trials = [*alike[:MOST_ATTEMPTS], *known[:MOST_ATTEMPTS]]
                if trials:
                    choices.append(trials)
        for trials in sorted(choices, key=lambda trials: _steps(trials[0])):
            if len(self.tasks) < MOST_GATES:
                self._add_first_failing(trials)
        self.tasks.sort(key=lambda gate: gate.total)

    def add(self, id: str, check: Check) -> bool:
        """Whether that scene is cheap enough for a gate."""
        plan = self._brief.plan(id.partition("/")[0], self._card.effort)
        trials = [each for each in plan if (each.id, each.scene) == (check.id, check.scene)]
        measured = self._measured(trials)
        if measured:
            self.tasks.append(measured[1])
        return bool(measured)

    def let_through(self, repair: Repair, promising: bool = True) -> bool:
        gates = self.tasks
        if not (promising or self._brief.raises):
            gates = [gate.without_spare() for gate in gates]
        return all(self._meter.run(repair, gate) == "pass" for gate in gates)

    def any_lets_through(self, repair: Repair) -> bool:
        return any(self._meter.run(repair, gate) == "pass" for gate in self.tasks)

    def _add_first_failing(self, trials: Sequence[Trial]) -> None:
        for trial in trials:
            measured = self._measured([trial])
            if measured and measured[0] == "fail":
                self.tasks.append(measured[1])
                return

    def _measured(self, trials: Sequence[Trial]) -> tuple[Outcome, Task[Outcome]] | None:
        self._prepare(trials)
        work, steps = partial(self._outcome, trials), sum(map(_steps, trials))
        if self._meter.can_compile:
            plain = self._meter.measured(work, steps, COMPILE)
            return plain or self._meter.measured_compiled(work)
        return self._meter.measured(work, steps, DEAR if self.tasks else math.inf)

    def _prepare(self, trials: Sequence[Trial]) -> None:
        """Compute the references here, so that every child inherits them."""
        for trial in trials:
            for run in trial.runs:
                if run.engine:
                    with suppress(SolverError, Unsupported):
                        self._brief.references(run)

    def _outcome(self, trials: Sequence[Trial], solver: Solver) -> Outcome:
        (check,) = examine(trials, solver, self._brief.references, replays=False)
        return check.outcome


def _steps(trial: Trial) -> int:
    return sum(run.steps for run in trial.runs if not run.engine)
