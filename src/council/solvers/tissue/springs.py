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
def pull_trail(nodes: Array, bundles: Int32s, count: int, springs: Array, quantum: Lanes) -> Lanes:
    """The same for a *trail*: runs of which each starts where the last one ended.

    The end that two share is read and written only once, and three more `bundles` are read. There
    is no cubic term, since even the test for one leaves the loop short of registers.
    """
    keep_apart()
    load = zeros(nodes)
    i, _, _, _ = bundle_at(bundles, 0)
    x, v = read_motion(nodes, POSITION, i)
    reaction = x - x
    x, d = _walk(nodes, bundles, 0, x)
    x, next_d = _walk(nodes, bundles, 1, x)
    x, later_d = _walk(nodes, bundles, 2, x)
    length, next_length, later_length = norm(d), norm(next_d), norm(later_d)
    inverse = reciprocal(length)
    for bundle in range(count):
        x, last_d = _walk(nodes, bundles, bundle + 3, x)
        last_length, next_inverse = norm(last_d), reciprocal(next_length)

        i, j, place, _ = bundle_at(bundles, bundle)
        far_v = read_vector(nodes, VELOCITY, j)
        n = direction(d, inverse)
        impulse, size = _impulse(springs, place, place, length, n, far_v - v, False, quantum)
        add(nodes, MOMENTUM, i, impulse - reaction)
        load = greater(load, size)

        reaction, v, inverse = impulse, far_v, next_inverse
        d, next_d, later_d = next_d, later_d, last_d
        length, next_length, later_length = next_length, later_length, last_length
    _, j, _, _ = bundle_at(bundles, count - 1)
    add(nodes, MOMENTUM, j, -reaction)
    return load


@njit(**KERNEL)
def _walk(nodes: Array, bundles: Int32s, bundle: int, x: Whole) -> tuple[Whole, Vector]:
    """The position of a bundle's far end, and the way there from `x`."""
    _, j, _, _ = bundle_at(bundles, bundle)
    far_x = read_whole(nodes, POSITION, j)
    return far_x, real(far_x - x)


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
