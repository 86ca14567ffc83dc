"""Arrange pairs of nodes in bundles, a pair to a lane."""

from collections import defaultdict
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from council.contract.particles.scene import Indices
from council.solvers.tissue.block import Int32s, Pairs
from council.solvers.tissue.dispatch import entry

NO_PAIRS = Pairs(np.empty((0, 2), np.int32), np.empty((0, 2, 0), np.int32))
_LOOSE_COST = 2.25  # of a lane's worth of loose springs, in runs
_PASSES = 3  # of evening out; more gain under 1%


class Bundles(NamedTuple):
    """One scene's springs. A bundle's near ends are neighbouring nodes, and set its order."""

    members: Int32s  # (bundles, lanes): each spring's number plus one, or 0 for an inert one
    first: Indices  # (bundles,): the near end in the first lane
    far: NDArray[Any]  # the far ends: (bundles, lanes) if loose, or (bundles, 1) for a run's first


def across_scenes(pairs: Indices, width: int) -> Pairs:
    """Each bundle is the same pair in the scene of each lane."""
    return Pairs((pairs * width).astype(np.int32), NO_PAIRS.loose)


def as_they_come(pairs: Indices, spare: int, width: int) -> Pairs:
    """One scene's pairs in order. The last bundle is filled by pairing a spare slot with itself."""
    ends = np.full((-(-len(pairs) // width) * width, 2), spare, np.int32)
    ends[: len(pairs)] = pairs
    return Pairs(NO_PAIRS.runs, ends.reshape(-1, width, 2).transpose(0, 2, 1).copy())


@lru_cache(maxsize=32)
def trail(pairs: bytes) -> Indices:
    """Each spring once, starting where the last ended, as (3, bundles): near end, far end, number.

    From a dead end an inert spring, whose number follows the last, leads on to another node.
    """
    ends = np.frombuffer(pairs, np.int64).reshape(-1, 2).tolist()
    left: dict[int, dict[int, int]] = defaultdict(dict)  # at each node, each spring's other end
    for spring, (i, j) in enumerate(ends):
        left[i][spring], left[j][spring] = j, i
    # A walk must start or end at each node with an odd number of springs, so those go first.
    odd = (node for node in left if len(left[node]) % 2)
    steps: list[tuple[int, int, int]] = []
    for node in chain(odd, left):
        if steps and left[node]:
            steps.append((steps[-1][1], node, len(ends)))
        while left[node]:
            spring = min(left[node])
            far = left[node].pop(spring)
            del left[far][spring]
            steps.append((node, far, spring))
            node = far
    return np.array(steps, np.int64).reshape(-1, 3).T


def of_one_scene(pairs: Indices, nodes: int, width: int) -> Bundles:
    """In runs if the springs make few enough of them, and otherwise loose.

    In a chain or a lattice, neighbouring nodes have partners at the same offset. Such a run is read
    and written as whole vectors.
    """
    near, far = np.minimum(*pairs.T), np.maximum(*pairs.T)
    owned = np.bincount(near, minlength=-(-nodes // width) * width)
    by_lower_end = _loose(near, far, owned, width)

    room = int(_LOOSE_COST * -(-len(pairs) // width))
    members, ends = np.zeros((room, width), np.int32), np.zeros((room, 2), np.int64)
    count = _find_runs(by_lower_end, np.zeros(nodes, np.int64), members, ends)
    in_runs = count <= room
    # Called either way, so that no later scene, and no planted fault, waits for a compile.
    _even_out(near, far, owned, 0 if in_runs else _PASSES)
    if in_runs:
        return Bundles(members[:count], ends[:count, 0], ends[:count, 1:])
    return _loose(near, far, owned, width)


def _loose(near: Indices, far: Indices, owned: Indices, width: int) -> Bundles:
    """`owned` counts the springs of which each node is the near end."""
    depths = owned.reshape(-1, width).max(axis=1)
    first = np.arange(0, len(owned), width).repeat(depths)
    members, others = np.zeros((2, len(first), width), np.int32)
    bundles = Bundles(members, first, others)
    _deal(near, far, (depths.cumsum() - depths).repeat(width), bundles)
    return bundles


def _dealing(near: Indices, far: Indices, next_bundle: Indices, bundles: Bundles) -> None:
    """Each spring takes its near end's lane in that node's next bundle."""
    members, first, others = bundles
    for bundle in range(len(first)):
        for lane in range(others.shape[1]):
            others[bundle, lane] = first[bundle] + lane  # an inert spring joins a node to itself
    for spring in range(len(near)):
        bundle = next_bundle[near[spring]]
        next_bundle[near[spring]] += 1
        lane = near[spring] - first[bundle]
        members[bundle, lane], others[bundle, lane] = spring + 1, far[spring]


def _evening_out(near: Indices, far: Indices, owned: Indices, passes: int) -> None:
    """Turn springs round until neighbours own about as many, which leaves few lanes inert."""
    for _ in range(passes):
        for spring in range(len(near)):
            i, j = near[spring], far[spring]
            if owned[i] > owned[j] + 1:
                near[spring], far[spring] = j, i
                owned[i] -= 1
                owned[j] += 1


def _finding_runs(bundles: Bundles, latest: Indices, members: Int32s, ends: Indices) -> int:
    """Sort loose bundles into runs, and count those, up to one more than there is room for.

    `latest` is for the last run of each offset.
    """
    loose, first, far = bundles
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


_deal, _even_out, _find_runs = entry(_dealing), entry(_evening_out), entry(_finding_runs)
