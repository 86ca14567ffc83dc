"""What each seat adds to the others. A seat that votes by chance is not admitted to it."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping, Set

from council.contract.record import Record


class Cover(Record):
    """Over the admitted seats, and the faults of the headline rate."""

    alone: dict[str, int]  # by seat: the faults that no other catches
    fewest: list[str]  # a smallest set of seats that catches all that they all do


def cover(catches: Mapping[str, Set[str]]) -> Cover:
    """`catches` holds the ids of the faults that each seat caught."""
    catchers = Counter(itertools.chain(*catches.values()))
    alone = {seat: sum(catchers[id] == 1 for id in own) for seat, own in catches.items()}
    needed = [seat for seat in catches if alone[seat]]
    left = set(catchers).difference(*(catches[seat] for seat in needed))
    others = [seat for seat in catches if catches[seat] & left]
    for count in range(len(others)):
        for chosen in itertools.combinations(others, count):
            if not left.difference(*(catches[seat] for seat in chosen)):
                return Cover(alone=alone, fewest=[*needed, *chosen])
    return Cover(alone=alone, fewest=[*needed, *others])
