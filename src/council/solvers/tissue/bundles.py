"""Arrange pairs of nodes in bundles, a pair to a lane."""

from typing import NamedTuple

import numpy as np

from council.contract.particles.scene import Indices
from council.solvers.tissue.block import Pairs
from council.solvers.tissue.dispatch import entry

NO_PAIRS = Pairs(np.empty((0, 2), np.int32), np.empty((0, 2, 0), np.int32))
_LOOSE_COST = 2  # of a loose bundle, in runs


class Bundles(NamedTuple):
    """One scene's springs. A bundle's lower ends are neighbouring nodes, and bundles are by those."""

    members: Indices  # (bundles, lanes): each spring's number plus one, or 0 for an inert one
    first: Indices  # (bundles,): the lower end in the first lane
    far: Indices  # the upper ends: (bundles, lanes) if loose, or (bundles, 1) for a run's first


def across_scenes(pairs: Indices, width: int) -> Pairs:
    """Each bundle is the same pair in the scene of each lane."""
    return Pairs((pairs * width).astype(np.int32), NO_PAIRS.loose)


def as_they_come(pairs: Indices, spare: int, width: int) -> Pairs:
    """One scene's pairs in order. The last bundle is filled by pairing a spare slot with itself."""
    ends = np.full((-(-len(pairs) // width) * width, 2), spare, np.int32)
    ends[: len(pairs)] = pairs
    return Pairs(NO_PAIRS.runs, ends.reshape(-1, width, 2).transpose(0, 2, 1).copy())


def by_lower_end(pairs: Indices, nodes: int, width: int) -> Bundles:
    """In runs if the springs make few enough of them, and otherwise loose.

    In a chain or a lattice, neighbouring nodes have partners at the same offset. Such a run is read
    and written as whole vectors.
    """
    low, high = np.minimum(*pairs.T), np.maximum(*pairs.T)
    degrees = np.bincount(low, minlength=-(-nodes // width) * width)
    depths = degrees.reshape(-1, width).max(axis=1)
    first = np.arange(0, nodes, width).repeat(depths)
    members, far = np.zeros((2, len(first), width), np.int32)
    next_bundle = (depths.cumsum() - depths).repeat(width)
    _deal(low, high, next_bundle, first, members, far)

    room = _LOOSE_COST * len(first)
    in_runs, ends = np.zeros((room, width), np.int32), np.zeros((room, 2), np.int64)
    count = _find_runs(members, first, far, np.zeros(nodes, np.int64), in_runs, ends)
    if count > room:
        return Bundles(members, first, far)
    return Bundles(in_runs[:count], ends[:count, 0], ends[:count, 1:])


def _dealing(
    low: Indices,
    high: Indices,
    next_bundle: Indices,
    first: Indices,
    members: Indices,
    far: Indices,
) -> None:
    """Each spring takes its lower end's lane in that node's next bundle."""
    for bundle in range(len(far)):
        for lane in range(far.shape[1]):
            far[bundle, lane] = first[bundle] + lane  # an inert spring joins a node to itself
    for spring in range(len(low)):
        bundle = next_bundle[low[spring]]
        next_bundle[low[spring]] += 1
        lane = low[spring] - first[bundle]
        members[bundle, lane], far[bundle, lane] = spring + 1, high[spring]


def _finding_runs(
    loose: Indices, first: Indices, far: Indices, latest: Indices, members: Indices, ends: Indices
) -> int:
    """Sort loose bundles into runs, and count those, up to one more than there is room for.

    `latest` is for the last run of each offset.
    """
    count = 0
    for bundle in range(len(loose)):
        for lane in range(loose.shape[1]):
            if not loose[bundle, lane]:
                continue
            start, partner = first[bundle], far[bundle, lane] - lane
            run = latest[partner - start]
            if ends[run, 0] != start or ends[run, 1] != partner or members[run, lane]:
                if count == len(ends):
                    return count + 1
                run, count = count, count + 1
                latest[partner - start], ends[run, 0], ends[run, 1] = run, start, partner
            members[run, lane] = loose[bundle, lane]
    return count


_deal, _find_runs = entry(_dealing), entry(_finding_runs)
