"""The broad phase: a list that holds every pair of nodes that can touch before it expires.

Pairs that do not overlap add exactly nothing, so the list never changes a result.
"""

import numpy as np
from numba import njit
from scipy.spatial import KDTree

from council.contract.scene import Indices
from council.contract.signal import Array
from council.solvers.tissue.block import LISTED_AT, POSITION, RADIUS
from council.solvers.tissue.lanes import KERNEL


def near_pairs(nodes: Array, count: int) -> tuple[Indices, float]:
    """One scene's pairs (P, 2), and how far a node may stray before they expire, in m."""
    nodes[LISTED_AT : LISTED_AT + 3] = nodes[POSITION : POSITION + 3]
    x, radius = nodes[POSITION : POSITION + 3, :count].T, nodes[RADIUS, :count]
    if not radius.any():
        return np.empty((0, 2), np.int64), np.inf
    leeway = float(np.median(radius[radius > 0])) / 2
    # Like sizes are searched together, so one large sphere does not pair up all the small ones.
    sizes = np.frexp(np.maximum(radius / leeway, 2))[1]
    groups = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
    trees = [KDTree(x[group], 16, balanced_tree=False, compact_nodes=False) for group in groups]
    reach = [radius[group].max() + 1.001 * leeway for group in groups]  # 0.1% for round-off
    found = []
    for a, group in enumerate(groups):
        found.append(group[trees[a].query_pairs(2 * reach[a], output_type="ndarray")])
        for b in range(a):
            near = trees[a].sparse_distance_matrix(
                trees[b], reach[a] + reach[b], output_type="ndarray"
            )
            found.append(np.column_stack([group[near["i"]], groups[b][near["j"]]]))
    return np.concatenate(found), leeway


@njit(**KERNEL)
def expired(nodes: Array, count: int, leeway: float) -> bool:
    """Whether a node has strayed too far. The first node's drift is no part of that."""
    for i in range(count):
        strayed = 0.0
        for axis in range(3):
            drift = nodes[POSITION + axis, 0] - nodes[LISTED_AT + axis, 0]
            strayed += (nodes[POSITION + axis, i] - nodes[LISTED_AT + axis, i] - drift) ** 2
        if strayed > leeway * leeway:
            return True
    return False
