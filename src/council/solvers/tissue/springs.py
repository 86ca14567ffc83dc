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
from council.solvers.tissue.lanes import KERNEL, Lanes, greater, real, vector, zeros
from council.solvers.tissue.memory import Ends, add, ends, read, read_vector, read_whole


@njit(**KERNEL)
def pull_springs(
    nodes: Array, bundles: Indices, springs: Array, places: Indices, cubic: bool, quantum: Lanes
) -> Lanes:
    """Add the impulses of springs whose constants are at `places`. Returns a bound on each."""
    load = guess = next_length = inverse = zeros(nodes)
    d = next_d = vector(guess, guess, guess)
    own = soon = later = ends(bundles, 0)
    # Roots and reciprocals are slow, so each starts a bundle before the step that needs it.
    for bundle in range(-2, len(bundles)):
        latest = ends(bundles, min(bundle + 3, len(bundles) - 1))
        length, n = next_length, direction(d, inverse)
        i, j = later
        d, next_d = next_d, real(read_whole(nodes, POSITION, j) - read_whole(nodes, POSITION, i))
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
