"""Spheres that push each other apart: `-∇ ½ stiffness overlap²`."""

from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
from council.solvers.tissue.arithmetic import (
    along,
    direction,
    given_length,
    limits,
    mul,
    norm,
    reciprocal,
    rough_square,
)
from council.solvers.tissue.block import MOMENTUM, POSITION, RADIUS, Track
from council.solvers.tissue.lanes import (
    KERNEL,
    Lanes,
    Vector,
    Whole,
    anywhere,
    doubles,
    largest,
    peak,
    real,
    where,
    width,
    zeros,
)
from council.solvers.tissue.memory import add, ends, read, read_whole
from council.solvers.tissue.signals import sample, seek

_GENEROUS = 1 + 2.0**-20  # so that a rough square passes over no pair that touches


@njit(**KERNEL)
def _repulsion(d: Vector, reach: Lanes, stiffness: Lanes, quantum: Lanes) -> tuple[Whole, Lanes]:
    """The impulse on a sphere at `d` from another, where their radii sum to `reach`; its size."""
    distance = norm(d)
    overlap = where(distance < reach, reach - distance, 0.0)
    push = mul(stiffness, overlap, quantum)
    return along(push, direction(d, reciprocal(distance)), quantum), push


@njit(**KERNEL)
def collide(nodes: Array, bundles: Indices, stiffness: Lanes, quantum: Lanes) -> Lanes:
    """Push apart the pairs that overlap, and return a bound on the impulses and their sums."""
    load = zeros(nodes)
    for bundle in range(len(bundles)):
        i, j = ends(bundles, bundle)
        d = real(read_whole(nodes, POSITION, j) - read_whole(nodes, POSITION, i))
        reach = read(nodes, RADIUS, i) + read(nodes, RADIUS, j)  # negative for a spare slot
        if anywhere(rough_square(d) < _GENEROUS * reach * abs(reach)):
            impulse, push = _repulsion(d, reach, stiffness, quantum)
            add(nodes, MOMENTUM, i, -impulse)
            add(nodes, MOMENTUM, j, impulse)
            load = peak(load, limits(quantum).crowding * push)
            load = peak(peak(load, read_whole(nodes, MOMENTUM, i)), read_whole(nodes, MOMENTUM, j))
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
    load, most = zeros(nodes), limits(quantum)
    for sphere in range(0, indenter.points * width(nodes), width(nodes)):
        start, change, _ = sample(indenter, time, sphere, nodes)
        centre = given_length(start) + given_length(change)  # in doubles: it may wait far off
        load = where(peak(0.0, centre) < most.far, load, most.impulse)
        for i in range(0, slots, width(nodes)):
            d = real(doubles(read_whole(nodes, POSITION, i)) - centre)
            reach = read(nodes, RADIUS, i) + read(radii, 0, sphere)
            if anywhere(largest(d) < reach):
                impulse, push = _repulsion(d, reach, stiffness, quantum)
                add(nodes, MOMENTUM, i, impulse)
                load = peak(peak(load, push), read_whole(nodes, MOMENTUM, i))
    return load
