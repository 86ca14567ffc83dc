"""Number a large mesh so that a spring's two ends lie near each other in memory.

No result depends on the numbering. One that scatters neighbours misses the cache at every spring.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from council.contract.particles.scene import Indices, Scene

CACHED = 8192  # nodes whose state the processor's cache holds
WORTHWHILE = 16  # steps, which cost about what numbering anew does
HUB = 256  # springs at a node, past which it is near no part of the mesh
_SAMPLED = 61  # one spring in so many shows the numbering: a prime, to fall in with no pattern


def better_order(scene: Scene, steps: int) -> Indices | None:
    """The old index of each new node, or None where the scene's own order serves."""
    size, (i, j) = len(scene.mass), scene.springs.pairs.T
    if size <= CACHED or steps < WORTHWHILE or not len(i):
        return None
    spans = abs(i[::_SAMPLED] - j[::_SAMPLED])
    if spans.mean() < max(CACHED, size / 8):
        return None
    # SciPy's sort of a node's neighbours is quadratic, so hubs stay out.
    plain = np.bincount(scene.springs.pairs.ravel()) <= HUB
    kept = plain[i] & plain[j]
    graph = coo_array((kept[kept], (i[kept], j[kept])), (size, size))
    return reverse_cuthill_mckee(graph.tocsr()).astype(np.int64)
