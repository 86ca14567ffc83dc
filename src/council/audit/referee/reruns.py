"""The few runs that the referee makes itself, to see what the vote matrix cannot show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.audit.referee.splices import forgives, stops_early
from council.contract.card import Card
from council.contract.check import Check, Outcome
from council.contract.controls import features_of
from council.contract.examine import examine
from council.contract.parts import controls
from council.contract.run import BaseRun, Solution
from council.contract.seat import Effort, Seat, Trial
from council.contract.solver import Solver
from council.mutation.records import Item
from council.transports.load import reference

GROSS = 2.0  # a convention: far above any ladder; a clamp's ladder already cuts off nearly all

Plant = Callable[[Item, Solver], Solver]
CallKey = tuple[int, int]  # a trial's position in the plan, and the round


@dataclass(frozen=True)
class JudgeCall:
    """One call of a judge: what it was shown, and what it said."""

    trial: Trial
    shown: Sequence[Solution]
    said: Check | Trial

    @property
    def failed(self) -> bool:
        return _outcome(self.said) == "fail"

    def stands(self, shown: Sequence[Solution]) -> bool:
        """Whether the judge says the same when it is asked again."""
        with np.errstate(all="ignore"):
            return _outcome(self.trial.judge(shown)) == _outcome(self.said)


def _outcome(said: Check | Trial) -> Outcome | None:
    """None where the judge asked for another round."""
    return said.outcome if isinstance(said, Check) else None


@dataclass(frozen=True)
class PlanRun:
    """The short plan, run on one solver."""

    checks: list[Check]
    calls: dict[CallKey, JudgeCall]

    @property
    def failed(self) -> set[str]:
        return {check.id for check in self.checks if check.outcome == "fail"}

    @property
    def failed_calls(self) -> dict[CallKey, JudgeCall]:
        return {key: call for key, call in self.calls.items() if call.failed}

    def moved_as(self, other: PlanRun) -> bool:
        """Whether both saw the same motion."""
        if self.calls.keys() != other.calls.keys():
            return False
        for key, call in self.calls.items():
            for mine, theirs in zip(call.shown, other.calls[key].shown, strict=False):
                if not _identical(mine, theirs):
                    return False
        return True


def _identical(first: Solution, second: Solution) -> bool:
    """Bit for bit, NaN being equal to NaN."""
    pairs = zip(first.arrays, second.arrays, strict=True)
    return all(np.array_equal(one, other, equal_nan=True) for one, other in pairs)


@dataclass(frozen=True)
class Rival:
    """The parent with one lesion, which the matrix says that the seat catches."""

    item: Item
    run: PlanRun
    caught_in_disguise: bool  # with all but its motion taken from the parent
    passed_in_part: bool  # with its lesion confined to any one node
    passed_when_late: bool  # with its lesion setting in after the first few steps
    passed_in_full: bool  # by the plan that gives the seat's vote
    passed_when_gross: bool  # with its lesion grown to `GROSS`


@dataclass(frozen=True)
class Reruns:
    parent: PlanRun
    rivals: list[Rival]
    repeatable: bool  # the solver gave the same motion twice
    order_dependent: list[str]  # checks that judged the same motions otherwise, in another order
    outside: dict[str, str]  # checks that leave the card's envelope, and how
    unmeasured: list[str]  # checks of the full plan that the short one lacks
    features: frozenset[str]  # that its scenes use
    passed_in_other_solver: bool  # every rival's lesion, planted in a solver with another card


def rerun(seat: Seat, parent: Solver, items: Sequence[Item], plant: Plant) -> Reruns:
    """The rivals go first, since in the matrix the parent did."""
    card = parent.card
    short = _plan(seat, card, "short")
    full = _plan(seat, card, card.effort)
    rival_runs = [_run_plan(short, plant(item, parent)) for item in items]
    parent_run = _run_plan(short, parent)

    def passed_when_gross(item: Item, run: PlanRun) -> bool:
        if item.family not in controls(card).laddered(card):
            return False
        gross = item.model_copy(update={"size": GROSS})
        return _passes(short, plant(gross, parent), run.failed)

    rivals = []
    for item, run in zip(items, rival_runs, strict=True):
        rival = Rival(
            item=item,
            run=run,
            caught_in_disguise=_caught_in_disguise(run, parent_run),
            passed_in_part=_passed_in_part(run, parent_run),
            passed_when_late=_passed_when_late(run, parent_run),
            passed_in_full=_passes(full, plant(item, parent), run.failed),
            passed_when_gross=passed_when_gross(item, run),
        )
        rivals.append(rival)
    return Reruns(
        parent=parent_run,
        rivals=rivals,
        repeatable=parent_run.moved_as(_run_plan(short, parent)),
        order_dependent=_order_dependent([*rival_runs, parent_run]),
        outside=_outside(card, short + full, parent_run),
        unmeasured=sorted({trial.id for trial in full} - {trial.id for trial in short}),
        features=features_of(_runs_of_parent(short + full)),
        passed_in_other_solver=_passed_in_other_solver(seat, card, rivals, plant),
    )


def _plan(seat: Seat, card: Card, effort: Effort) -> list[Trial]:
    """As in the matrix, a judge that raises on a wild motion has caught nothing."""

    def tolerant(trial: Trial) -> Trial:
        def judge(shown: Sequence[Solution]) -> Check | Trial:
            try:
                said = trial.judge(shown)
            except Exception as error:
                return Check(outcome="inconclusive", message=str(error))
            return tolerant(said) if isinstance(said, Trial) else said

        return replace(trial, judge=judge)

    return [tolerant(trial) for trial in seat.plan(card, effort)]


def _run_plan(trials: Sequence[Trial], solver: Solver) -> PlanRun:
    calls: dict[CallKey, JudgeCall] = {}

    def watched(trial: Trial, index: int, turn: int) -> Trial:
        def judge(shown: Sequence[Solution]) -> Check | Trial:
            kept = [solution.copy() for solution in shown]  # a judge may write to its own
            said = trial.judge(shown)
            calls[index, turn] = JudgeCall(trial, kept, said)
            return watched(said, index, turn + 1) if isinstance(said, Trial) else said

        return replace(trial, judge=judge)

    plan = [watched(trial, index, 0) for index, trial in enumerate(trials) if not trial.costly]
    checks = examine(plan, solver, reference, replays=False)
    return PlanRun(checks, calls)


def _order_dependent(runs: Sequence[PlanRun]) -> list[str]:
    """The checks whose judge says something else when all calls are made again, last first."""
    calls: list[JudgeCall] = []
    for run in runs:
        calls += run.calls.values()
    changed = set()
    for call in reversed(calls):
        if not call.stands(call.shown):
            changed.add(call.trial.id)
    return sorted(changed)


def _caught_in_disguise(rival: PlanRun, parent: PlanRun) -> bool:
    if not rival.failed_calls:
        return True
    for key, call in rival.failed_calls.items():
        models = parent.calls[key].shown if key in parent.calls else ()
        disguised = []
        for index, solution in enumerate(call.shown):
            model = models[index] if index < len(models) else None
            disguised.append(solution.disguised_as(model))
        if call.stands(disguised):
            return True
    return False


def _passed_in_part(rival: PlanRun, parent: PlanRun) -> bool:
    if not rival.failed_calls:
        return False
    for key, call in rival.failed_calls.items():
        if key not in parent.calls:
            return False
        if not forgives(call.trial, call.said, call.shown, parent.calls[key].shown):
            return False
    return True


def _passed_when_late(rival: PlanRun, parent: PlanRun) -> bool:
    if not rival.failed_calls:
        return False
    return all(
        key in parent.calls and stops_early(call.trial, call.shown, parent.calls[key].shown)
        for key, call in rival.failed_calls.items()
    )


def _passes(trials: Sequence[Trial], solver: Solver, likely: set[str]) -> bool:
    """Whether the plan passes the solver. The trials that are `likely` to fail go first."""

    def cost(trial: Trial) -> tuple[bool, int]:
        return trial.id not in likely, sum(run.steps for run in trial.runs)

    passed = False
    usual = [trial for trial in trials if not trial.costly]
    for trial in sorted(usual, key=cost):
        (check,) = examine([trial], solver, reference, replays=False)
        if check.outcome in ("fail", "inconclusive"):
            return False
        if check.outcome == "pass":
            passed = True
    return passed


def _passed_in_other_solver(seat: Seat, card: Card, rivals: Sequence[Rival], plant: Plant) -> bool:
    if not rivals:
        return False
    other = controls(card).stranger(card)
    plan = _plan(seat, other.card, "short")
    return all(_passes(plan, plant(rival.item, other), rival.run.failed) for rival in rivals)


def _runs_of_parent(trials: Iterable[Trial]) -> list[BaseRun]:
    """All but those that are asked of another engine."""
    runs = []
    for trial in trials:
        runs += [run for run in trial.runs if not run.engine]
    return runs


def _outside(card: Card, trials: Sequence[Trial], parent: PlanRun) -> dict[str, str]:
    """Every planned start is looked at, and the whole of each motion that a judge was shown."""
    motions: list[tuple[str, BaseRun, Solution | None]] = []
    for trial in trials:
        motions += [(trial.id, run, None) for run in trial.runs]
    for call in parent.calls.values():
        for run, shown in zip(call.trial.runs, call.shown, strict=True):
            motions.append((call.trial.id, run, shown))
    outside = {}
    for id, run, motion in motions:
        if run.engine or run.optional:
            continue
        excess = run.excess(card, motion)
        if excess:
            outside[id] = excess
    return outside
