"""Springs with dampers: `(stiffness e + cubic e³ + damping (w·n)) n`, equal and opposite."""

from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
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
    reciprocal,
    two_products,
)
from council.solvers.tissue.lanes import (
    KERNEL,
    Ends,
    Lanes,
    Vector,
    add,
    ends,
    fma,
    greater,
    read,
    read_vector,
    vector,
    zeros,
)


@njit(**KERNEL)
def pull_springs(
    nodes: Array, bundles: Indices, springs: Array, places: Indices, cubic: bool, quantum: Lanes
) -> Lanes:
    """Add the impulses of springs whose constants are at `places`. Returns a bound on each."""
    load = guess = next_length = inverse = zeros()
    d = next_d = vector(guess, guess, guess)
    own = soon = later = ends(bundles, 0)
    # Roots and reciprocals are slow, so each starts a bundle before the step that needs it.
    for bundle in range(-2, len(bundles)):
        latest = ends(bundles, min(bundle + 3, len(bundles) - 1))
        length, n = next_length, mul(d, inverse, DIRECTION)
        d, next_d = next_d, _difference(nodes, POSITION, later)
        next_length, guess = nearest_root(d, guess), guess_root(next_d)
        inverse = reciprocal(next_length)
        if bundle >= 0:
            spring = places[bundle]
            load = greater(load, _pull(nodes, own, springs, spring, length, n, cubic, quantum))
        own, soon, later = soon, later, latest
    return load


@njit(**KERNEL)
def _pull(
    nodes: Array,
    pair: Ends,
    springs: Array,
    spring: int,
    length: Lanes,
    n: Vector,
    cubic: bool,
    quantum: Lanes,
) -> Lanes:
    stiffness, damping = read(springs, STIFFNESS, spring), read(springs, DAMPING, spring)
    e = length - read(springs, REST_LENGTH, spring)
    rate = dot(_difference(nodes, VELOCITY, pair), n)
    tension = two_products(stiffness, e, damping, rate, quantum)
    size = fma(stiffness, abs(e), damping * abs(rate))
    if cubic:
        hardening = cubic_tension(springs, spring, e, quantum)
        tension, size = tension + hardening, size + abs(hardening)
    impulse = mul(tension, n, quantum)
    i, j = pair
    add(nodes, MOMENTUM, j, -impulse)  # first, since a read that straddles a fresh write stalls
    add(nodes, MOMENTUM, i, impulse)
    return size


@njit(**KERNEL)
def _difference(nodes: Array, row: int, pair: Ends) -> Vector:
    i, j = pair
    return read_vector(nodes, row, j) - read_vector(nodes, row, i)
