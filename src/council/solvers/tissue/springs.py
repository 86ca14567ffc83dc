"""Springs with dampers: `(stiffness e + cubic e³ + damping (w·n)) n`, equal and opposite."""

from typing import Any

from numba import njit

from council.contract.arrays import Array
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
    Int32s,
)
from council.solvers.tissue.cubic import cubic_tension
from council.solvers.tissue.lanes import (
    CALLED,
    KERNEL,
    Lanes,
    Vector,
    Whole,
    greater,
    keep_apart,
    real,
    width,
    zeros,
)
from council.solvers.tissue.memory import (
    add,
    bundle_at,
    far_end,
    prefetch,
    read,
    read_motion,
    read_vector,
    read_whole,
)

_AHEAD = 24  # bundles, by which constants that the cache does not hold are asked for early


@njit(**CALLED)
def pull_springs(
    nodes: Array,
    loose: Any,
    bundles: Int32s,
    count: int,
    springs: Array,
    cubic: bool,
    quantum: Lanes,
) -> Lanes:
    """Add the impulses of the first `count` bundles of springs. Returns a bound on each.

    `loose` is as `far_end` takes it. Roots and reciprocals are slow, so each starts a bundle before
    the step that needs it. For that, two more `bundles` are read.
    """
    keep_apart()
    load = zeros(nodes)
    d, w = _relative_motion(nodes, loose, bundles, 0)
    next_d, next_w = _relative_motion(nodes, loose, bundles, 1)
    length, guess = norm(d), guess_root(next_d)
    inverse = reciprocal(length)
    for bundle in range(count):
        i, end, material, rest = bundle_at(bundles, bundle)
        prefetch(springs, STIFFNESS, material + _AHEAD * width(nodes))
        prefetch(springs, DAMPING, material + _AHEAD * width(nodes))
        prefetch(springs, REST_LENGTH, rest + _AHEAD * width(nodes))
        later_d, later_w = _relative_motion(nodes, loose, bundles, bundle + 2)
        later_guess = guess_root(later_d)
        next_length = nearest_root(next_d, guess)
        next_inverse = reciprocal(next_length)

        if loose is None:  # a table gives velocities by loads of their own, so none need be kept
            _, w = _relative_motion(nodes, loose, bundles, bundle)
        n = direction(d, inverse)
        impulse, size = _impulse(springs, material, rest, length, n, w, cubic, quantum)
        others, j = far_end(nodes, loose, end)
        add(others, MOMENTUM, j, -impulse)  # first, as a read that straddles a fresh write stalls
        add(nodes, MOMENTUM, i, impulse)
        load = greater(load, size)

        d, w, length, inverse = next_d, next_w, next_length, next_inverse
        next_d, next_w, guess = later_d, later_w, later_guess
    return load


@njit(**CALLED)
def pull_forks(
    nodes: Array, bundles: Int32s, count: int, springs: Array, cubic: bool, quantum: Lanes
) -> Lanes:
    """The same for *forks*: runs in twos, whose common near end is read and written only once."""
    keep_apart()
    load = zeros(nodes)
    d, e = _arms(nodes, bundles, 0)
    d_guess, e_guess = guess_root(d), guess_root(e)
    for fork in range(count // 2):
        d_length, e_length = nearest_root(d, d_guess), nearest_root(e, e_guess)
        m, n = direction(d, reciprocal(d_length)), direction(e, reciprocal(e_length))
        d, e = _arms(nodes, bundles, fork + 1)
        d_guess, e_guess = guess_root(d), guess_root(e)

        i, j, first, _ = bundle_at(bundles, 2 * fork)
        _, k, second, _ = bundle_at(bundles, 2 * fork + 1)
        v = read_vector(nodes, VELOCITY, i)
        u, w = read_vector(nodes, VELOCITY, j) - v, read_vector(nodes, VELOCITY, k) - v
        one, one_size = _impulse(springs, first, first, d_length, m, u, cubic, quantum)
        two, two_size = _impulse(springs, second, second, e_length, n, w, cubic, quantum)
        add(nodes, MOMENTUM, j, -one)
        add(nodes, MOMENTUM, k, -two)
        add(nodes, MOMENTUM, i, one + two)
        load = greater(load, greater(one_size, two_size))
    return load


@njit(**KERNEL)
def _arms(nodes: Array, bundles: Int32s, fork: int) -> tuple[Vector, Vector]:
    """From a fork's near end to its far ends."""
    i, j, _, _ = bundle_at(bundles, 2 * fork)
    _, k, _, _ = bundle_at(bundles, 2 * fork + 1)
    x = read_whole(nodes, POSITION, i)
    return real(read_whole(nodes, POSITION, j) - x), real(read_whole(nodes, POSITION, k) - x)


@njit(**KERNEL)
def _relative_motion(
    nodes: Array, loose: Any, bundles: Int32s, bundle: int
) -> tuple[Vector, Vector]:
    """The far ends' positions and velocities, less the near ends'."""
    i, end, _, _ = bundle_at(bundles, bundle)
    others, j = far_end(nodes, loose, end)
    x, v = read_motion(nodes, POSITION, i)
    far_x, far_v = read_motion(others, POSITION, j)
    return real(far_x - x), far_v - v


@njit(**KERNEL)
def _impulse(
    springs: Array,
    material: int,
    rest: int,
    length: Lanes,
    n: Any,
    w: Vector,
    cubic: bool,
    quantum: Lanes,
) -> tuple[Whole, Lanes]:
    """On the near end, and a bound on its terms. `n` is the direction to the far end.

    The rest length is at the place `rest` in `springs`, and the other constants at `material`.
    """
    stiffness, damping = read(springs, STIFFNESS, material), read(springs, DAMPING, material)
    e = length - read(springs, REST_LENGTH, rest)
    tension, size = two_products(stiffness, e, damping, component(w, n), quantum)
    if cubic:
        hardening = cubic_tension(springs, material, e, quantum)
        tension, size = tension + hardening, size + abs(hardening)
    return along(tension, n, quantum), size
