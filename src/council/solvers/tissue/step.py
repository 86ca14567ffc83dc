"""Semi-implicit Euler on positions and momenta, with every force sampled at the step's start."""

from math import inf

from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.area import keep_area
from council.solvers.tissue.block import (
    ANCHOR_RATE,
    CONTACT_STIFFNESS,
    IMPULSE_QUANTUM,
    INVERSE_MASS,
    LARGEST_STILL,
    MASS,
    MOMENTUM,
    OVERFLOW,
    POSITION,
    REPORTED,
    VELOCITY,
    Block,
    Pairs,
)
from council.solvers.tissue.clamp import clamp_nodes
from council.solvers.tissue.contact import collide, indent
from council.solvers.tissue.fixed import LIMIT, PRODUCT_LIMIT, QUANTUM, mul, rounded
from council.solvers.tissue.force import apply_force
from council.solvers.tissue.lanes import (
    ENTRY,
    KERNEL,
    WIDTH,
    Lanes,
    anywhere,
    greater,
    largest,
    peak,
    read,
    read_vector,
    where,
    write,
    zeros,
)
from council.solvers.tissue.neighbours import expired
from council.solvers.tissue.rest import settle
from council.solvers.tissue.springs import pull_springs
from council.solvers.tissue.tethers import move_anchors, tether_impulse

TILE = 64  # bundles of springs that are pulled before the nodes behind them move


@njit(**ENTRY)
def advance(
    block: Block,
    near: Pairs,
    leeway: float,
    dt: float,
    body: bool,
    clamp: float,
    first: int,
    last: int,
    stride: int,
    positions: Array,
    velocities: Array,
) -> int:
    """Make the states `first` to `last`, of which state 0 is the start, and record some.

    Stops early where `near` expires. Returns the next state to make, or -1 less the state that
    overflowed.
    """
    nodes, slots, tethered = block.nodes, block.slots, block.anchor.points > 0
    quantum = read(block.scenes, IMPULSE_QUANTUM, 0)
    due = (first + stride - 1) // stride
    for state in range(first, last + 1):
        if state == 0:
            extent, load = _start(nodes, slots, quantum)
        else:
            load = _interact(block, near, (state - 1) * dt, dt, quantum)
            extent, load = _sweep(block, dt, quantum, load)
        if tethered and (state == 0 or block.anchor.moves):
            extent = peak(extent, move_anchors(nodes, slots, block.anchor, state * dt, body))
        if tethered and state > 0 and clamp < inf:
            speed, own_load = clamp_nodes(nodes, slots, clamp, quantum)
            extent, load = peak(extent, speed), peak(load, own_load)
        overflow = where((extent < LIMIT) & (load < PRODUCT_LIMIT * quantum), 0.0, 1.0)
        if anywhere(overflow > 0.0):
            write(block.scenes, OVERFLOW, 0, overflow)
            return -1 - state
        if state == due * stride:
            _record(nodes, slots, block.width, due, positions, velocities)
            due += 1
        if leeway < inf and expired(nodes, slots, leeway):
            return state + 1
    return last + 1


@njit(**KERNEL)
def _start(nodes: Array, slots: int, quantum: Lanes) -> tuple[Lanes, Lanes]:
    """Round the scene's start. Returns what `_move` does."""
    extent = load = zeros()
    for i in range(0, slots, WIDTH):
        x = rounded(read_vector(nodes, POSITION, i), QUANTUM)
        p = mul(read(nodes, MASS, i), read_vector(nodes, VELOCITY, i), quantum)
        v = mul(read(nodes, INVERSE_MASS, i), p, QUANTUM)
        write(nodes, POSITION, i, x)
        write(nodes, MOMENTUM, i, p)
        write(nodes, VELOCITY, i, v)
        extent, load = peak(peak(extent, x), v), peak(load, p)
    return extent, load


@njit(**KERNEL)
def _interact(block: Block, near: Pairs, time: float, dt: float, quantum: Lanes) -> Lanes:
    """Add the impulses of force, area and contact, and return a bound on them and their sums."""
    nodes, slots = block.nodes, block.slots
    load = zeros()
    if block.force.points:
        load = apply_force(nodes, slots, block.force, time, dt, quantum)
    for ring in range(len(block.loop_starts) - 1):
        loop = block.loops[block.loop_starts[ring] : block.loop_starts[ring + 1]]
        load = peak(load, keep_area(nodes, loop, block.rings, ring * WIDTH, quantum))
    if block.has_contact:
        stiffness = read(block.scenes, CONTACT_STIFFNESS, 0)
        load = peak(load, collide(nodes, near.runs, stiffness, quantum))
        load = peak(load, collide(nodes, near.loose, stiffness, quantum))
        if block.indenter.points:
            radii = block.indenter_radii
            load = peak(load, indent(nodes, slots, block.indenter, radii, time, stiffness, quantum))
    return load


@njit(**KERNEL)
def _sweep(block: Block, dt: float, quantum: Lanes, load: Lanes) -> tuple[Lanes, Lanes]:
    """Pull the springs, and move each node after its last one, while it is still in the cache.

    Returns what `_move` does, with the springs and the `load` so far in the second bound.
    """
    nodes, springs, cubic, (runs, loose) = block.nodes, block.springs, block.has_cubic, block.joined
    extent = pull = own_load = zeros()
    if len(loose):
        pull = pull_springs(nodes, loose, springs, block.places[len(runs) :], cubic, quantum)
    # Only one scene's runs are in the order of their lower ends.
    tile = TILE if block.width == 1 else len(runs)
    done = moved = 0
    while moved < block.slots:
        if len(runs):
            part, places = runs[done : done + tile], block.places[done:]
            pull = peak(pull, pull_springs(nodes, part, springs, places, cubic, quantum))
            done += tile
        ready = runs[done, 0] if done < len(runs) else block.slots
        reached, carried = _move(block, moved, ready, dt, quantum)
        extent, own_load, moved = peak(extent, reached), peak(own_load, carried), ready
    return extent, peak(load, pull * block.degree + own_load)


@njit(**KERNEL)
def _move(block: Block, start: int, stop: int, dt: float, quantum: Lanes) -> tuple[Lanes, Lanes]:
    """Add the tethers' impulses, then move at the new velocity.

    Returns the largest coordinate or velocity, and the largest impulse or momentum.
    """
    nodes, anchor, still = block.nodes, block.anchor, read(block.scenes, LARGEST_STILL, 0)
    extent = load = zeros()
    for i in range(start, stop, WIDTH):
        x, p = read_vector(nodes, POSITION, i), read_vector(nodes, MOMENTUM, i)
        if anchor.points:
            slip = read_vector(nodes, VELOCITY, i)
            if anchor.moves:
                slip = slip - read_vector(nodes, ANCHOR_RATE, i)
            impulse, size = tether_impulse(nodes, i, x, slip, quantum)
            p, load = p + impulse, greater(load, size)
            if anywhere(largest(slip) < still):
                p = settle(nodes, i, slip, p, quantum)
        v = mul(read(nodes, INVERSE_MASS, i), p, QUANTUM)
        x = x + mul(v, dt, QUANTUM)
        write(nodes, POSITION, i, x)
        write(nodes, MOMENTUM, i, p)
        write(nodes, VELOCITY, i, v)
        extent, load = greater(extent, greater(largest(x), largest(v))), greater(load, largest(p))
    return extent, load


@njit(**KERNEL)
def _record(
    nodes: Array, slots: int, width: int, row: int, positions: Array, velocities: Array
) -> None:
    """Report momentum over mass, not the rounded velocity, so that a restart recovers the state."""
    for i in range(0, slots, WIDTH):
        write(nodes, REPORTED, i, read_vector(nodes, MOMENTUM, i) / read(nodes, MASS, i))
    for lane in range(len(positions)):
        for node in range(positions.shape[2]):
            for axis in range(3):
                slot = node * width + lane
                positions[lane, row, node, axis] = nodes[POSITION + axis, slot]
                velocities[lane, row, node, axis] = nodes[REPORTED + axis, slot]
