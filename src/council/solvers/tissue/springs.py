"""Springs with dampers: `(stiffness e + cubic e³ + damping (w·n)) n`, equal and opposite."""

from numba import njit

from council.contract.scene import Indices
from council.contract.signal import Array
from council.solvers.tissue.block import (
    DAMPING,
    MOMENTUM,
    POSITION,
    REST_LENGTH,
    STIFFNESS,
    VELOCITY,
)
from council.solvers.tissue.cubic import cubic_tension
from council.solvers.tissue.fixed import direction, dot, mul, norm
from council.solvers.tissue.lanes import (
    KERNEL,
    WIDTH,
    Lanes,
    Vector,
    add,
    ends,
    peak,
    read,
    read_vector,
    zeros,
)


@njit(**KERNEL)
def pull_springs(
    nodes: Array, bundles: Indices, springs: Array, first: int, cubic: bool, quantum: Lanes
) -> Lanes:
    """Add the impulses of the springs from slot `first` on, and return a bound on the largest."""
    load, last = zeros(), len(bundles) - 1
    # A root and a reciprocal are slow, so they are started one bundle ahead.
    ahead = _measure(nodes, bundles, 0)
    further = _measure(nodes, bundles, min(1, last))
    n_ahead = direction(*ahead)
    for bundle in range(last + 1):
        length, n = ahead[1], n_ahead
        ahead, further = further, _measure(nodes, bundles, min(bundle + 2, last))
        n_ahead = direction(*ahead)
        spring = first + bundle * WIDTH
        i, j = ends(bundles, bundle)
        e = length - read(springs, REST_LENGTH, spring)
        w = read_vector(nodes, VELOCITY, j) - read_vector(nodes, VELOCITY, i)
        elastic = mul(read(springs, STIFFNESS, spring), e, quantum)
        viscous = mul(read(springs, DAMPING, spring), dot(w, n), quantum)
        tension, size = elastic + viscous, abs(elastic) + abs(viscous)
        if cubic:
            hardening = cubic_tension(springs, spring, e, quantum)
            tension, size = tension + hardening, size + abs(hardening)
        impulse = mul(tension, n, quantum)
        add(nodes, MOMENTUM, i, impulse)
        add(nodes, MOMENTUM, j, -impulse)
        load = peak(load, size)
    return load


@njit(**KERNEL)
def _measure(nodes: Array, bundles: Indices, bundle: int) -> tuple[Vector, Lanes]:
    i, j = ends(bundles, bundle)
    d = read_vector(nodes, POSITION, j) - read_vector(nodes, POSITION, i)
    return d, norm(d)
