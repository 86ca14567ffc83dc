"""Springs with dampers: `(stiffness e + cubic e³ + damping (w·n)) n`, equal and opposite."""

from typing import Any

from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices
from council.solvers.tissue.arithmetic import (
    along,
    component,
    direction,
    guess_root,
    nearest_root,
    norm,
    reciprocal,
    two_products,
)
from council.solvers.tissue.block import (
    DAMPING,
    MOMENTUM,
    POSITION,
    REST_LENGTH,
    STIFFNESS,
    VELOCITY,
)
from council.solvers.tissue.cubic import cubic_tension
from council.solvers.tissue.lanes import CALLED, KERNEL, Lanes, Vector, greater, keep_apart, real, zeros
from council.solvers.tissue.memory import Ends, add, ends, read, read_vector, read_whole


@njit(**CALLED)
def pull_springs(
    nodes: Array, bundles: Indices, springs: Array, places: Indices, cubic: bool, quantum: Lanes
) -> Lanes:
    """Add the impulses of springs whose constants are at `places`. Returns a bound on each.

    Roots and reciprocals are slow, so each starts a bundle before the step that needs it. For
    that, `bundles` goes on for two more than there are places.
    """
    keep_apart()
    load = zeros(nodes)
    d, next_d = _separation(nodes, bundles, 0), _separation(nodes, bundles, 1)
    length, guess = norm(d), guess_root(next_d)
    inverse = reciprocal(length)
    for bundle in range(len(places)):
        later_d = _separation(nodes, bundles, bundle + 2)
        next_length, guess = nearest_root(next_d, guess), guess_root(later_d)
        n, inverse = direction(d, inverse), reciprocal(next_length)
        pair, spring = ends(bundles, bundle), places[bundle]
        load = greater(load, _pull(nodes, pair, springs, spring, length, n, cubic, quantum))
        d, next_d, length = next_d, later_d, next_length
    return load


@njit(**KERNEL)
def _separation(nodes: Array, bundles: Indices, bundle: int) -> Vector:
    i, j = ends(bundles, bundle)
    return real(read_whole(nodes, POSITION, j) - read_whole(nodes, POSITION, i))


@njit(**KERNEL)
def _pull(
    nodes: Array,
    pair: Ends,
    springs: Array,
    spring: int,
    length: Lanes,
    n: Any,
    cubic: bool,
    quantum: Lanes,
) -> Lanes:
    i, j = pair
    stiffness, damping = read(springs, STIFFNESS, spring), read(springs, DAMPING, spring)
    e = length - read(springs, REST_LENGTH, spring)
    rate = component(read_vector(nodes, VELOCITY, j) - read_vector(nodes, VELOCITY, i), n)
    tension, size = two_products(stiffness, e, damping, rate, quantum)
    if cubic:
        hardening = cubic_tension(springs, spring, e, quantum)
        tension, size = tension + hardening, size + abs(hardening)
    impulse = along(tension, n, quantum)
    add(nodes, MOMENTUM, j, -impulse)  # first, since a read that straddles a fresh write stalls
    add(nodes, MOMENTUM, i, impulse)
    return size
