"""Closed rings that keep their area: `-∇ ½ stiffness (|A| - rest_area)²`.

With `n` the direction of `A = ½ Σ x_j × x_{j+1}`, the gradient of `|A|` at node `j` is
`½ (x_{j+1} - x_{j-1}) × n`. Each node's own `x_j × n` is rounded once, then given to one neighbour
and taken from the other, so the impulses sum to zero exactly.
"""

import numpy as np
from numba import njit

from council.contract.scene import Indices
from council.contract.signal import Array
from council.solvers.tissue.block import AREA_STIFFNESS, MOMENTUM, POSITION, REST_AREA, RING_SIZE
from council.solvers.tissue.fixed import (
    LIMIT,
    PRODUCT_LIMIT,
    QUANTUM,
    cross,
    direction,
    mul,
    norm,
)
from council.solvers.tissue.lanes import (
    KERNEL,
    Lanes,
    add,
    largest,
    peak,
    read,
    read_vector,
    where,
    zeros,
)


def ring_constants(stiffness: Array, rest_area: Array) -> list[Array]:
    """The rows of `Block.rings`. Areas count in units of the ring's size, so they are lengths."""
    size = np.ldexp(4.0, np.frexp(np.sqrt(rest_area))[1])
    return [stiffness * size * size / 2, np.rint(rest_area / size / QUANTUM) * QUANTUM, size]


@njit(**KERNEL)
def keep_area(nodes: Array, loop: Indices, rings: Array, ring: int, quantum: Lanes) -> Lanes:
    """Add one ring's impulses to its nodes, and return a bound on their terms and sums."""
    stiffness, size = read(rings, AREA_STIFFNESS, ring), read(rings, RING_SIZE, ring)
    origin = read_vector(nodes, POSITION, loop[0])
    area = behind = origin * 0.0
    extent, half = zeros(), 0.5 / size
    for j in range(1, len(loop)):
        x = read_vector(nodes, POSITION, loop[j]) - origin
        area = area + cross(behind * half, x)
        extent = peak(peak(extent, area), largest(behind) * half * largest(x) / 2)
        behind = x
    magnitude = norm(area)
    n = direction(area, magnitude)
    tension = mul(stiffness, magnitude - read(rings, REST_AREA, ring), quantum)
    load = abs(tension)
    previous = loop[-1]
    for j in range(len(loop)):
        following = loop[j + 1] if j + 1 < len(loop) else loop[0]
        x = read_vector(nodes, POSITION, loop[j]) - origin
        impulse = mul(tension / size, cross(x, n), quantum)
        add(nodes, MOMENTUM, previous, -impulse)
        add(nodes, MOMENTUM, following, impulse)
        load = peak(peak(load, impulse), read_vector(nodes, MOMENTUM, previous))
        previous = loop[j]
    # A lane without stiffness belongs to no ring.
    return where(stiffness > 0.0, where(extent < 2 * LIMIT, load, PRODUCT_LIMIT * quantum), 0.0)
