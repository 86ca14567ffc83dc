"""The rule that brings a tethered body to exact rest.

Rounding alone leaves a small limit cycle. So a node that is *still* against its anchor and whose
forces are *balanced* takes the anchor's velocity. Both thresholds are what rounding can sustain at
that node, and the rule keeps no state. It is off for free bodies, which keep their momentum.
"""

from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
from council.solvers.tissue.arithmetic import Format, mul, times
from council.solvers.tissue.block import ANCHOR_RATE, BALANCED, INVERSE_MASS, MASS, STILL, VELOCITY
from council.solvers.tissue.lanes import KERNEL, Lanes, Vector, Whole, largest, real, where, whole
from council.solvers.tissue.memory import read, read_vector

LEAST_DAMPING_RATIO = 0.003  # an undamped node is treated as if it had this much


def thresholds(
    kick: Array,
    stiffness: Array,
    damping: Array,
    own_damping: Array,
    dt: float,
    numbers: Format,
    degree: Indices,
    longest: Array,
) -> tuple[Array, Array]:
    """The speed under which a node is still, and the change in it that counts as balanced.

    `kick` is the velocity that a step's rounded impulses can leave. `stiffness` is K dt² / m and
    `damping` C dt / m, each summed over all that acts on the node; `own_damping` is its tether's.
    `degree` counts its springs. The scene's `longest` spring has the most rounded length.
    """
    quantum, blur = numbers.quantum, numbers.last_bit * longest
    phase = np.sqrt(stiffness)  # ω dt
    noise = kick + (quantum + blur) * (stiffness / dt + damping)
    decay = np.maximum(own_damping, 2 * LEAST_DAMPING_RATIO * phase)
    # A lone node's damper can be rounded away step after step. Elsewhere the errors partly cancel,
    # so their sum grows as the root of their number.
    is_lone = (own_damping > 0) & (degree == 0)
    decay = np.where(is_lone, decay, np.maximum(decay, numbers.dither * np.sqrt(decay)))
    # Slower than the first term a node barely moves; slower than the second it is barely damped.
    still = 2 * quantum / dt + noise / np.maximum(decay, 2.0**-20)
    return still, still * (phase + damping) + noise + quantum


def held(tethered: NDArray[np.bool_], pairs: Indices, loops: tuple[Indices, ...]) -> NDArray:
    """Which nodes (scenes, N) belong to a body that has a tether."""
    if tethered.all() or not tethered.any():
        return tethered
    edges = np.concatenate([pairs, *(np.column_stack([loop[1:], loop[:-1]]) for loop in loops)])
    body = _bodies(edges.tobytes(), tethered.shape[1])
    scene, node = tethered.nonzero()
    has_tether = np.zeros_like(tethered)
    has_tether[scene, body[node]] = True
    return has_tether[:, body]


@lru_cache(maxsize=32)
def _bodies(edges: bytes, nodes: int) -> Indices:
    i, j = np.frombuffer(edges, np.int64).reshape(-1, 2).T
    return connected_components(coo_array((np.ones(len(i)), (i, j)), (nodes, nodes)))[1]


@njit(**KERNEL)
def settle(nodes: Array, i: int, slip: Vector, p: Whole, quantum: Lanes) -> Whole:
    """The momentum `p` that the step's impulses gave, or the anchor's where the rule applies."""
    change = times(read(nodes, INVERSE_MASS, i), real(p)) - read_vector(nodes, VELOCITY, i)
    still = largest(slip) < read(nodes, STILL, i)
    # It takes twice the force to free a node as to stop it, so its own damper cannot stop it again.
    balanced = largest(change) < where(largest(slip) > 0.0, 1.0, 2.0) * read(nodes, BALANCED, i)
    carried = mul(read(nodes, MASS, i), read_vector(nodes, ANCHOR_RATE, i), quantum)
    return where(still & balanced, whole(carried), p)
