"""Closed rings that keep their area: `-∇ ½ stiffness (|A| - rest_area)²`.

With `n` the direction of `A = ½ Σ x_j × x_{j+1}`, the gradient of `|A|` at node `j` is
`½ (x_{j+1} - x_{j-1}) × n`. Each node's own `x_j × n` is rounded once, then given to one neighbour
and taken from the other, so the impulses sum to zero exactly.
"""

import numpy as np
from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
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
    Vector,
    add,
    largest,
    maximum,
    peak,
    read,
    read_vector,
    where,
    zeros,
)


def ring_constants(stiffness: Array, rest_area: Array) -> Array:
    """The rows of `Block.rings`. Areas count in units of the ring's size, so they are lengths."""
    size = np.ldexp(4.0, np.frexp(np.sqrt(rest_area))[1])
    rest = np.rint(rest_area / size / QUANTUM) * QUANTUM
    return np.stack([stiffness * size * size / 2, rest, size], axis=1)


@njit(**KERNEL)
def keep_area(nodes: Array, loop: Indices, rings: Array, ring: int, quantum: Lanes) -> Lanes:
    """Add one ring's impulses to its nodes, and return a bound on their terms and sums."""
    stiffness, size = read(rings, AREA_STIFFNESS, ring), read(rings, RING_SIZE, ring)
    centre = _centre(nodes, loop)
    behind = read_vector(nodes, POSITION, loop[-1]) - centre
    area, extent = behind * 0.0, zeros()
    for j in loop:
        x = read_vector(nodes, POSITION, j) - centre
        area = area + cross(behind * (0.5 / size), x)
        extent = peak(peak(extent, area), largest(behind) * largest(x) / (4 * size))
        behind = x
    magnitude = norm(area)
    n = direction(area, magnitude)
    tension = mul(stiffness, magnitude - read(rings, REST_AREA, ring), quantum)
    load, before, j = abs(tension), loop[-2], loop[-1]
    for after in loop:
        lever = cross(read_vector(nodes, POSITION, j) - centre, n)
        impulse = mul(tension / size, lever, quantum)
        add(nodes, MOMENTUM, before, -impulse)
        add(nodes, MOMENTUM, after, impulse)
        load = peak(peak(load, impulse), read_vector(nodes, MOMENTUM, before))
        before, j = j, after
    # A lane without stiffness belongs to no ring.
    return where(stiffness > 0.0, where(extent < 2 * LIMIT, load, PRODUCT_LIMIT * quantum), 0.0)


@njit(**KERNEL)
def _centre(nodes: Array, loop: Indices) -> Vector:
    """The middle of the ring's bounding box, which no choice of first node, axis or sign moves."""
    low = high = read_vector(nodes, POSITION, loop[0])
    for j in loop:
        x = read_vector(nodes, POSITION, j)
        low, high = -maximum(-low, -x), maximum(high, x)
    return (low + high) / 2
