"""Closed rings that keep their area: `-∇ ½ stiffness (|A| - rest_area)²`.

With `n` the direction of `A = ½ Σ x_j × x_{j+1}`, the gradient of `|A|` at node `j` is
`½ (x_{j+1} - x_{j-1}) × n`. Each node's own `x_j × n` is rounded once, then given to one neighbour
and taken from the other, so the impulses sum to zero exactly.
"""

import numpy as np
from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
from council.solvers.tissue.arithmetic import cross, direction, limits, mul, norm, reciprocal, unit
from council.solvers.tissue.block import AREA_STIFFNESS, MOMENTUM, POSITION, REST_AREA, RING_SIZE
from council.solvers.tissue.lanes import (
    KERNEL,
    Lanes,
    Vector,
    Whole,
    largest,
    maximum,
    peak,
    real,
    where,
    whole,
    zeros,
)
from council.solvers.tissue.memory import add, read, read_whole


def ring_constants(stiffness: Array, rest_area: Array, quantum: float) -> Array:
    """The rows of `Block.rings`. Areas count in units of the ring's size, so they are lengths."""
    size = np.ldexp(4.0, np.frexp(np.sqrt(rest_area))[1])
    rest = np.rint(rest_area / size / quantum) * quantum
    return np.stack([stiffness * size * size / 2, rest, size], axis=1)


@njit(**KERNEL)
def keep_area(nodes: Array, loop: Indices, rings: Array, ring: int, quantum: Lanes) -> Lanes:
    """Add one ring's impulses to its nodes, and return a bound on their terms and sums."""
    stiffness, size = read(rings, AREA_STIFFNESS, ring), read(rings, RING_SIZE, ring)
    box = _box(nodes, loop)
    behind = _arm(nodes, loop[-1], box)
    area, extent, term = whole(behind * 0.0), zeros(nodes), zeros(nodes)
    for j in loop:
        x = _arm(nodes, j, box)
        area = area + whole(cross(behind * (0.5 / size), x))
        extent, term = peak(extent, area), peak(term, largest(behind) * largest(x) / size)
        behind = x
    magnitude = norm(real(area))
    n = unit(direction(real(area), reciprocal(magnitude)))
    tension = mul(stiffness, magnitude - read(rings, REST_AREA, ring), quantum)
    load, before, j = abs(tension), loop[-2], loop[-1]
    for after in loop:
        impulse = mul(tension / size, cross(_arm(nodes, j, box), n), quantum)
        add(nodes, MOMENTUM, before, -whole(impulse))
        add(nodes, MOMENTUM, after, whole(impulse))
        load = peak(peak(load, impulse), read_whole(nodes, MOMENTUM, before))
        load = peak(load, read_whole(nodes, MOMENTUM, after))
        before, j = j, after
    most = limits(quantum)
    fits = (extent < most.area) & (term < most.area_term)
    # A lane without stiffness belongs to no ring.
    return where(stiffness > 0.0, where(fits, load, most.impulse), 0.0)


@njit(**KERNEL)
def _box(nodes: Array, loop: Indices) -> tuple[Whole, Whole]:
    low = high = read_whole(nodes, POSITION, loop[0])
    for j in loop:
        x = read_whole(nodes, POSITION, j)
        low, high = -maximum(-low, -x), maximum(high, x)
    return low, high


@njit(**KERNEL)
def _arm(nodes: Array, j: int, box: tuple[Whole, Whole]) -> Vector:
    """From the middle of the ring's box, which no choice of first node, axis or sign moves."""
    low, high = box
    x = read_whole(nodes, POSITION, j)
    return real((x - low) - (high - x)) / 2
