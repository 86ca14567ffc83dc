"""The few runs that the referee makes itself, to see what the vote matrix cannot show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.audit.referee.splices import forgives
from council.contract.card import Card
from council.contract.check import Check
from council.contract.controls import features_of
from council.contract.examine import examine
from council.contract.parts import controls
from council.contract.run import BaseRun, Solution
from council.contract.seat import Effort, Seat, Trial
from council.contract.solver import Solver
from council.mutation.records import Item
from council.transports.load import reference

GROSS = 2.0  # far above any ladder; a clamp's ladder already cuts off nearly all

Plant = Callable[[Item, Solver], Solver]
Place = tuple[int, int]  # a trial's position in the plan, and the round


@dataclass(frozen=True)
class Judgement:
    """One call of a judge: what it was shown, and what it said."""

    trial: Trial
    shown: Sequence[Solution]
    said: Check | Trial

    @property
    def failed(self) -> bool:
        return _word(self.said) == "fail"

    def stands(self, shown: Sequence[Solution]) -> bool:
        """Whether the judge says the same when it is asked again."""
        with np.errstate(all="ignore"):
            return _word(self.trial.judge(shown)) == _word(self.said)


def _word(said: Check | Trial) -> str:
    return said.outcome if isinstance(said, Check) else "go on"


@dataclass(frozen=True)
class Sitting:
    """The short plan on one solver."""

    checks: list[Check]
    judgements: dict[Place, Judgement]

    @property
    def failed(self) -> set[str]:
        return {check.id for check in self.checks if check.outcome == "fail"}

    def moved_as(self, other: Sitting) -> bool:
        """Whether both saw the same motion, bit for bit, NaN being equal to NaN."""
        return self.judgements.keys() == other.judgements.keys() and all(
            np.array_equal(mine, theirs, equal_nan=True)
            for place, judgement in self.judgements.items()
            for pair in zip(judgement.shown, other.judgements[place].shown, strict=False)
            for mine, theirs in zip(pair[0].arrays, pair[1].arrays, strict=True)
        )


@dataclass(frozen=True)
class Rival:
    """The target with one lesion, which the matrix says that the seat catches."""

    item: Item
    sitting: Sitting
    caught_in_disguise: bool  # with all but its motion taken from the target
    passed_in_part: bool  # with its lesion confined to any one node
    passed_in_full: bool  # by the plan that gives the seat's vote
    passed_when_gross: bool  # with its lesion grown to `GROSS`


@dataclass(frozen=True)
class Hearing:
    target: Sitting
    rivals: list[Rival]
    repeatable: bool  # the solver gave the same motion twice
    fickle: list[str]  # checks that judged the same trajectories otherwise, in another order
    outside: dict[str, str]  # checks that leave the card's envelope, and how
    unmeasured: list[str]  # checks of the full plan that the short one lacks
    features: frozenset[str]  # that its scenes use
    passed_abroad: bool  # every rival's lesion, planted in a solver with another card


def hear(seat: Seat, solver: Solver, items: Sequence[Item], plant: Plant) -> Hearing:
    """The rivals go first, since in the matrix the target did."""
    card = solver.card
    short, full = _plan(seat, card, "short"), _plan(seat, card, card.effort)
    sittings = [_sit(short, plant(item, solver)) for item in items]
    target = _sit(short, solver)
    rivals = [
        Rival(
            item,
            sitting,
            _caught_in_disguise(sitting, target),
            _passed_in_part(sitting, target),
            _passes(full, plant(item, solver), sitting.failed),
            item.family in controls(card).laddered(card)
            and _passes(
                short, plant(item.model_copy(update={"size": GROSS}), solver), sitting.failed
            ),
        )
        for item, sitting in zip(items, sittings, strict=True)
    ]
    heard = [each for sitting in (*sittings, target) for each in sitting.judgements.values()]
    return Hearing(
        target=target,
        rivals=rivals,
        repeatable=target.moved_as(_sit(short, solver)),
        fickle=sorted({each.trial.id for each in reversed(heard) if not each.stands(each.shown)}),
        outside=_outside(card, short + full, target),
        unmeasured=sorted({trial.id for trial in full} - {trial.id for trial in short}),
        features=features_of(_own(short + full)),
        passed_abroad=bool(rivals) and _passes_abroad(seat, card, rivals, plant),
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


def _sit(trials: Sequence[Trial], solver: Solver) -> Sitting:
    judgements: dict[Place, Judgement] = {}

    def watched(trial: Trial, index: int, turn: int) -> Trial:
        def judge(shown: Sequence[Solution]) -> Check | Trial:
            kept = [solution.copy() for solution in shown]  # a judge may write to its own
            said = trial.judge(shown)
            judgements[index, turn] = Judgement(trial, kept, said)
            return watched(said, index, turn + 1) if isinstance(said, Trial) else said

        return replace(trial, judge=judge)

    plan = [watched(trial, index, 0) for index, trial in enumerate(trials)]
    return Sitting(examine(plan, solver, reference, replays=False), judgements)


def _caught_in_disguise(rival: Sitting, target: Sitting) -> bool:
    def disguised(place: Place, shown: Sequence[Solution]) -> list[Solution]:
        others = target.judgements[place].shown if place in target.judgements else ()
        models = [*others, *[None] * len(shown)]
        return [own.disguised_as(model) for own, model in zip(shown, models, strict=False)]

    failures = {place: each for place, each in rival.judgements.items() if each.failed}
    return not failures or any(
        each.stands(disguised(place, each.shown)) for place, each in failures.items()
    )


def _passed_in_part(rival: Sitting, target: Sitting) -> bool:
    failures = {place: each for place, each in rival.judgements.items() if each.failed}
    return bool(failures) and all(
        place in target.judgements
        and forgives(each.trial, each.said, each.shown, target.judgements[place].shown)
        for place, each in failures.items()
    )


def _passes(trials: Sequence[Trial], solver: Solver, likely: set[str]) -> bool:
    """Whether the plan passes the solver. The trials that are `likely` to fail go first."""

    def cost(trial: Trial) -> tuple[bool, int]:
        return trial.id not in likely, sum(run.steps for run in trial.runs)

    passed = False
    for trial in sorted(trials, key=cost):
        (check,) = examine([trial], solver, reference, replays=False)
        if check.outcome in ("fail", "inconclusive"):
            return False
        passed |= check.outcome == "pass"
    return passed


def _passes_abroad(seat: Seat, card: Card, rivals: Sequence[Rival], plant: Plant) -> bool:
    host = controls(card).stranger(card)
    plan = _plan(seat, host.card, "short")
    return all(_passes(plan, plant(rival.item, host), rival.sitting.failed) for rival in rivals)


def _own(trials: Iterable[Trial]) -> list[BaseRun]:
    return [run for trial in trials for run in trial.runs if not run.engine]


def _outside(card: Card, trials: Sequence[Trial], target: Sitting) -> dict[str, str]:
    """Every planned start is looked at, and the whole of each motion that was heard."""
    motions: list[tuple[str, BaseRun, Solution | None]] = [
        (trial.id, run, None) for trial in trials for run in trial.runs
    ]
    for each in target.judgements.values():
        for run, shown in zip(each.trial.runs, each.shown, strict=True):
            motions.append((each.trial.id, run, shown))
    outside = {}
    for id, run, motion in motions:
        if not (run.engine or run.optional) and run.excess(card, motion):
            outside[id] = run.excess(card, motion)
    return outside
