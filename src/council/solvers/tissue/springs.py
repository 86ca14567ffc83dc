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
    CACHED,
    DAMPING,
    MOMENTUM,
    POSITION,
    REST_LENGTH,
    STIFFNESS,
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
    width,
    zeros,
)
from council.solvers.tissue.memory import add, ends, far_end, prefetch, read, read_motion

_AHEAD = 24  # bundles, by which constants that the cache does not hold are asked for early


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
    load, streams = zeros(nodes), springs.shape[1] > CACHED * width(nodes)
    d, w = _relative_motion(nodes, loose, bundles, 0)
    next_d, next_w = _relative_motion(nodes, loose, bundles, 1)
    length, guess = norm(d), guess_root(next_d)
    inverse = reciprocal(length)
    for bundle in range(len(places)):
        if streams:
            prefetch(springs, STIFFNESS, places[bundle] + _AHEAD * width(nodes))
        later_d, later_w = _relative_motion(nodes, loose, bundles, bundle + 2)
        later_guess = guess_root(later_d)
        next_length = nearest_root(next_d, guess)
        next_inverse = reciprocal(next_length)

        if loose is None:  # a table gives velocities by loads of their own, so none need be kept
            _, w = _relative_motion(nodes, loose, bundles, bundle)
        n = direction(d, inverse)
        tension, size = _tension(springs, places[bundle], length, component(w, n), cubic, quantum)
        impulse = along(tension, n, quantum)
        i, end = ends(bundles, bundle)
        others, j = far_end(nodes, loose, end)
        add(others, MOMENTUM, j, -impulse)  # first, as a read that straddles a fresh write stalls
        add(nodes, MOMENTUM, i, impulse)
        load = greater(load, size)

        d, w, length, inverse = next_d, next_w, next_length, next_inverse
        next_d, next_w, guess = later_d, later_w, later_guess
    return load


@njit(**KERNEL)
def _relative_motion(
    nodes: Array, loose: Any, bundles: Indices, bundle: int
) -> tuple[Vector, Vector]:
    """The far ends' positions and velocities, less the near ends'."""
    i, end = ends(bundles, bundle)
    others, j = far_end(nodes, loose, end)
    x, v = read_motion(nodes, POSITION, i)
    far_x, far_v = read_motion(others, POSITION, j)
    return real(far_x - x), far_v - v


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
