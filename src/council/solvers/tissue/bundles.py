"""Arrange pairs of nodes in bundles, the bundles in tiles, and the tiles in threads' shares."""

from typing import NamedTuple

import numpy as np

from council.contract.particles.scene import Indices
from council.solvers.tissue.block import Pairs

NO_PAIRS = Pairs(np.empty((0, 2), np.int32), np.empty((0, 2, 0), np.int32))
INERT = -1  # in place of a spring's number
TILE = 64  # bundles of springs that are pulled before the nodes behind them move
_FEW = 24  # springs, among which a search for runs costs more than it saves
_GOLDEN = (5**0.5 - 1) / 2
_LOOSE_COST = 3  # of a loose bundle, in runs


class Layout(NamedTuple):
    joined: Pairs
    members: Indices  # (bundles, lanes): the spring in each lane
    tiles: Indices
    shares: Indices


def across_scenes(pairs: Indices, width: int) -> Pairs:
    """Each bundle is the same pair in the scene of each lane."""
    return Pairs((pairs * width).astype(np.int32), NO_PAIRS.loose)


def spread_out(pairs: Indices) -> Indices:
    """An order in which pairs that share a node lie far apart, so that no sum waits for another."""
    return np.minimum(*pairs.T).argsort(kind="stable")[_far_apart(len(pairs))]


def _far_apart(count: int) -> Indices:
    """An order that parts neighbours."""
    return (np.arange(count) * _GOLDEN % 1).argsort()


def as_they_come(pairs: Indices, spare: int, width: int) -> Pairs:
    """One scene's pairs in order. The last bundle is filled by pairing a spare slot with itself."""
    ends = np.full((-(-len(pairs) // width) * width, 2), spare, np.int32)
    ends[: len(pairs)] = pairs
    return Pairs(NO_PAIRS.runs, ends.reshape(-1, width, 2).transpose(0, 2, 1).copy())


def one_tile(bundles: int, slots: int) -> tuple[Indices, Indices]:
    """The tiles and shares of a block that the cache holds whole."""
    return np.array([[0, 0], [bundles, slots]]), np.array([0, 1])


def one_scene(pairs: Indices, nodes: int, width: int, threads: int) -> Layout:
    """In runs if the springs make few enough of them, and otherwise loose."""
    if len(pairs) <= _FEW:
        joined = as_they_come(pairs, nodes, width)
        members = _padded(np.arange(len(pairs)), width).reshape(-1, width)
        return Layout(joined, members, *one_tile(len(members), nodes))
    low, high = np.minimum(*pairs.T), np.maximum(*pairs.T)
    return _in_runs(low, high, nodes, width, threads) or _loose(low, high, nodes, width, threads)


def _in_runs(low: Indices, high: Indices, nodes: int, width: int, threads: int) -> Layout | None:
    """In a chain or a lattice, neighbouring nodes have partners at the same offset.

    Such a run is read and written as whole vectors.
    """
    lane = low % width
    keys, run = np.unique((low - lane) * nodes + high - low, return_inverse=True)
    if len(keys) > _LOOSE_COST * -(-len(low) // width):
        return None
    members = np.full((len(keys), width), INERT)
    members[run, lane] = np.arange(len(low))
    if np.count_nonzero(members != INERT) < len(low):  # two springs join one pair
        return None
    first, offset = np.divmod(keys, nodes)
    groups, cuts = _shared_out(first, first + offset + width - 1, nodes, width, threads)
    order = np.concatenate(groups)
    runs = np.column_stack([first, first + offset]).astype(np.int32)[order]
    tiling = _tiled(runs[:, 0], list(map(len, groups)), cuts, width)
    return Layout(Pairs(runs, NO_PAIRS.loose), members[order], *tiling)


def _loose(low: Indices, high: Indices, nodes: int, width: int, threads: int) -> Layout:
    order = low.argsort()
    groups, cuts = _shared_out(low[order], high[order], nodes, width, threads)
    bundled = [_dealt(order[group], width) for group in groups]
    members = np.concatenate(bundled)
    ends = np.empty((len(members), 2, width), np.int32)
    # An inert pair is one node twice. That of the first lane is in the right tile and share.
    like = np.where(members == INERT, members[:, :1], members)
    ends[:, 0] = low[like]
    ends[:, 1] = np.where(members == INERT, ends[:, 0], high[like])
    tiling = _tiled(ends[:, 0, 0], list(map(len, bundled)), cuts, width)
    return Layout(Pairs(NO_PAIRS.runs, ends), members, *tiling)


def _padded(springs: Indices, width: int) -> Indices:
    return np.append(springs, np.full(-len(springs) % width, INERT))


def _dealt(springs: Indices, width: int) -> Indices:
    """Each tile's springs are dealt round its bundles, so that few wait for one node's sum."""
    springs = _padded(springs, width)
    full = len(springs) - len(springs) % (TILE * width)
    tiles = springs[:full].reshape(-1, width, TILE).transpose(0, 2, 1).reshape(-1, width)
    return np.concatenate([tiles, springs[full:].reshape(width, -1).T])


def _shared_out(
    low: Indices, high: Indices, nodes: int, width: int, threads: int
) -> tuple[list[Indices], Indices]:
    """Share out items that reach from the slot `low`, which is sorted, to the slot `high`.

    Returns the items that join two shares, then those of each share; and the shares' first slots.
    """
    cuts = np.unique(low[np.arange(threads) * len(low) // threads] // width * width)
    cuts[0] = 0
    starts = np.append(low.searchsorted(cuts), len(low))
    seam, groups = [], []
    for start, stop, cut in zip(starts, starts[1:], [*cuts[1:], nodes + width], strict=False):
        leaves = high[start:stop] >= cut
        seam.append(start + np.flatnonzero(leaves))
        groups.append(start + np.flatnonzero(~leaves))
    return [np.concatenate(seam), *groups], np.append(cuts, nodes)


def _tiled(low: Indices, sizes: list[int], cuts: Indices, width: int) -> tuple[Indices, Indices]:
    """The tiles and shares for groups of so many bundles. A tile's lowest slot is its first's."""
    tiles, shares, done = [np.zeros((1, 2), np.int64)], [1], sizes[0]
    for size, cut in zip(sizes[1:], cuts, strict=False):
        later = np.arange(done + TILE, done + size, TILE)
        tiles += [np.array([[done, cut]]), np.column_stack([later, low[later] // width * width])]
        shares.append(shares[-1] + 1 + len(later))
        done += size
    shares[0] = 0
    return np.concatenate([*tiles, [[done, cuts[-1]]]]), np.array(shares)
