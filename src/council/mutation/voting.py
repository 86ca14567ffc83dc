"""One seat's outcome for every check on every item of a shard, with no early exit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache as memoised
from functools import partial
from pathlib import Path

from council.contract.card import Card
from council.contract.seat import Seat
from council.contract.solver import Solver
from council.mutation import bench
from council.mutation.ballot import Ballot, Letters, Part, References, letters
from council.mutation.bench import Baseline
from council.mutation.isolation import Lost, planted
from council.mutation.records import BROKE, Item, Labels, Votes, merged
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


def _parts(ballot: Ballot, shard: Shard, done: bool = False) -> list[Part]:
    parts = [part for part in ballot.parts if (shard.final if part.contact else not done)]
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
    references = References()
    ballot = Ballot(seat, card, references)
    checks, parts = ballot.checks, _parts(ballot, shard)
    parent = bench.open_parent(card, cache)
    baselines = [bench.baseline(part, bench.within(shard, parent)) for part in parts]
    own = letters(checks, _found(parts, baselines))
    lost = [p for p, b in zip(parts, baselines, strict=True) if isinstance(b.result, Lost)]
    failed = [id for id, letter in zip(checks, own, strict=True) if letter in ("F", BROKE)]
    if failed or any(item.kind == "twin" for item, _ in asked):
        bench.open_textbook(card, cache)
    reader = bench.Remembering(parent, (scene for part in parts for scene in part.scenes))
    reader.learn(part for part in parts if part not in lost and (part.contact or not shard.after))

    @memoised
    def ballot_for(own_card: str) -> Ballot:
        twin_card = Card.model_validate_json(own_card)
        return ballot if twin_card == card else Ballot(seat, twin_card, references)

    def row(make: Callable[[], Solver], chosen: Sequence[Part]) -> str:
        def answer() -> list[Letters]:
            solver = bench.within(shard, make())
            return [part.lost(Lost.runaway) if part in lost else part(solver) for part in chosen]

        found = planted(answer, 10 * bench.patience(baselines)) if chosen else []
        return letters(
            checks, [p.lost(Lost.runaway) for p in chosen] if isinstance(found, Lost) else found
        )

    rows = {}
    for item, done in asked:
        if item.kind == "twin":
            twin = twin_of(item, card)
            plan, make = ballot_for(twin.card.model_dump_json()), partial(twin.make, parent)
        else:
            wrapper = wrapper_of(item, card)
            inner = reader if wrapper.reads_only else parent
            plan, make = ballot, partial(wrapper.around, inner, card)
        rows[item.id] = row(make, _parts(plan, shard, done))
    votes = Votes(seat=seat.name, shard=shard.name, checks=checks, parent=own, rows=rows)
    if not (failed and shard.final):
        return votes
    substitute = stand_in(card)
    theirs = _parts(Ballot(seat, substitute.card, references, only=failed), shard)
    solver = substitute.make(None)
    borrowed = {
        item.id: row(partial(plant, item, solver), theirs)
        for item, _ in asked
        if item.kind != "twin"
    }
    update = {"stand_in": row(lambda: solver, theirs), "stand_in_rows": borrowed}
    return votes.model_copy(update=update)
