"""Tethers to moving anchors: `-stiffness (x - anchor) - damping (x' - anchor.rate)`."""

from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.block import (
    ANCHOR,
    ANCHOR_RATE,
    TETHER_DAMPING,
    TETHER_STIFFNESS,
    Track,
)
from council.solvers.tissue.fixed import QUANTUM, rounded, two_products
from council.solvers.tissue.lanes import (
    KERNEL,
    WIDTH,
    Lanes,
    Vector,
    largest,
    peak,
    read,
    read_vector,
    write,
    zeros,
)
from council.solvers.tissue.signals import sample, seek


@njit(**KERNEL)
def move_anchors(nodes: Array, slots: int, anchor: Track, time: float, body: bool) -> Lanes:
    """Place the anchors, and return the largest coordinate or rate among them.

    Damping against the world, and not the `body`, leaves their rates at zero.
    """
    seek(anchor, time)
    extent = zeros()
    for i in range(0, slots, WIDTH):
        start, change, rate = sample(anchor, time, i)
        position = rounded(start, QUANTUM) + rounded(change, QUANTUM)
        write(nodes, ANCHOR, i, position)
        extent = peak(extent, position)
        if body:
            write(nodes, ANCHOR_RATE, i, rounded(rate, QUANTUM))
            extent = peak(extent, rate)
    return extent


@njit(**KERNEL)
def tether_impulse(
    nodes: Array, i: int, x: Vector, slip: Vector, quantum: Lanes
) -> tuple[Vector, Lanes]:
    """The impulse on nodes whose velocity exceeds their anchors' by `slip`, and a bound on it."""
    stiffness, damping = read(nodes, TETHER_STIFFNESS, i), read(nodes, TETHER_DAMPING, i)
    stretch = x - read_vector(nodes, ANCHOR, i)
    size = stiffness * largest(stretch) + damping * largest(slip)
    return -two_products(stiffness, stretch, damping, slip, quantum), size
