"""One seat's outcome for every check on every item of a shard, with no early exit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from council.contract.card import Card
from council.contract.seat import Seat
from council.contract.solver import Solver
from council.mutation import bench
from council.mutation.ballot import Ballot, Letters, Part, References, letters
from council.mutation.bench import Baseline
from council.mutation.isolation import Lost, planted
from council.mutation.records import FAILED, Item, Labels, Votes, merged
from council.mutation.roster import mutants, plant, twin_of, wrapper_of
from council.mutation.shards import Shard
from council.mutation.twins import stand_in

Asked = Sequence[tuple[Item, bool]]  # each item, and whether it has faced the smooth scenes already


def vote(card: Card, seat: Seat, shard: Shard, labels: Sequence[Labels], cache: Path) -> Votes:
    """`labels` are those of the shards that `shard.labels` names, in that order."""
    done = {label.item.id for label in labels[0].labels if label.voted} if shard.after else set()
    asked = [(label.item, label.item.id in done) for label in merged(labels) if label.voted]
    return bench.in_session(
        partial(_source if shard.source else _wrapped, card, seat, shard, asked, cache)
    )


def _parts(ballot: Ballot, shard: Shard) -> list[Part]:
    parts = [part for part in ballot.parts if shard.final or not part.contact]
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
    touching = [n for n, part in enumerate(parts) if part.contact]
    rows = {}
    for item, done in asked:
        among = touching if done else range(len(parts))
        found = runner.run(by_id[item.id], among)
        if isinstance(found, Lost):  # it ended its own process, which is no seat's catch
            found = {n: parts[n].lost(Lost.runaway) for n in among}
        rows[item.id] = letters(ballot.checks, (found.get(n, parent[n]) for n in among))
    own = letters(ballot.checks, parent)
    return Votes(seat=seat.name, shard=shard.name, checks=ballot.checks, parent=own, rows=rows)


def _wrapped(card: Card, seat: Seat, shard: Shard, asked: Asked, cache: Path) -> Votes:
    poll = _Poll(card, seat, shard, cache)
    failed = [id for id, letter in zip(poll.checks, poll.own, strict=True) if letter in FAILED]
    if failed or any(item.kind == "twin" for item, _ in asked):
        bench.open_textbook(card, cache)
    rows = {item.id: poll.on_item(item, done) for item, done in asked}
    votes = Votes(seat=seat.name, shard=shard.name, checks=poll.checks, parent=poll.own, rows=rows)
    if not (failed and shard.final):
        return votes
    solver = stand_in(card).make(None)
    parts = poll.parts_for(solver.card, only=failed)
    lesions = (item for item, _ in asked if item.kind != "twin")
    borrowed = {item.id: poll.row(partial(plant, item, solver), parts) for item in lesions}
    update = {"stand_in": poll.row(lambda: solver, parts), "stand_in_rows": borrowed}
    return votes.model_copy(update=update)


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
        # A twin's plan may be longer than the parent's, and its solver slower.
        self._seconds = 10 * bench.patience(baselines.values())
        self._reader = bench.Remembering(parent, (run.scene for p in parts for run in p.runs))
        self._reader.learn(part for part in parts if part not in self._lost)

    def on_item(self, item: Item, done: bool) -> str:
        card = self._parent.card
        if item.kind == "twin":
            twin = twin_of(item, card)
            card, make = twin.card, partial(twin.make, self._parent)
        else:
            wrapper = wrapper_of(item, card)
            inner = self._reader if wrapper.reads_only else self._parent
            make = partial(wrapper.around, inner, card)
        return self.row(make, self.parts_for(card), done)

    def parts_for(self, card: Card, only: Sequence[str] | None = None) -> list[Part] | None:
        """None where the seat cannot plan for that card."""
        key = card.model_dump_json(), only and tuple(only)
        if key not in self._plans:
            self._plans[key] = None
            with suppress(Exception):
                ballot = Ballot(self._seat, card, self._references, only)
                self._plans[key] = _parts(ballot, self._shard)
        return self._plans[key]

    def row(self, make: Callable[[], Solver], parts: list[Part] | None, done: bool = False) -> str:
        if parts is None:
            return "I" * len(self.checks)
        chosen = [part for part in parts if part.contact or not done]
        unanswered = {part: part.lost(Lost.runaway) for part in chosen}

        def answer() -> list[Letters]:
            solver = bench.within(self._shard, make())
            return [unanswered[part] if part in self._lost else part(solver) for part in chosen]

        found = planted(answer, self._seconds) if chosen else []
        return letters(self.checks, unanswered.values() if isinstance(found, Lost) else found)
