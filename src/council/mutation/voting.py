"""One seat's outcome for every check on every item of a shard."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence, Set
from functools import partial
from pathlib import Path
from typing import NamedTuple

from council.contract.card import Card
from council.contract.parts import controls
from council.contract.seat import Seat
from council.contract.solver import Solver
from council.mutation.ballot import Ballot, Letters, Part, References, letters
from council.mutation.clock import within
from council.mutation.isolation import Lost
from council.mutation.parent import (
    Baseline,
    baseline,
    in_session,
    open_parent,
    open_textbook,
    run_wrapped,
)
from council.mutation.records import FAIL, FAILED, INCONCLUSIVE, PASS, Item, Labels, Votes, merged
from council.mutation.remembering import Remembering
from council.mutation.roster import mutants, plant, twin_of, wrapper_of
from council.mutation.runner import MutantRequest, MutantRunner
from council.mutation.shards import Shard

# A convention: code that at most so many of a plan's other parts run is put to the costly ones too.
_SELDOM = 2
# A convention. The labeller has seen each of these mutants answer, so one that is stopped may only
# be slow, and a real examination would wait for it.
_PATIENCE = 5


class _VoteRequest(NamedTuple):
    item: Item
    late_only: bool  # it has faced the first shard's scenes already


class _Candidate(NamedTuple):
    """A solver for the seat to vote on."""

    make: Callable[[], Solver]
    parts: list[Part] | None  # to put to it. None where the seat cannot plan for its card


class _PlanKey(NamedTuple):
    card: str  # as JSON
    only: tuple[str, ...] | None = None  # the checks that are kept, if not all


def vote(
    card: Card,
    seat: Seat,
    shard: Shard,
    labels: Sequence[Labels],
    cache: Path,
    *,
    until_caught: bool = False,
) -> Votes:
    """`labels` are those of the shards that `shard.labels` names, in that order.

    `until_caught` is for a few boundary faults, of which it only matters whether the seat fires.
    """
    voted_before = set()
    if shard.after:
        voted_before = {label.item.id for label in labels[0].labels if label.voted}
    items = [label.item for label in merged(labels) if label.voted]
    requests = [_VoteRequest(item, late_only=item.id in voted_before) for item in items]
    if shard.source:
        return in_session(partial(_vote_on_source, card, seat, shard, requests, cache))
    return in_session(partial(_vote_on_wrapped, card, seat, shard, requests, cache, until_caught))


def _prepared_parts(ballot: Ballot, shard: Shard) -> list[Part]:
    parts = [part for part in ballot.parts if shard.runs(part.features)]
    for part in parts:
        part.prepare()
    return parts


def _usual(parts: Sequence[Part]) -> list[Part]:
    """All but the costly ones, which no boundary fault faces."""
    return [part for part in parts if not part.costly]


def _parent_letters(parts: Sequence[Part], baselines: Sequence[Baseline[Letters]]) -> list[Letters]:
    found = []
    for part, base in zip(parts, baselines, strict=True):
        if isinstance(base.result, Lost):
            found.append(part.lost(base.result))
        else:
            found.append(base.result)
    return found


def _spares(
    parts: Sequence[Part], passed: Set[str], so_far: Collection[Letters | Lost], number: int
) -> bool:
    """A costly part is not spent on a mutant that the seat has caught already.

    A part that is spared keeps the parent's outcome, so a check's own count is a lower bound.
    """
    answered = [each for each in so_far if not isinstance(each, Lost)]
    if parts[number].costly:
        for found in answered:
            if any(found.get(check) == FAIL for check in passed):
                return True
    return parts[number].is_settled(answered)


def _vote_on_source(
    card: Card, seat: Seat, shard: Shard, requests: Sequence[_VoteRequest], cache: Path
) -> Votes:
    ballot = Ballot(seat, card, References())
    parts = _prepared_parts(ballot, shard)
    passed: set[str] = set()  # the checks that the parent passes, once its baselines are known
    runner = MutantRunner(card, shard, parts, cache, partial(_spares, parts, passed), _PATIENCE)
    on_parent = _parent_letters(parts, runner.baselines)
    parent_row = letters(ballot.checks, on_parent)
    for check, letter in zip(ballot.checks, parent_row, strict=True):
        if letter == PASS:
            passed.add(check)

    by_id = {mutant.id: mutant for mutant in mutants(runner.sources)}
    every_part = range(len(parts))
    late_parts = [number for number in every_part if shard.is_late(parts[number].features)]
    costly = {number for number in every_part if parts[number].costly}
    to_run = []
    for request in requests:
        mutant = by_id[request.item.id]
        numbers = late_parts if request.late_only else every_part
        if len(runner.tasks_running(mutant) - costly) > _SELDOM:
            numbers = [number for number in numbers if number not in costly]
        to_run.append(MutantRequest(mutant, numbers))

    rows = {}
    for asked, found in zip(to_run, runner.run(to_run), strict=True):
        on_mutant = []
        for number in asked.tasks:
            # A part that never reaches the site keeps the parent's outcome.
            result = found if isinstance(found, Lost) else found.get(number, on_parent[number])
            on_mutant.append(parts[number].undecided() if isinstance(result, Lost) else result)
        rows[asked.mutant.id] = letters(ballot.checks, on_mutant)
    return Votes(
        seat=seat.name,
        shard=shard.name,
        checks=ballot.checks,
        parent=parent_row,
        rows=rows,
        unreached=runner.unreached(),
    )


def _vote_on_wrapped(
    card: Card,
    seat: Seat,
    shard: Shard,
    requests: Sequence[_VoteRequest],
    cache: Path,
    until_caught: bool,
) -> Votes:
    poll = _Poll(card, seat, shard, cache, until_caught)
    on_parent = dict(zip(poll.checks, poll.parent_row, strict=True))
    failed = [check for check in poll.checks if on_parent[check] in FAILED]
    items = [request.item for request in requests]
    if failed or any(item.kind == "twin" for item in items):
        open_textbook(card, cache)
    rows = poll.rows({request.item.id: poll.candidate(request) for request in requests})
    votes = Votes(
        seat=seat.name, shard=shard.name, checks=poll.checks, parent=poll.parent_row, rows=rows
    )
    if not (failed and shard.final):
        return votes

    # A check that the parent fails can catch nothing in it, so it is measured on a stand-in.
    stand_in = controls(card).stand_in(card)
    parts = poll.parts_for(stand_in.card, only=tuple(failed))
    faults = [item for item in items if item.kind != "twin"]
    candidates = {item.id: _Candidate(partial(plant, item, stand_in), parts) for item in faults}
    stand_in_rows = poll.rows(candidates)
    (stand_in_row,) = poll.rows({"stand-in": _Candidate(lambda: stand_in, parts)}).values()
    return votes.model_copy(update={"stand_in": stand_in_row, "stand_in_rows": stand_in_rows})


class _Poll:
    """Takes a seat's votes on the parent, on its wrappers, and on solvers with other cards."""

    def __init__(
        self, card: Card, seat: Seat, shard: Shard, cache: Path, until_caught: bool
    ) -> None:
        self._seat = seat
        self._shard = shard
        self._references = References()
        ballot = Ballot(seat, card, self._references)
        self.checks = ballot.checks
        parts = _prepared_parts(ballot, shard)
        self._plans: dict[_PlanKey, list[Part] | None] = {_PlanKey(card.model_dump_json()): parts}

        self._parent = open_parent(card, cache)
        baselines = [baseline(part, within(shard, self._parent)) for part in parts]
        self.parent_row = letters(self.checks, _parent_letters(parts, baselines))
        self._decisive: set[str] = set()  # the checks whose failure ends an item's vote
        if until_caught and set(self.parent_row).isdisjoint(FAILED):
            on_parent = zip(self.checks, self.parent_row, strict=True)
            self._decisive = {check for check, letter in on_parent if letter == PASS}
        self._lost_by_parent: set[Part] = set()
        for part, base in zip(parts, baselines, strict=True):
            if isinstance(base.result, Lost):
                self._lost_by_parent.add(part)

        usual = _usual(parts)
        problems = []
        for part in usual:
            problems += [run.posed for run in part.runs]
        self._remembering = Remembering(self._parent, problems)
        # A fault in a term that a scene lacks leaves that scene as it is.
        self._remembering_plan = Remembering(self._parent, problems, room=0)
        if not until_caught:
            self._remembering.learn(part for part in usual if part not in self._lost_by_parent)

    def candidate(self, request: _VoteRequest) -> _Candidate:
        card = self._parent.card
        if request.item.kind == "twin":
            twin = twin_of(request.item, card)
            make = partial(twin.make, self._parent)
            parts = self.parts_for(twin.card)
        else:
            wrapper = wrapper_of(request.item, card)
            inner = self._remembering if wrapper.reads_only else self._remembering_plan
            make = partial(wrapper.around, inner, card)
            parts = _usual(self.parts_for(card) or []) or None
        if parts and request.late_only:
            parts = [part for part in parts if self._shard.is_late(part.features)]
        return _Candidate(make, parts)

    def parts_for(self, card: Card, only: tuple[str, ...] | None = None) -> list[Part] | None:
        """None where the seat cannot plan for that card."""
        key = _PlanKey(card.model_dump_json(), only)
        if key not in self._plans:
            try:
                ballot = Ballot(self._seat, card, self._references, only)
                self._plans[key] = _prepared_parts(ballot, self._shard)
            except Exception:
                self._plans[key] = None
        return self._plans[key]

    def rows(self, candidates: Mapping[str, _Candidate]) -> dict[str, str]:
        """The letters of each candidate, under the same keys."""
        works = {}
        for key, candidate in candidates.items():
            if candidate.parts:
                works[key] = partial(self._answer, candidate.make, candidate.parts)
        answers = run_wrapped(self._parent, list(works.values()))
        found = dict(zip(works, answers, strict=True))
        rows = {}
        for key, candidate in candidates.items():
            rows[key] = self._row(candidate.parts, found.get(key, []))
        return rows

    def _answer(self, make: Callable[[], Solver], parts: list[Part]) -> list[Letters]:
        solver = within(self._shard, make())
        found: list[Letters] = []
        for part in parts:
            if part in self._lost_by_parent:
                found.append(part.undecided())
            elif not part.is_settled(found):
                found.append(part(solver))
                if any(found[-1].get(check) in FAILED for check in self._decisive):
                    break
        return found

    def _row(self, parts: list[Part] | None, found: list[Letters] | Lost) -> str:
        if parts is None:
            return INCONCLUSIVE * len(self.checks)
        if isinstance(found, Lost):
            found = [part.undecided() for part in parts]
        return letters(self.checks, found)
