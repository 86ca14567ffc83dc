"""Arrange pairs of nodes in bundles of eight."""

import numpy as np

from council.contract.particles.scene import Indices
from council.solvers.tissue.block import Pairs
from council.solvers.tissue.lanes import WIDTH

NO_PAIRS = Pairs(np.empty((0, 2), np.int64), np.empty((0, 2, WIDTH), np.int64))
_FEW = 24  # pairs, among which a search for runs costs more than it saves


def across_scenes(pairs: Indices) -> Pairs:
    """Each bundle is the same pair in eight scenes."""
    return Pairs(pairs * WIDTH, NO_PAIRS.loose)


def as_they_come(pairs: Indices, spare: int) -> Pairs:
    """One scene's pairs in order. The last bundle is filled by pairing a spare slot with itself."""
    ends = np.full((-(-len(pairs) // WIDTH) * WIDTH, 2), spare)
    ends[: len(pairs)] = pairs
    return Pairs(NO_PAIRS.runs, ends.reshape(-1, WIDTH, 2).transpose(0, 2, 1).copy())


def by_diagonal(pairs: Indices, spare: int) -> tuple[Pairs, Indices]:
    """One scene's pairs, and the slot that each takes among the bundles.

    In a chain or a lattice, neighbouring nodes have partners at the same offset. Such a run is read
    and written as whole vectors, which is several times faster than slot by slot.
    """
    if len(pairs) <= _FEW:
        return as_they_come(pairs, spare), np.arange(len(pairs))
    low, high = np.minimum(*pairs.T), np.maximum(*pairs.T)
    lane = low % WIDTH
    keys, run = np.unique((low - lane) * spare + high - low, return_inverse=True)
    slots, index = run * WIDTH + lane, np.arange(len(pairs))
    owner = np.full(len(keys) * WIDTH, -1)
    owner[slots] = index  # of two springs on one pair, one stays out of the run
    kept = np.bincount(run) > 2
    loose = np.flatnonzero(~kept[run] | (owner[slots] != index))
    loose = loose[run[loose].argsort()]  # by their lower ends, as the runs are
    slots = (np.cumsum(kept) - 1)[run] * WIDTH + lane
    slots[loose] = kept.sum() * WIDTH + index[: len(loose)]
    first, offset = np.divmod(keys[kept], spare)
    return Pairs(
        np.column_stack([first, first + offset]), as_they_come(pairs[loose], spare).loose
    ), slots
