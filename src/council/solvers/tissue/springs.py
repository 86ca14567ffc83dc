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
from council.solvers.tissue.fixed import (
    DIRECTION,
    dot,
    guess_root,
    mul,
    nearest_root,
    norm,
    reciprocal,
    two_products,
)
from council.solvers.tissue.lanes import (
    KERNEL,
    WIDTH,
    Lanes,
    Vector,
    add,
    ends,
    fma,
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
    # Roots and reciprocals are slow, so each starts a bundle before the step that needs it.
    d, next_d = _span(nodes, bundles, 0), _span(nodes, bundles, min(1, last))
    next_length, guess = norm(d), guess_root(next_d)
    inverse = reciprocal(next_length)
    for bundle in range(last + 1):
        length, n = next_length, mul(d, inverse, DIRECTION)
        d, next_d = next_d, _span(nodes, bundles, min(bundle + 2, last))
        next_length, guess = nearest_root(d, guess), guess_root(next_d)
        inverse = reciprocal(next_length)

        spring, (i, j) = first + bundle * WIDTH, ends(bundles, bundle)
        stiffness, damping = read(springs, STIFFNESS, spring), read(springs, DAMPING, spring)
        e = length - read(springs, REST_LENGTH, spring)
        rate = dot(read_vector(nodes, VELOCITY, j) - read_vector(nodes, VELOCITY, i), n)
        tension = two_products(stiffness, e, damping, rate, quantum)
        size = fma(stiffness, abs(e), damping * abs(rate))
        if cubic:
            hardening = cubic_tension(springs, spring, e, quantum)
            tension, size = tension + hardening, size + abs(hardening)
        impulse = mul(tension, n, quantum)
        add(nodes, MOMENTUM, i, impulse)
        add(nodes, MOMENTUM, j, -impulse)
        load = peak(load, size)
    return load


@njit(**KERNEL)
def _span(nodes: Array, bundles: Indices, bundle: int) -> Vector:
    i, j = ends(bundles, bundle)
    return read_vector(nodes, POSITION, j) - read_vector(nodes, POSITION, i)
