"""The 32-bit format, which has twice the lanes of the 64-bit one.

Positions, momenta and impulses are int32, so their sums are exact. Every value between them is a
single: a 24-bit integer and a shift, to which each operation rounds once, to nearest with ties to
even. Lengths count position quanta, velocities count them a step, and impulses count their own.
`arithmetic.py` says what each public kernel is for.
"""

import numpy as np
from numba import njit

from council.contract.arrays import Array
from council.errors import Unsupported
from council.solvers.tissue import block
from council.solvers.tissue.arithmetic import Format, FormatLimits
from council.solvers.tissue.block import Constants
from council.solvers.tissue.lanes import (
    KERNEL,
    LANES_32,
    Lanes,
    Vector,
    Whole,
    at_once,
    axes,
    doubles,
    fma,
    largest,
    real,
    rint,
    sqrt,
    whole,
    zeros,
)

QUANTUM = 2.0**-26  # of a position, m
LIMIT = 2.0**30  # quanta, on each axis of a position, so that a difference fits in an int32
# Quanta. A momentum takes three such impulses between checks, and cannot wrap back into range.
IMPULSE_LIMIT = 0.75 * 2.0**30
SPEED_QUANTUM = 2.0**-25  # m/s
MASS_RATIO = 2.0**6
_CROWDING = 6.0  # sixteen pushes then come to under three times the limit
_LARGEST = 2.0**60  # of a constant or an indenter's centre: its square is still a single

Direction = tuple[Vector, Lanes]  # a vector and the reciprocal of its length, not yet multiplied


def _in_own_units(constants: Constants, dt: float) -> Constants:
    """Scales the tables in place."""
    whole_scene, nodes, springs, rings, radii = constants[:5]
    impulse = whole_scene[:, block.IMPULSE_QUANTUM]
    speed = QUANTUM / dt
    per_length, per_speed = QUANTUM / impulse, speed / impulse
    own = slice(len(springs))  # the scenes that have a table of springs
    units: list[tuple[Array, int, Array | float]] = [
        (whole_scene, block.CONTACT_STIFFNESS, per_length),
        (whole_scene, block.LARGEST_STILL, 1 / speed),
        (nodes, block.MASS, per_speed),
        (nodes, block.INVERSE_MASS, 1 / per_speed),
        (nodes, block.TETHER_STIFFNESS, per_length),
        (nodes, block.TETHER_DAMPING, per_speed),
        (nodes, block.RADIUS, 1 / QUANTUM),
        (nodes, block.STILL, 1 / speed),
        (nodes, block.BALANCED, 1 / speed),
        (springs, block.STIFFNESS, per_length[own]),
        (springs, block.DAMPING, per_speed[own]),
        (springs, block.REST_LENGTH, 1 / QUANTUM),
        (springs, block.CUBIC, per_length[own] * QUANTUM**2),
        (rings, block.AREA_STIFFNESS, per_length),
        (rings, block.REST_AREA, 1 / QUANTUM),
        (rings, block.RING_SIZE, 1 / QUANTUM),
        (radii, 0, 1 / QUANTUM),
    ]
    for table, row, factor in units:
        if row < table.shape[1]:
            table[:, row] *= factor
    softening = -springs[:, block.CUBIC :]  # no other constant can be negative
    for table in whole_scene, nodes[:, block.TETHER_STIFFNESS :], springs, softening, rings:
        if table.size and not table.max() < _LARGEST:
            raise Unsupported(
                "the scene's masses, stiffnesses and step lie too far apart for tissue-32; "
                "bring them nearer together, or use tissue"
            )
    return constants


FORMAT = Format(
    name="tissue-32",
    dtype=np.float32,
    whole_dtype=np.int32,
    width=LANES_32,
    length_unit=QUANTUM,
    quantum=QUANTUM,
    limit=LIMIT * QUANTUM,
    speed_quantum=SPEED_QUANTUM,
    mass_ratio=MASS_RATIO,
    last_bit=2.0**-23,
    dither=0.25,  # a convention; hanging chains still come to rest at four times this
    most_area=2.0**11,  # more than a ring in range can span
    holds=(
        f"{LIMIT * QUANTUM:g} m on each axis, anchors included, and the momentum at "
        f"{IMPULSE_LIMIT * SPEED_QUANTUM:g} m/s of at most {MASS_RATIO:g} times the lightest mass"
    ),
    in_own_units=_in_own_units,
)


@njit(**KERNEL)
def limits(quantum: Lanes) -> FormatLimits:
    return FormatLimits(LIMIT, zeros(quantum) + IMPULSE_LIMIT, _CROWDING, LIMIT, LIMIT, _LARGEST)


@njit(**KERNEL)
def given_length(metres: Vector) -> Vector:
    return rint(metres / QUANTUM)


@njit(**KERNEL)
def given_speed(speed: Vector, dt: float) -> Vector:
    return real(speed * (dt / QUANTUM))


@njit(**KERNEL)
def given_impulse(a: Vector, b: Lanes, quantum: Lanes) -> Vector:
    return rint(a * b * (1.0 / quantum))


@njit(**KERNEL)
def in_metres(x: Whole) -> Vector:
    return doubles(x) * QUANTUM


@njit(**KERNEL)
def in_newton_seconds(p: Whole, quantum: Lanes) -> Vector:
    return doubles(p) * quantum


@njit(**KERNEL)
def times(a: Lanes, b: Lanes) -> Lanes:
    return a * b


@njit(**KERNEL)
def mul(a: Lanes, b: Lanes, quantum: Lanes) -> Lanes:
    return a * b


@njit(**KERNEL)
def two_products(a: Lanes, b: Lanes, c: Lanes, d: Lanes, quantum: Lanes) -> tuple[Lanes, Lanes]:
    total = fma(a, b, c * d)
    return total, largest(total)


@njit(**KERNEL)
def cube(length: Lanes, top: Lanes) -> Lanes:
    return length * length * length


@njit(**KERNEL)
def travel(v: Vector, dt: float) -> Whole:
    return whole(v)


@njit(**KERNEL)
def guess_root(d: Vector) -> Lanes:
    """One quantum² is added under the root, so that no length is zero."""
    x, y, z = axes(d)
    return sqrt(fma(x, x, fma(y, y, fma(z, z, 1.0))))


@njit(**KERNEL)
def nearest_root(d: Vector, guess: Lanes) -> Lanes:
    return guess


@njit(**KERNEL)
def reciprocal(length: Lanes) -> Lanes:
    return at_once(1.0 / length)


@njit(**KERNEL)
def direction(d: Vector, inverse: Lanes) -> Direction:
    return d, inverse


@njit(**KERNEL)
def unit(n: Direction) -> Vector:
    d, inverse = n
    return d * inverse


@njit(**KERNEL)
def component(v: Vector, n: Direction) -> Lanes:
    d, inverse = n
    vx, vy, vz = axes(v)
    x, y, z = axes(d)
    return fma(vx, x, fma(vy, y, vz * z)) * inverse


@njit(**KERNEL)
def along(size: Lanes, n: Direction, quantum: Lanes) -> Whole:
    d, inverse = n
    return whole(size * inverse * d)
