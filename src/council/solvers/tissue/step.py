"""Semi-implicit Euler on positions and momenta, with every force sampled at the step's start."""

from math import inf
from typing import NamedTuple

from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
from council.solvers.tissue.area import keep_area
from council.solvers.tissue.arithmetic import limits, times, travel
from council.solvers.tissue.block import (
    ANCHOR_RATE,
    BUNDLE,
    CONTACT_STIFFNESS,
    IMPULSE_QUANTUM,
    INVERSE_MASS,
    LARGEST_STILL,
    MOMENTUM,
    OVERFLOW,
    POSITION,
    SLOT,
    VELOCITY,
    Block,
    Pairs,
)
from council.solvers.tissue.clamp import clamp_nodes
from council.solvers.tissue.contact import collide, indent
from council.solvers.tissue.copies import collect, publish, record, take_start
from council.solvers.tissue.force import apply_force
from council.solvers.tissue.lanes import (
    KERNEL,
    Lanes,
    anywhere,
    axes,
    doubles,
    greater,
    largest,
    maximum,
    peak,
    real,
    where,
    width,
    zeros,
)
from council.solvers.tissue.meeting import meet
from council.solvers.tissue.memory import read, read_given, read_vector, read_whole, write
from council.solvers.tissue.neighbours import expired
from council.solvers.tissue.rest import settle
from council.solvers.tissue.signals import seek
from council.solvers.tissue.springs import pull_springs, pull_trail
from council.solvers.tissue.tethers import move_anchors, tether_impulse


class Burst(NamedTuple):
    """The states `first` to `last`, of which state 0 is the start. Lengths are the format's own."""

    first: int
    last: int
    stride: int  # between the states that are recorded
    dt: float
    body: bool  # whether tethers damp against their anchors
    clamp: float
    near: Pairs  # that may touch
    leeway: float  # how far a node may stray before those expire


def advance(
    block: Block, burst: Burst, thread: int, gate: Indices, positions: Array, velocities: Array
) -> int:
    """Make the states for one thread's share of the nodes, and record some.

    Stops early where the near pairs expire. Returns the next state to make, or -1 less the state
    that overflowed.
    """
    nodes, threads = block.nodes, len(block.shares) - 1
    first_tile, stop_tile = block.shares[thread], block.shares[thread + 1]
    own = block.tiles[first_tile, SLOT], block.tiles[stop_tile, SLOT]
    quantum = read_given(block.whole_scene, IMPULSE_QUANTUM, 0, nodes)
    most = limits(quantum)
    due = (burst.first + burst.stride - 1) // burst.stride
    room = doubles(zeros(nodes))  # that every node has, before it could be out of range
    for state in range(burst.first, burst.last + 1):
        extent = load = zeros(nodes)
        if thread == 0:
            load = _lead(block, burst, state, quantum)
        # The first thread has tile 0, whose springs join the shares. The others wait for it.
        for tile in range(first_tile, stop_tile):
            if threads > 1 and tile == max(first_tile, 1):
                meet(gate, threads)
            reached, carried = _sweep(block, burst, state, tile, quantum)
            extent, load = peak(extent, reached), peak(load, carried)
        room = room - doubles(travel(extent, burst.dt))
        if anywhere(room <= 0.0) or burst.clamp < inf:
            room = most.length - _farthest(nodes, own)
        if state == due * burst.stride:
            record(block, own, quantum, positions[:, due], velocities[:, due])
            due += 1
        overflow = where((extent < most.length) & (load < most.impulse) & (room > 0.0), 0.0, 1.0)
        if anywhere(overflow > 0.0):
            write(block.whole_scene, OVERFLOW, 0, doubles(overflow))
        if threads > 1:
            meet(gate, threads)
        if anywhere(read_given(block.whole_scene, OVERFLOW, 0, nodes) > 0.0):
            return -1 - state
        if burst.leeway < inf and expired(nodes, block.slots, burst.leeway):
            return state + 1
    return burst.last + 1


@njit(**KERNEL)
def _farthest(nodes: Array, own: tuple[int, int]) -> Lanes:
    """The largest coordinate, in doubles."""
    extent = doubles(zeros(nodes))
    for i in range(own[0], own[1], width(nodes)):
        x, y, z = axes(abs(doubles(read_whole(nodes, POSITION, i))))
        extent = maximum(maximum(extent, x), maximum(y, z))
    return extent


@njit(**KERNEL)
def _lead(block: Block, burst: Burst, state: int, quantum: Lanes) -> Lanes:
    """What one thread does for all: signals, area and contact. Returns a bound on the impulses."""
    nodes, time = block.nodes, (state - 1) * burst.dt
    load = zeros(nodes)
    if block.anchor.moves or state == 0:
        seek(block.anchor, state * burst.dt)
    if state == 0:
        return load
    if block.force.points:
        seek(block.force, time)
    for ring in range(len(block.loop_starts) - 1):
        loop = block.loops[block.loop_starts[ring] : block.loop_starts[ring + 1]]
        load = peak(load, keep_area(nodes, loop, block.rings, ring * width(nodes), quantum))
    if block.has_contact:
        stiffness = real(read_given(block.whole_scene, CONTACT_STIFFNESS, 0, nodes))
        load = peak(load, collide(nodes, burst.near.runs, stiffness, quantum))
        load = peak(load, collide(nodes, burst.near.loose, stiffness, quantum))
        if block.indenter.points:
            spheres, radii = block.indenter, block.indenter_radii
            load = peak(load, indent(nodes, block.slots, spheres, radii, time, stiffness, quantum))
    return load


@njit(**KERNEL)
def _sweep(
    block: Block, burst: Burst, state: int, tile: int, quantum: Lanes
) -> tuple[Lanes, Lanes]:
    """Pull a tile's springs, and move its nodes while they are still in the cache.

    Returns the largest velocity or given coordinate, and the largest impulse or momentum.
    """
    nodes, dt, tethered = block.nodes, burst.dt, block.anchor.points > 0
    first, stop = block.tiles[tile, SLOT], block.tiles[tile + 1, SLOT]
    uses_records = len(block.records) > 0
    if state == 0:
        extent, load = take_start(block, first, stop, quantum)
    else:
        load = _pull_tile(block, tile, quantum) * block.degree
        if uses_records:
            collect(block, first, stop)
        if block.force.points:
            time = (state - 1) * dt
            load = peak(load, apply_force(nodes, first, stop, block.force, time, dt, quantum))
        extent, carried = _move(block, first, stop, dt, quantum)
        load = peak(load, carried)
    if tethered and (state == 0 or block.anchor.moves):
        reached = move_anchors(nodes, first, stop, block.anchor, state * dt, dt, burst.body)
        extent = peak(extent, reached)
    if tethered and state > 0 and burst.clamp < inf:
        reached, carried = clamp_nodes(block, first, stop, burst.clamp, quantum)
        extent, load = peak(extent, reached), peak(load, carried)
    if uses_records:
        publish(block, first, stop)
    return extent, load


@njit(**KERNEL)
def _pull_tile(block: Block, tile: int, quantum: Lanes) -> Lanes:
    first, stop = block.tiles[tile, BUNDLE], block.tiles[tile + 1, BUNDLE]
    if first == stop:
        return zeros(quantum)
    nodes, bundles, count = block.nodes, block.joined[first:], stop - first
    springs, cubic = block.springs, block.has_cubic
    if block.scenes > 1 and not cubic:
        return pull_trail(nodes, bundles, count, springs, quantum)
    if len(block.records):
        loose = block.records, block.far
        return pull_springs(nodes, loose, bundles, count, springs, cubic, quantum)
    return pull_springs(nodes, None, bundles, count, springs, cubic, quantum)


@njit(**KERNEL)
def _move(block: Block, first: int, stop: int, dt: float, quantum: Lanes) -> tuple[Lanes, Lanes]:
    """Add the tethers' impulses, then move at the new velocity. Returns what `_sweep` does."""
    nodes, anchor = block.nodes, block.anchor
    still = real(read_given(block.whole_scene, LARGEST_STILL, 0, nodes))
    extent = load = zeros(nodes)
    for i in range(first, stop, width(nodes)):
        x, p = read_whole(nodes, POSITION, i), read_whole(nodes, MOMENTUM, i)
        if anchor.points:
            slip = read_vector(nodes, VELOCITY, i)
            if anchor.moves:
                slip = slip - read_vector(nodes, ANCHOR_RATE, i)
            impulse, size = tether_impulse(nodes, i, x, slip, quantum)
            p, load = p + impulse, greater(load, size)
            if anywhere(largest(slip) < still):
                p = settle(nodes, i, slip, p, quantum)
        inverse_mass = read(nodes, INVERSE_MASS, i)
        v = times(inverse_mass, real(p))
        x = x + travel(v, dt)
        write(nodes, POSITION, i, x)
        write(nodes, MOMENTUM, i, p)
        write(nodes, VELOCITY, i, v)
        fastest = largest(p)
        extent = greater(extent, times(inverse_mass, fastest))
        load = greater(load, fastest)
    return extent, load
