"""Every item that is planted for a solver. It follows from the card and the sources alone."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from council.contract.card import Card
from council.contract.controls import LADDER, Fault, Twin, draw
from council.contract.parts import controls
from council.contract.solver import Solver
from council.contract.wrapper import Wrapper
from council.mutation.records import LARGE, Item
from council.mutation.shards import BOUNDARY, SOURCE, Shard, late_feature
from council.mutation.sources import Mutant, Sources

# The default budgets, in steps.
PLAIN, BATCHING, COMPILED = 2_200_000, 8_000_000, 100_000_000
# How a budget is shared among source mutants, boundary faults, and twins made of the parent.
SOURCE_SHARE, BOUNDARY_SHARE, TWIN_SHARE = 0.68, 0.29, 0.03
LATE_SHARE = 0.07  # of the source mutants, for the files of the feature that divides the shards

HELD_OUT_SITES = 0.15
HELD_OUT_OPERATORS = ("comparison", "emptied")
OTHER_RUNGS = 0.12  # how often a source ladder is drawn whole, against its rung of `LARGE` alone


@dataclass(frozen=True)
class Roster:
    items: list[Item]
    population: int  # the faults that the sample was drawn from


def roster(card: Card, steps: int | None = None, shard: Shard | None = None) -> Roster:
    """The items of one shard, or of all."""
    if shard is None:
        source, wrapped = (roster(card, steps, whole) for whole in (SOURCE, BOUNDARY))
        return Roster(source.items + wrapped.items, source.population + wrapped.population)
    sources = Sources(card)
    if steps is None:
        steps = default_steps(card, sources)
    count = steps / controls(card).item_steps
    return _source(card, sources, count, shard) if shard.source else _wrapped(card, count)


def default_steps(card: Card, sources: Sources) -> int:
    """A solver counts as fast by what it is, never by a timing, so that results repeat."""
    if card.library or sources.compiled:
        return COMPILED
    return BATCHING if sources.batches else PLAIN


def plant(item: Item, solver: Solver) -> Solver:
    """The solver with a boundary fault, or a decoy of it, or a twin with its own card."""
    card = solver.card
    if item.kind == "twin":
        return twin_of(item, card).make(solver)
    return wrapper_of(item, card).around(solver, card)


def wrapper_of(item: Item, card: Card) -> Wrapper:
    if item.kind == "decoy":
        return controls(card).decoys(card)[item.family].wrapper
    fault = next(fault for fault in controls(card).faults(card) if _site(fault) == item.site)
    return fault.make(card, item.size or 0)


def twin_of(item: Item, card: Card) -> Twin:
    own = controls(card)
    made = own.wrapped_twins(card) if item.wraps_parent else own.textbook_twins(card, True)
    return next(twin for twin in made if twin.name == item.text)


def lesion(fault: Fault, size: float) -> Item:
    return Item(
        id=f"{_site(fault)}@{size:g}",
        kind="boundary",
        family=fault.family,
        site=_site(fault),
        text=fault.text.format(f"{size:g}"),
        size=size,
        feature=fault.feature,
        held_out=draw(f"held out {_site(fault)}") < HELD_OUT_SITES,
    )


def mutants(sources: Sources) -> Iterator[Mutant]:
    for file, site in sources.sites:
        for number, edit in enumerate(site.choice.edits):
            for size in LADDER if edit.family == "scale" else (None,):
                yield Mutant(file, site, number, size)


def source_item(mutant: Mutant) -> Item:
    held_out = draw(f"held out {mutant.place}") < HELD_OUT_SITES
    return Item(
        id=mutant.id,
        kind="source",
        family=mutant.family,
        site=mutant.place,
        text=mutant.diff,
        size=mutant.size,
        file=mutant.file,
        held_out=held_out or mutant.family in HELD_OUT_OPERATORS,
    )


def _source(card: Card, sources: Sources, count: float, shard: Shard) -> Roster:
    count *= SOURCE_SHARE
    every = list(mutants(sources))
    pools = [(every, count)]
    if late_feature(card):
        # Each is drawn from apart, so that an edit of the late files leaves the first draw alone.
        early = [mutant for mutant in every if mutant.file not in sources.late_files]
        late = [mutant for mutant in every if mutant.file in sources.late_files]
        pools = [(early, count * (1 - LATE_SHARE))]
        if shard.final:
            pools.append((late, count * LATE_SHARE))
    drawn = [mutant for pool, share in pools for mutant in _stratified(pool, round(share))]
    return Roster(list(map(source_item, drawn)), sum(len(pool) for pool, _ in pools))


def _stratified(pool: Iterable[Mutant], count: int) -> list[Mutant]:
    """A systematic sample, in which each file and operator has its share and ladders stay whole."""
    strata = defaultdict(list)
    for mutant in pool:
        strata[mutant.file, mutant.family, mutant.size].append(mutant)
    ranked = []
    for (file, family, size), members in strata.items():
        weight = 1 if size in (None, LARGE) else OTHER_RUNGS
        members.sort(key=lambda mutant: draw(f"{mutant.place} {mutant.edit}"))
        for rank, mutant in enumerate(members):
            ranked.append(((rank + draw(f"{file} {family}")) / (len(members) * weight), mutant))
    return [mutant for _, mutant in sorted(ranked, key=lambda pair: pair[0])[:count]]


def _wrapped(card: Card, count: float) -> Roster:
    faults = controls(card).faults(card)
    share = BOUNDARY_SHARE if card.python else 1 - TWIN_SHARE
    drawn = _ladders(card, faults, count * share)
    items = [lesion(fault, size) for fault in drawn for size in fault.sizes]
    own = controls(card)
    wrapped = itertools.islice(own.wrapped_twins(card), round(count * TWIN_SHARE))
    items += [_twin_item(twin, wraps_parent=True) for twin in wrapped]
    textbook = own.textbook_twins(card, count * own.item_steps > BATCHING)
    items += [_twin_item(twin, wraps_parent=False) for twin in textbook]
    for name, decoy in own.decoys(card).items():
        id = f"decoy/{name}"
        items.append(Item(id=id, kind="decoy", family=name, site=id, text=decoy.text))
    return Roster(items, sum(len(fault.sizes) for fault in faults))


def _twin_item(twin: Twin, wraps_parent: bool) -> Item:
    id = f"twin/{twin.name}"
    return Item(
        id=id, kind="twin", family=twin.family, site=id, text=twin.name, wraps_parent=wraps_parent
    )


def _ladders(card: Card, faults: Sequence[Fault], count: float) -> list[Fault]:
    """Those that only change the read-out and so cost no steps, one of each other family, and then
    as many as `count` pays for, by turns among the families."""
    drawn = [fault for fault in faults if fault.make(card, LARGE).reads_only]
    waiting = sorted(set(faults) - set(drawn), key=lambda fault: draw(_site(fault)))
    while waiting:
        families = [fault.family for fault in drawn]
        fault = min(waiting, key=lambda fault: families.count(fault.family))
        count -= len(fault.sizes)
        if count < 0 and fault.family in families:
            break
        waiting.remove(fault)
        drawn.append(fault)
    return sorted(drawn, key=faults.index)


def _site(fault: Fault) -> str:
    return f"{fault.family}/{fault.name}"
