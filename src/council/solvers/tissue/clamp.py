"""The optional limit on a tethered node's distance from its anchor."""

from numba import njit

from council.solvers.tissue.arithmetic import (
    component,
    direction,
    mul,
    norm,
    reciprocal,
    times,
    unit,
)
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
    Block,
)
from council.solvers.tissue.lanes import (
    KERNEL,
    Lanes,
    anywhere,
    doubles,
    peak,
    real,
    where,
    whole,
    width,
    zeros,
)
from council.solvers.tissue.memory import add, read, read_vector, read_whole, write


@njit(**KERNEL)
def clamp_nodes(
    block: Block, first: int, stop: int, clamp: float, quantum: Lanes
) -> tuple[Lanes, Lanes]:
    """Put nodes back on the sphere of radius `clamp`, and stop them moving further out.

    Returns the largest velocity that this leaves, and the largest impulse or momentum.
    """
    nodes = block.nodes
    extent = load = zeros(nodes)
    for i in range(first, stop, width(nodes)):
        x, anchor = read_whole(nodes, POSITION, i), read_whole(nodes, ANCHOR, i)
        stretch = real(x - anchor)
        distance = norm(stretch)
        hit = (distance > clamp) & (read(nodes, TETHER_STIFFNESS, i) > 0.0)
        if anywhere(hit):
            n = direction(stretch, reciprocal(distance))
            slip = read_vector(nodes, VELOCITY, i) - read_vector(nodes, ANCHOR_RATE, i)
            outward = component(slip, n)
            excess = times(where(hit & (outward > 0.0), outward, 0.0), unit(n))
            impulse = mul(read(nodes, MASS, i), excess, quantum)
            p = read_whole(nodes, MOMENTUM, i) - whole(impulse)
            v = times(read(nodes, INVERSE_MASS, i), real(p))
            write(nodes, POSITION, i, where(hit, anchor + whole(times(clamp, unit(n))), x))
            write(nodes, MOMENTUM, i, p)
            write(nodes, VELOCITY, i, v)
            add(block.given, CLAMP_HITS, i, doubles(where(hit, 1.0, 0.0)))
            extent, load = peak(extent, v), peak(peak(load, impulse), p)
    return extent, load
