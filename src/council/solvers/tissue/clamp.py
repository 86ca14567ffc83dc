"""The optional limit on a tethered node's distance from its anchor."""

from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.block import (
    ANCHOR,
    ANCHOR_RATE,
    CLAMP_HITS,
    INVERSE_MASS,
    MASS,
    MOMENTUM,
    POSITION,
    TETHER_STIFFNESS,
    VELOCITY,
)
from council.solvers.tissue.fixed import QUANTUM, direction, dot, mul, norm
from council.solvers.tissue.lanes import (
    KERNEL,
    WIDTH,
    Lanes,
    add,
    anywhere,
    peak,
    read,
    read_vector,
    where,
    write,
    zeros,
)


@njit(**KERNEL)
def clamp_nodes(nodes: Array, slots: int, clamp: float, quantum: Lanes) -> tuple[Lanes, Lanes]:
    """Put nodes back on the sphere of radius `clamp`, and stop them moving further out.

    Returns the largest velocity that this leaves, and the largest impulse or momentum.
    """
    extent = load = zeros()
    for i in range(0, slots, WIDTH):
        x, anchor = read_vector(nodes, POSITION, i), read_vector(nodes, ANCHOR, i)
        distance = norm(x - anchor)
        hit = (distance > clamp) & (read(nodes, TETHER_STIFFNESS, i) > 0.0)
        if anywhere(hit):
            n = direction(x - anchor, distance)
            outward = dot(read_vector(nodes, VELOCITY, i) - read_vector(nodes, ANCHOR_RATE, i), n)
            excess = mul(where(hit & (outward > 0.0), outward, 0.0), n, QUANTUM)
            impulse = mul(read(nodes, MASS, i), excess, quantum)
            p = read_vector(nodes, MOMENTUM, i) - impulse
            v = mul(read(nodes, INVERSE_MASS, i), p, QUANTUM)
            write(nodes, POSITION, i, where(hit, anchor + mul(clamp, n, QUANTUM), x))
            write(nodes, MOMENTUM, i, p)
            write(nodes, VELOCITY, i, v)
            add(nodes, CLAMP_HITS, i, where(hit, 1.0, 0.0))
            extent, load = peak(extent, v), peak(peak(load, impulse), p)
    return extent, load
