"""Springs with dampers: `(stiffness e + cubic e³ + damping (w·n)) n`, equal and opposite."""

from numba import njit

from council.contract.signal import Array
from council.solvers.tissue.block import (
    DAMPING,
    MOMENTUM,
    POSITION,
    REST_LENGTH,
    STIFFNESS,
    VELOCITY,
    Pairs,
)
from council.solvers.tissue.cubic import cubic_tension
from council.solvers.tissue.fixed import direction, dot, mul, norm
from council.solvers.tissue.lanes import (
    KERNEL,
    WIDTH,
    Lanes,
    Place,
    add,
    peak,
    read,
    read_vector,
    scattered,
    zeros,
)


@njit(**KERNEL)
def pull_springs(nodes: Array, springs: Array, joined: Pairs, cubic: bool, quantum: Lanes) -> Lanes:
    """Add each spring's impulse to its ends, and return a bound on the largest."""
    load, spring = zeros(), 0
    for bundle in range(len(joined.runs)):
        i, j = joined.runs[bundle, 0], joined.runs[bundle, 1]
        load = peak(load, _pull(nodes, i, j, springs, spring, cubic, quantum))
        spring += WIDTH
    for bundle in range(len(joined.rest)):
        first, second = scattered(joined.rest[bundle, 0]), scattered(joined.rest[bundle, 1])
        load = peak(load, _pull(nodes, first, second, springs, spring, cubic, quantum))
        spring += WIDTH
    return load


@njit(**KERNEL)
def _pull(
    nodes: Array, i: Place, j: Place, springs: Array, spring: int, cubic: bool, quantum: Lanes
) -> Lanes:
    d = read_vector(nodes, POSITION, j) - read_vector(nodes, POSITION, i)
    length = norm(d)
    n = direction(d, length)
    e = length - read(springs, REST_LENGTH, spring)
    w = read_vector(nodes, VELOCITY, j) - read_vector(nodes, VELOCITY, i)
    elastic = mul(read(springs, STIFFNESS, spring), e, quantum)
    viscous = mul(read(springs, DAMPING, spring), dot(w, n), quantum)
    tension, load = elastic + viscous, abs(elastic) + abs(viscous)
    if cubic:
        hardening = cubic_tension(springs, spring, e, quantum)
        tension, load = tension + hardening, load + abs(hardening)
    impulse = mul(tension, n, quantum)
    add(nodes, MOMENTUM, i, impulse)
    add(nodes, MOMENTUM, j, -impulse)
    return load
