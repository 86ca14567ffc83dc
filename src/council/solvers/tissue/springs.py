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
from council.solvers.tissue.lanes import (
    CALLED,
    KERNEL,
    Lanes,
    Vector,
    greater,
    keep_apart,
    real,
    zeros,
)
from council.solvers.tissue.memory import add, ends, far_end, read, read_vector, read_whole


@njit(**CALLED)
def pull_springs(
    nodes: Array,
    loose: Any,
    bundles: Indices,
    springs: Array,
    places: Indices,
    cubic: bool,
    quantum: Lanes,
) -> Lanes:
    """Add the impulses of springs whose constants are at `places`. Returns a bound on each.

    `loose` is as `far_end` takes it. Roots and reciprocals are slow, so each starts a bundle before
    the step that needs it. For that, `bundles` goes on for two more than there are places.
    """
    keep_apart()
    load = zeros(nodes)
    d, next_d = _separation(nodes, loose, bundles, 0), _separation(nodes, loose, bundles, 1)
    length, guess = norm(d), guess_root(next_d)
    inverse = reciprocal(length)
    for bundle in range(len(places)):
        later_d = _separation(nodes, loose, bundles, bundle + 2)
        next_length, guess = nearest_root(next_d, guess), guess_root(later_d)
        n, inverse = direction(d, inverse), reciprocal(next_length)

        i, end = ends(bundles, bundle)
        others, j = far_end(nodes, loose, end)
        rate = component(read_vector(others, VELOCITY, j) - read_vector(nodes, VELOCITY, i), n)
        tension, size = _tension(springs, places[bundle], length, rate, cubic, quantum)
        impulse = along(tension, n, quantum)
        add(others, MOMENTUM, j, -impulse)  # first, as a read that straddles a fresh write stalls
        add(nodes, MOMENTUM, i, impulse)
        load = greater(load, size)
        d, next_d, length = next_d, later_d, next_length
    return load


@njit(**KERNEL)
def _separation(nodes: Array, loose: Any, bundles: Indices, bundle: int) -> Vector:
    i, end = ends(bundles, bundle)
    others, j = far_end(nodes, loose, end)
    return real(read_whole(others, POSITION, j) - read_whole(nodes, POSITION, i))


@njit(**KERNEL)
def _tension(
    springs: Array, spring: int, length: Lanes, rate: Lanes, cubic: bool, quantum: Lanes
) -> tuple[Lanes, Lanes]:
    """As an impulse, and a bound on its terms."""
    stiffness, damping = read(springs, STIFFNESS, spring), read(springs, DAMPING, spring)
    e = length - read(springs, REST_LENGTH, spring)
    tension, size = two_products(stiffness, e, damping, rate, quantum)
    if cubic:
        hardening = cubic_tension(springs, spring, e, quantum)
        tension, size = tension + hardening, size + abs(hardening)
    return tension, size
