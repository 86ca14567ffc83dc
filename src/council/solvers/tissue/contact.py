"""Spheres that push each other apart: `-∇ ½ stiffness overlap²`."""

from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
from council.solvers.tissue.block import MOMENTUM, POSITION, RADIUS, Track
from council.solvers.tissue.fixed import QUANTUM, direction, mul, norm, rough_square, rounded
from council.solvers.tissue.lanes import (
    KERNEL,
    WIDTH,
    Lanes,
    Vector,
    add,
    anywhere,
    ends,
    largest,
    peak,
    read,
    read_vector,
    where,
    zeros,
)
from council.solvers.tissue.signals import sample, seek


@njit(**KERNEL)
def _repulsion(d: Vector, reach: Lanes, stiffness: Lanes, quantum: Lanes) -> tuple[Vector, Lanes]:
    """The impulse on a sphere at `d` from another, where their radii sum to `reach`; its size."""
    distance = norm(d)
    overlap = where(distance < reach, reach - distance, 0.0)
    push = mul(stiffness, overlap, quantum)
    return mul(push, direction(d, distance), quantum), push


@njit(**KERNEL)
def collide(nodes: Array, bundles: Indices, stiffness: Lanes, quantum: Lanes) -> Lanes:
    """Push apart the pairs that overlap, and return a bound on the impulses and their sums."""
    load = zeros()
    for bundle in range(len(bundles)):
        i, j = ends(bundles, bundle)
        d = read_vector(nodes, POSITION, j) - read_vector(nodes, POSITION, i)
        reach = read(nodes, RADIUS, i) + read(nodes, RADIUS, j)
        if anywhere(rough_square(d) < reach * abs(reach)):  # spare slots have a negative reach
            impulse, push = _repulsion(d, reach, stiffness, quantum)
            add(nodes, MOMENTUM, i, -impulse)
            add(nodes, MOMENTUM, j, impulse)
            # A node may take eight pushes at once. Were they larger, a sum could round unseen.
            load = peak(peak(load, 1.5 * push), read_vector(nodes, MOMENTUM, i))
            load = peak(load, read_vector(nodes, MOMENTUM, j))
    return load


@njit(**KERNEL)
def indent(
    nodes: Array,
    slots: int,
    indenter: Track,
    radii: Array,
    time: float,
    stiffness: Lanes,
    quantum: Lanes,
) -> Lanes:
    """Push nodes out of the indenters, and return a bound on the impulses and their sums."""
    seek(indenter, time)
    load = zeros()
    for sphere in range(0, indenter.points * WIDTH, WIDTH):
        start, change, _ = sample(indenter, time, sphere)
        centre = rounded(start, QUANTUM) + rounded(change, QUANTUM)
        load = peak(load, centre * quantum)  # it may wait far off, but not past 2⁵¹ m
        for i in range(0, slots, WIDTH):
            d = read_vector(nodes, POSITION, i) - centre
            reach = read(nodes, RADIUS, i) + read(radii, 0, sphere)
            if anywhere(largest(d) < reach):
                impulse, push = _repulsion(d, reach, stiffness, quantum)
                add(nodes, MOMENTUM, i, impulse)
                load = peak(peak(load, push), read_vector(nodes, MOMENTUM, i))
    return load
