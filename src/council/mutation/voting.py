"""One seat's outcome for every check on every item of a shard, with no early exit."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from council.contract.card import Card
from council.contract.parts import controls
from council.contract.seat import Seat
from council.contract.solver import Solver
from council.mutation import bench
from council.mutation.ballot import Ballot, Letters, Part, References, letters
from council.mutation.bench import Baseline
from council.mutation.isolation import Lost
from council.mutation.records import FAILED, Item, Labels, Votes, merged
from council.mutation.roster import mutants, plant, twin_of, wrapper_of
from council.mutation.shards import Shard

Asked = Sequence[tuple[Item, bool]]  # each item, and whether it has faced the first shard's scenes
Entry = tuple[
    Callable[[], Solver], list[Part] | None
]  # a solver to make, and the parts to put to it


def vote(card: Card, seat: Seat, shard: Shard, labels: Sequence[Labels], cache: Path) -> Votes:
    """`labels` are those of the shards that `shard.labels` names, in that order."""
    done = {label.item.id for label in labels[0].labels if label.voted} if shard.after else set()
    asked = [(label.item, label.item.id in done) for label in merged(labels) if label.voted]
    return bench.in_session(
        partial(_source if shard.source else _wrapped, card, seat, shard, asked, cache)
    )


def _parts(ballot: Ballot, shard: Shard) -> list[Part]:
    parts = [part for part in ballot.parts if shard.runs(part.features)]
    for part in parts:
        part.prepare()
    return parts


def _found(parts: Sequence[Part], baselines: Sequence[Baseline[Letters]]) -> list[Letters]:
    return [
        part.lost(base.result) if isinstance(base.result, Lost) else base.result
        for part, base in zip(parts, baselines, strict=True)
    ]


def _source(card: Card, seat: Seat, shard: Shard, asked: Asked, cache: Path) -> Votes:
    ballot = Ballot(seat, card, References())
    parts = _parts(ballot, shard)
    runner = bench.Mutants(card, shard, parts, cache)
    parent = _found(parts, runner.baselines)
    by_id = {mutant.id: mutant for mutant in mutants(runner.sources)}
    late = [n for n, part in enumerate(parts) if shard.is_late(part.features)]
    jobs = [(by_id[item.id], late if done else range(len(parts))) for item, done in asked]
    rows = {}
    for (mutant, among), found in zip(jobs, runner.run(jobs), strict=True):
        if isinstance(found, Lost):  # it ended its own process, which is no seat's catch
            found = {n: parts[n].lost(Lost.runaway) for n in among}
        rows[mutant.id] = letters(ballot.checks, (found.get(n, parent[n]) for n in among))
    own = letters(ballot.checks, parent)
    return Votes(seat=seat.name, shard=shard.name, checks=ballot.checks, parent=own, rows=rows)


def _wrapped(card: Card, seat: Seat, shard: Shard, asked: Asked, cache: Path) -> Votes:
    poll = _Poll(card, seat, shard, cache)
    failed = [id for id, letter in zip(poll.checks, poll.own, strict=True) if letter in FAILED]
    if failed or any(item.kind == "twin" for item, _ in asked):
        bench.open_textbook(card, cache)
    rows = poll.rows({item.id: poll.entry(item, done) for item, done in asked})
    votes = Votes(seat=seat.name, shard=shard.name, checks=poll.checks, parent=poll.own, rows=rows)
    if not (failed and shard.final):
        return votes
    solver = controls(card).stand_in(card)
    parts = poll.parts_for(solver.card, only=failed)
    lesions = (item for item, _ in asked if item.kind != "twin")
    borrowed = poll.rows({item.id: (partial(plant, item, solver), parts) for item in lesions})
    (own,) = poll.rows({"": (lambda: solver, parts)}).values()
    return votes.model_copy(update={"stand_in": own, "stand_in_rows": borrowed})


class _Poll:
    """Takes a seat's votes on the parent, on its wrappers, and on solvers with other cards."""

    def __init__(self, card: Card, seat: Seat, shard: Shard, cache: Path) -> None:
        self._seat, self._shard, self._references = seat, shard, References()
        ballot = Ballot(seat, card, self._references)
        self.checks, parts = ballot.checks, _parts(ballot, shard)
        self._plans: dict[object, list[Part] | None] = {(card.model_dump_json(), None): parts}
        self._parent = parent = bench.open_parent(card, cache)
        baselines = {part: bench.baseline(part, bench.within(shard, parent)) for part in parts}
        self.own = letters(self.checks, _found(parts, list(baselines.values())))
        self._lost = {part for part, base in baselines.items() if isinstance(base.result, Lost)}
        self._reader = bench.Remembering(parent, (run.posed for p in parts for run in p.runs))
        self._reader.learn(part for part in parts if part not in self._lost)

    def entry(self, item: Item, done: bool) -> Entry:
        card = self._parent.card
        if item.kind == "twin":
            twin = twin_of(item, card)
            card, make = twin.card, partial(twin.make, self._parent)
        else:
            wrapper = wrapper_of(item, card)
            inner = self._reader if wrapper.reads_only else self._parent
            make = partial(wrapper.around, inner, card)
        parts = self.parts_for(card)
        if parts and done:
            parts = [part for part in parts if self._shard.is_late(part.features)]
        return make, parts

    def parts_for(self, card: Card, only: Sequence[str] | None = None) -> list[Part] | None:
        """None where the seat cannot plan for that card."""
        key = card.model_dump_json(), only and tuple(only)
        if key not in self._plans:
            self._plans[key] = None
            with suppress(Exception):
                ballot = Ballot(self._seat, card, self._references, only)
                self._plans[key] = _parts(ballot, self._shard)
        return self._plans[key]

    def rows(self, entries: Mapping[str, Entry]) -> dict[str, str]:
        works = {id: partial(self._answer, make, ps) for id, (make, ps) in entries.items() if ps}
        found = dict(zip(works, bench.wrapping(self._parent, list(works.values())), strict=True))
        return {id: self._row(parts, found.get(id, [])) for id, (_, parts) in entries.items()}

    def _answer(self, make: Callable[[], Solver], parts: list[Part]) -> list[Letters]:
        solver = bench.within(self._shard, make())
        return [part.lost(Lost.runaway) if part in self._lost else part(solver) for part in parts]

    def _row(self, parts: list[Part] | None, found: list[Letters] | Lost) -> str:
        if parts is None:
            return "I" * len(self.checks)
        if isinstance(found, Lost):
            found = [part.lost(Lost.runaway) for part in parts]
        return letters(self.checks, found)
