"""Every item that is planted for a solver. It follows from the card and the sources alone."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from council.contract.card import Card
from council.contract.controls import LADDER, Fault, Twin, draw
from council.contract.parts import controls
from council.contract.solver import Solver
from council.contract.wrapper import Wrapper
from council.mutation.operators import SCALE
from council.mutation.records import LARGE, Item
from council.mutation.shards import BOUNDARY, SOURCE, Shard, late_feature
from council.mutation.sources import Mutant, Sources

# Every number here is a convention.

# The default budgets, in steps. A faster kind of parent can afford more.
PLAIN_STEPS = 2_200_000
BATCHING_STEPS = 8_000_000
COMPILED_STEPS = 100_000_000

# How a budget is shared.
SOURCE_SHARE = 0.68
BOUNDARY_SHARE = 0.29
TWIN_SHARE = 0.03  # for the twins that are made of the parent
LATE_SHARE = 0.07  # of the source mutants, for the files of the feature that divides the shards

# No seat is tuned on this share of the sites, nor on these operators.
HELD_OUT_SITES = 0.15
HELD_OUT_OPERATORS = ("comparison", "emptied")
OTHER_RUNGS = 0.12  # how often a source ladder is drawn whole, against its rung of `LARGE` alone

_TWINS: dict[tuple[str, bool], list[Twin]] = {}  # by the card, and whether they wrap the parent


@dataclass(frozen=True)
class Roster:
    items: list[Item]
    population: int  # the faults that the sample was drawn from


class _MutantPool(NamedTuple):
    mutants: list[Mutant]
    wanted: float  # how many to draw


class _Stratum(NamedTuple):
    file: str
    family: str
    size: float | None


def roster(card: Card, steps: int | None = None, shard: Shard | None = None) -> Roster:
    """The items of one shard, or of all."""
    if shard is None:
        source = roster(card, steps, SOURCE)
        wrapped = roster(card, steps, BOUNDARY)
        return Roster(source.items + wrapped.items, source.population + wrapped.population)
    sources = Sources(card)
    if steps is None:
        steps = default_steps(card, sources)
    affordable = steps / controls(card).item_steps  # items
    if shard.source:
        return _source_roster(card, sources, affordable * SOURCE_SHARE, shard)
    return _wrapped_roster(card, affordable)


def default_steps(card: Card, sources: Sources) -> int:
    if is_fast(card, sources):
        return COMPILED_STEPS
    return BATCHING_STEPS if sources.batches else PLAIN_STEPS


def is_fast(card: Card, sources: Sources) -> bool:
    """A parent counts as fast by what it is, never by a timing, so that results repeat."""
    return bool(card.library or sources.compiled)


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
    key = card.model_dump_json(), item.wraps_parent
    if key not in _TWINS:
        own = controls(card)
        twins = own.wrapped_twins(card) if item.wraps_parent else own.textbook_twins(card, True)
        _TWINS[key] = list(twins)
    return next(twin for twin in _TWINS[key] if twin.name == item.text)


def lesion(fault: Fault, size: float) -> Item:
    """The item for a boundary fault of one size."""
    return Item(
        id=f"{_site(fault)}@{size:g}",
        kind="boundary",
        family=fault.family,
        site=_site(fault),
        text=fault.text.format(f"{size:g}"),
        size=size,
        feature=fault.feature,
        held_out=_is_held_out(_site(fault)),
    )


def mutants(sources: Sources) -> Iterator[Mutant]:
    for file, site in sources.sites:
        for number, edit in enumerate(site.choice.edits):
            sizes = LADDER if edit == SCALE else (None,)
            for size in sizes:
                yield Mutant(file, site, number, size)


def source_item(mutant: Mutant) -> Item:
    return Item(
        id=mutant.id,
        kind="source",
        family=mutant.family,
        site=mutant.place,
        text=mutant.diff,
        size=mutant.size,
        file=mutant.file,
        held_out=_is_held_out(mutant.place) or mutant.family in HELD_OUT_OPERATORS,
    )


def _is_held_out(site: str) -> bool:
    return draw(f"held out {site}") < HELD_OUT_SITES


def _source_roster(card: Card, sources: Sources, count: float, shard: Shard) -> Roster:
    items = []
    population = 0
    for pool in _pools(card, sources, count, shard):
        drawn = _stratified(pool.mutants, round(pool.wanted))
        items += [source_item(mutant) for mutant in drawn]
        population += len(pool.mutants)
    return Roster(items, population)


def _pools(card: Card, sources: Sources, count: float, shard: Shard) -> list[_MutantPool]:
    """The late files are drawn from apart, so that an edit of them leaves the first draw alone."""
    every = list(mutants(sources))
    if not late_feature(card):
        return [_MutantPool(every, count)]
    early = [mutant for mutant in every if mutant.file not in sources.late_files]
    late = [mutant for mutant in every if mutant.file in sources.late_files]
    pools = [_MutantPool(early, count * (1 - LATE_SHARE))]
    if shard.final:
        pools.append(_MutantPool(late, count * LATE_SHARE))
    return pools


def _stratified(pool: Iterable[Mutant], count: int) -> list[Mutant]:
    """A systematic sample, in which each file and operator has its share and ladders stay whole.

    Each stratum is shuffled and spread evenly along one line, and the first `count` are taken.
    Neither the shuffle nor the offset depends on the size, so a ladder's rungs fall together.
    """
    strata = defaultdict(list)
    for mutant in pool:
        strata[_Stratum(mutant.file, mutant.family, mutant.size)].append(mutant)
    positions = {}
    for stratum, members in strata.items():
        weight = 1 if stratum.size in (None, LARGE) else OTHER_RUNGS
        offset = draw(f"{stratum.file} {stratum.family}")
        members.sort(key=lambda mutant: draw(f"{mutant.place} {mutant.edit}"))
        for rank, mutant in enumerate(members):
            positions[mutant] = (rank + offset) / (len(members) * weight)
    return sorted(positions, key=lambda mutant: positions[mutant])[:count]


def _wrapped_roster(card: Card, count: float) -> Roster:
    own = controls(card)
    faults = own.faults(card)
    # Without Python sources, the boundary faults take the source mutants' share too.
    share = BOUNDARY_SHARE if card.python else 1 - TWIN_SHARE
    items = []
    for fault in _ladders(card, faults, count * share):
        items += [lesion(fault, size) for size in fault.sizes]

    wrapped = itertools.islice(own.wrapped_twins(card), round(count * TWIN_SHARE))
    items += [_twin_item(twin, wraps_parent=True) for twin in wrapped]
    affords_all = count * own.item_steps > BATCHING_STEPS
    textbook = own.textbook_twins(card, affords_all)
    items += [_twin_item(twin, wraps_parent=False) for twin in textbook]

    for name, decoy in own.decoys(card).items():
        site = f"decoy/{name}"
        items.append(Item(id=site, kind="decoy", family=name, site=site, text=decoy.text))
    return Roster(items, population=sum(len(fault.sizes) for fault in faults))


def _twin_item(twin: Twin, wraps_parent: bool) -> Item:
    site = f"twin/{twin.name}"
    return Item(
        id=site,
        kind="twin",
        family=twin.family,
        site=site,
        text=twin.name,
        wraps_parent=wraps_parent,
    )


def _ladders(card: Card, faults: Sequence[Fault], count: float) -> list[Fault]:
    """The faults whose whole ladders are planted.

    Those that only change the read-out cost no steps, so all are drawn. Then the families take
    turns while `count` items last, and each family gets one fault in any case.
    """
    drawn = [fault for fault in faults if fault.make(card, LARGE).reads_only]
    waiting = sorted(set(faults) - set(drawn), key=lambda fault: draw(_site(fault)))
    per_family = Counter(fault.family for fault in drawn)
    while waiting:
        fault = min(waiting, key=lambda each: per_family[each.family])
        count -= len(fault.sizes)
        if count < 0 and per_family[fault.family] > 0:
            break
        waiting.remove(fault)
        drawn.append(fault)
        per_family[fault.family] += 1
    return sorted(drawn, key=faults.index)


def _site(fault: Fault) -> str:
    return f"{fault.family}/{fault.name}"
