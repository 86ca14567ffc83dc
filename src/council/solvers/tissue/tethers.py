"""Tethers to moving anchors: `-stiffness (x - anchor) - damping (x' - anchor.rate)`."""

from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.arithmetic import given_length, given_speed, two_products
from council.solvers.tissue.block import (
    ANCHOR,
    ANCHOR_RATE,
    TETHER_DAMPING,
    TETHER_STIFFNESS,
    Track,
)
from council.solvers.tissue.lanes import (
    KERNEL,
    Lanes,
    Vector,
    Whole,
    peak,
    real,
    whole,
    width,
    zeros,
)
from council.solvers.tissue.memory import read, read_whole, write
from council.solvers.tissue.signals import sample


@njit(**KERNEL)
def move_anchors(
    nodes: Array, first: int, stop: int, anchor: Track, time: float, dt: float, body: bool
) -> Lanes:
    """Place the anchors, and return the largest coordinate or rate among them.

    Damping against the world, and not the `body`, leaves their rates at zero.
    """
    extent = zeros(nodes)
    for i in range(first, stop, width(nodes)):
        start, change, rate = sample(anchor, time, i, nodes)
        position = given_length(start) + given_length(change)
        write(nodes, ANCHOR, i, whole(position))
        extent = peak(extent, position)
        if body:
            velocity = given_speed(rate, dt)
            write(nodes, ANCHOR_RATE, i, velocity)
            extent = peak(extent, velocity)
    return extent


@njit(**KERNEL)
def tether_impulse(
    nodes: Array, i: int, x: Whole, slip: Vector, quantum: Lanes
) -> tuple[Whole, Lanes]:
    """The impulse on nodes whose velocity exceeds their anchors' by `slip`, and a bound on it."""
    stiffness, damping = read(nodes, TETHER_STIFFNESS, i), read(nodes, TETHER_DAMPING, i)
    stretch = real(x - read_whole(nodes, ANCHOR, i))
    pull, size = two_products(stiffness, stretch, damping, slip, quantum)
    return -whole(pull), size
