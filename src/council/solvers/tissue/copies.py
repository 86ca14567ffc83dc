"""Move the state between the nodes' table and its other homes: the user's arrays, and records."""

from numba import njit, uint64

from council.contract.arrays import Array
from council.solvers.tissue.arithmetic import (
    given_impulse,
    given_length,
    in_metres,
    in_newton_seconds,
    times,
)
from council.solvers.tissue.block import (
    GIVEN_MASS,
    INVERSE_MASS,
    MOMENTUM,
    POSITION,
    VELOCITY,
    Block,
)
from council.solvers.tissue.lanes import KERNEL, Lanes, peak, real, vector, whole, width, zeros
from council.solvers.tissue.memory import (
    add,
    read,
    read_given,
    read_given_vector,
    read_vector,
    read_whole,
    write,
)


@njit(**KERNEL)
def take_start(block: Block, first: int, stop: int, quantum: Lanes) -> tuple[Lanes, Lanes]:
    """Round the scene's start. Returns the largest coordinate or velocity, and momentum."""
    nodes, given = block.nodes, block.given
    extent = load = zeros(nodes)
    for i in range(first, stop, width(nodes)):
        x = given_length(read_given_vector(given, POSITION, i, nodes))
        mass = read_given(given, GIVEN_MASS, i, nodes)
        p = given_impulse(read_given_vector(given, VELOCITY, i, nodes), mass, quantum)
        v = times(read(nodes, INVERSE_MASS, i), real(p))
        write(nodes, POSITION, i, whole(x))
        write(nodes, MOMENTUM, i, whole(p))
        write(nodes, VELOCITY, i, v)
        extent, load = peak(peak(extent, x), v), peak(load, p)
    return extent, load


@njit(**KERNEL)
def record(
    block: Block, own: tuple[int, int], quantum: Lanes, positions: Array, velocities: Array
) -> None:
    """Report momentum over mass, not the rounded velocity, so that a restart recovers the state.

    The arrays are (scenes, nodes, 3), and `own` is the first slot to report and the one to stop at.
    """
    nodes, given, (first, stop) = block.nodes, block.given, own
    for i in range(first, stop, width(nodes)):
        p = in_newton_seconds(read_whole(nodes, MOMENTUM, i), quantum)
        write(given, POSITION, i, in_metres(read_whole(nodes, POSITION, i)))
        write(given, VELOCITY, i, p / read_given(given, GIVEN_MASS, i, nodes))
    for lane in range(len(positions)):
        for node in range(first // block.scenes, stop // block.scenes):
            slot = uint64(node * block.scenes + lane)  # unsigned, so numba need not wrap it round
            for axis in range(3):
                positions[lane, uint64(node), axis] = given[POSITION + axis, slot]
                velocities[lane, uint64(node), axis] = given[VELOCITY + axis, slot]


@njit(**KERNEL)
def publish(block: Block, first: int, stop: int) -> None:
    """Give the records their nodes' positions and velocities, and no impulse yet."""
    nodes, records, none = block.nodes, block.records, zeros(block.nodes)
    for i in range(first, stop, width(nodes)):
        write(records, POSITION, i, read_whole(nodes, POSITION, i))
        write(records, VELOCITY, i, read_vector(nodes, VELOCITY, i))
        write(records, MOMENTUM, i, vector(none, none, none))


@njit(**KERNEL)
def collect(block: Block, first: int, stop: int) -> None:
    """Add the impulses that the records have taken to their nodes."""
    for i in range(first, stop, width(block.nodes)):
        add(block.nodes, MOMENTUM, i, read_whole(block.records, MOMENTUM, i))
