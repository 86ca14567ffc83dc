"""A seat's short plan, in parts that can be run or skipped one by one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from council.contract.card import Card
from council.contract.check import Check
from council.contract.controls import features_of
from council.contract.examine import examine
from council.contract.run import BaseRun, Solution
from council.contract.seat import Seat, Trial
from council.contract.solver import Solver
from council.mutation.isolation import Lost
from council.mutation.records import (
    BROKE,
    FAIL,
    INCONCLUSIVE,
    LETTERS,
    NOT_APPLICABLE,
    worst_letter,
)
from council.mutation.shards import late_feature
from council.transports.load import reference

Letters = dict[str, str]  # by check id
_JUDGED = {outcome: Check(outcome=outcome, message="") for outcome in LETTERS}


class References:
    """Each foreign run is computed once, whichever plan asks for it."""

    def __init__(self) -> None:
        self._by_run: dict[BaseRun, Solution] = {}
        self._by_content: dict[str, Solution] = {}

    def __call__(self, run: BaseRun) -> Solution:
        if run not in self._by_run:
            key = repr((run.to_json(), run.settings, run.engine))
            if key not in self._by_content:
                self._by_content[key] = reference(run)
            self._by_run[run] = self._by_content[key]
        return self._by_run[run].copy()  # since a judge may write to it


@dataclass(frozen=True, eq=False)
class Part:
    """Trials that share runs or batches. Nothing outside a part bears on its outcomes."""

    trials: tuple[Trial, ...]
    references: References

    @property
    def runs(self) -> list[BaseRun]:
        runs: list[BaseRun] = []
        for trial in self.trials:
            runs += trial.runs
        return runs

    @property
    def features(self) -> frozenset[str]:
        return features_of(self.runs)

    @property
    def steps(self) -> int:
        return sum(run.steps for run in set(self.runs) if not run.engine)

    @property
    def costly(self) -> bool:
        return all(trial.costly for trial in self.trials)

    def is_settled(self, so_far: Collection[Letters]) -> bool:
        """Whether other parts have failed all its checks. No letter is worse than that."""
        return all(any(each.get(trial.id) == FAIL for each in so_far) for trial in self.trials)

    @cached_property
    def _numbered(self) -> list[Trial]:
        """Each under an id of its own, so that none hides another's breakdown."""
        return [replace(trial, id=str(number)) for number, trial in enumerate(self.trials)]

    def prepare(self) -> None:
        """Compute the references now, so that every child inherits them."""
        for run in self.runs:
            if run.engine:
                self.references(run)

    def __call__(self, solver: Solver) -> Letters:
        checks = examine(self._numbered, solver, self.references, replays=False)
        found: Letters = {}
        for trial, check in zip(self.trials, checks, strict=True):
            broke = check.outcome == "fail" and check.reason is not None
            letter = BROKE if broke else LETTERS[check.outcome]
            found[trial.id] = worst_letter([letter, found.get(trial.id, NOT_APPLICABLE)])
        return found

    def lost(self, reason: Lost) -> Letters:
        """The parent's letters, where its process gave no answer."""
        if reason is Lost.crashed:
            return {trial.id: BROKE for trial in self.trials}
        return self.undecided()

    def undecided(self) -> Letters:
        """An item's letters, where its process gave no answer. That is no seat's catch."""
        return {trial.id: INCONCLUSIVE for trial in self.trials}


class Ballot:
    def __init__(
        self, seat: Seat, card: Card, references: References, only: Iterable[str] | None = None
    ) -> None:
        """`only` names the checks to keep."""
        trials = list(seat.plan(card, "short"))
        self.checks = list(dict.fromkeys(trial.id for trial in trials))
        if only is not None:
            wanted = set(only)
            trials = [trial for trial in trials if trial.id in wanted]
        guarded = [replace(trial, judge=partial(_judge, trial)) for trial in trials]
        groups = _groups(guarded, late_feature(card))
        parts = [Part(tuple(group), references) for group in groups]
        # A cheap one may settle a dear one.
        self.parts = sorted(parts, key=lambda part: (part.costly, part.steps))


def letters(checks: Sequence[str], parts: Iterable[Mapping[str, str]]) -> str:
    """One letter for each check: the worst that any part gave it."""
    parts = list(parts)
    found = ""
    for check in checks:
        found += worst_letter(part.get(check, NOT_APPLICABLE) for part in parts)
    return found


def _judge(trial: Trial, solutions: Sequence[Solution]) -> Check | Trial:
    """The judge's bare outcome. One that raises on a wild motion has caught nothing."""
    try:
        result = trial.judge(solutions)
    except Exception:
        return _JUDGED["inconclusive"]
    if isinstance(result, Trial):
        return replace(result, judge=partial(_judge, result))
    return _JUDGED[result.outcome]


class _TrialGroup(NamedTuple):
    batches: set[object]
    trials: list[Trial]


def _groups(trials: Sequence[Trial], late: str | None) -> list[list[Trial]]:
    """Trials that could share a batch go together, unless only one has the `late` feature."""
    groups: list[_TrialGroup] = []
    for trial in trials:
        batches = _batches(trial, late)
        touched = [group for group in groups if group.batches & batches]
        groups = [group for group in groups if not group.batches & batches]
        members = []
        for group in touched:
            batches |= group.batches
            members += group.trials
        groups.append(_TrialGroup(batches, [*members, trial]))
    return [sorted(group.trials, key=trials.index) for group in groups]


def _batches(trial: Trial, late: str | None) -> set[object]:
    """A key for each batch that the trial's runs could join. Trials with no run share one."""
    if not trial.runs:
        return {None}
    is_late = late in features_of(trial.runs)
    return {(is_late, run.batch) for run in trial.runs}
