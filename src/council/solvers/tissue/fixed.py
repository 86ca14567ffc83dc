"""The 64-bit format: fixed-point arithmetic, each operation with its definition in integers.

A *number* is an integer times a power of two, its quantum. It is held in a double, in SI units, so
that the sum of two is exact below 2⁵³ quanta. A *multiplier*, such as a stiffness, is a 53-bit
integer and a shift. Rounding is to nearest with ties to even, which treats both signs alike.
`arithmetic.py` says what each public kernel is for.
"""

import numpy as np
from numba import njit

from council.solvers.tissue.arithmetic import Format, FormatLimits, rough_square
from council.solvers.tissue.lanes import (
    KERNEL,
    LANES_64,
    Lanes,
    Vector,
    anywhere,
    at_once,
    axes,
    fma,
    largest,
    peak,
    rint,
    sqrt,
    where,
)

QUANTUM = 2.0**-42  # of a position in m, and of a velocity in m/s
DIRECTION = 2.0**-50  # the quantum of a unit vector
LIMIT = 2.0**7  # on each axis of a position or velocity: differences stay under 2⁵¹ quanta long
PRODUCT_LIMIT = 2.0**51  # quanta. Four such terms still have an exact sum
MASS_RATIO = 2.0**14
_CROWDING = 1.5  # were eight pushes larger, their sum could round and come back unseen
_ROUNDER = 1.5 * 2.0**52  # the doubles within 2⁵¹ of this are the integers
_HIGH = PRODUCT_LIMIT * QUANTUM**2  # splits a square into two halves that are each exact

FORMAT = Format(
    name="tissue",
    dtype=np.float64,
    whole_dtype=np.float64,
    width=LANES_64,
    length_unit=1.0,
    quantum=QUANTUM,
    limit=LIMIT,
    speed_quantum=QUANTUM / 2,
    mass_ratio=MASS_RATIO,
    last_bit=0.0,
    dither=0.0,  # its quanta are so fine that the worst case costs nothing
    most_area=2.0**26,  # up to which a ring's excess area is exact
    holds=(
        f"{LIMIT:g} m and {LIMIT:g} m/s on each axis, anchors included, and the momentum of at "
        f"most {MASS_RATIO:g} times the lightest mass at that speed"
    ),
    in_own_units=lambda constants, dt: constants,
)


@njit(**KERNEL)
def limits(quantum: Lanes) -> FormatLimits:
    return FormatLimits(
        LIMIT, PRODUCT_LIMIT * quantum, _CROWDING, 2 * LIMIT, 8 * LIMIT, PRODUCT_LIMIT
    )


@njit(**KERNEL)
def given_length(metres: Vector) -> Vector:
    return rint(metres / QUANTUM) * QUANTUM + 0.0  # -0.0 is no integer


@njit(**KERNEL)
def given_speed(speed: Vector, dt: float) -> Vector:
    return given_length(speed)


@njit(**KERNEL)
def given_impulse(a: Vector, b: Lanes, quantum: Lanes) -> Vector:
    return mul(a, b, quantum)


@njit(**KERNEL)
def in_metres(x: Vector) -> Vector:
    return x


@njit(**KERNEL)
def in_newton_seconds(p: Vector, quantum: Lanes) -> Vector:
    return p


@njit(**KERNEL)
def mul(a: Lanes, b: Lanes, quantum: Lanes) -> Lanes:
    """The full product, rounded once to `quantum`. It must be under `PRODUCT_LIMIT` quanta."""
    rounder = _ROUNDER * quantum
    return fma(a, b, rounder) - rounder


@njit(**KERNEL)
def times(a: Lanes, b: Lanes) -> Lanes:
    return mul(a, b, QUANTUM)


@njit(**KERNEL)
def two_products(a: Lanes, b: Lanes, c: Lanes, d: Lanes, quantum: Lanes) -> tuple[Lanes, Lanes]:
    """The bound is on each product, since they are rounded apart. `a` and `c` are not negative."""
    return _sum_of_products(a, b, c, d, quantum), fma(a, largest(b), c * largest(d))


@njit(**KERNEL)
def _sum_of_products(a: Lanes, b: Lanes, c: Lanes, d: Lanes, quantum: Lanes) -> Lanes:
    """`mul(a, b) + mul(c, d)` in three instructions, not five: the two rounders cancel."""
    rounder = _ROUNDER * quantum
    return fma(a, b, rounder) + fma(c, d, -rounder)


@njit(**KERNEL)
def cube(length: Lanes, top: Lanes) -> Lanes:
    """The powers have quanta of their own, so millimetres keep their digits."""
    square_quantum = top * top / PRODUCT_LIMIT
    return mul(mul(length, length, square_quantum), length, square_quantum * top)


@njit(**KERNEL)
def travel(v: Vector, dt: float) -> Vector:
    return mul(v, dt, QUANTUM)


@njit(**KERNEL)
def guess_root(d: Vector) -> Lanes:
    """The hardware's square root, within 2.5 parts in 2⁵³. No result depends on its error."""
    return sqrt(rough_square(d))


@njit(**KERNEL)
def nearest_root(d: Vector, guess: Lanes) -> Lanes:
    """The integer nearest to √(x² + y² + z²), for a length under 2⁵¹ quanta.

    The guess decides wherever both ends of its error round alike.
    """
    rounder = _ROUNDER * QUANTUM
    above, below = fma(guess, 1 + 2.0**-51, rounder), fma(guess, 1 - 2.0**-51, rounder)
    if anywhere(above != below):
        return _settled(d, mul(guess, 1.0, QUANTUM))  # either end may be two off
    return above - rounder


@njit(**KERNEL)
def _settled(d: Vector, root: Lanes) -> Lanes:
    """Correct a root that may be one off: r is nearest to √s just when -r < s - r² ≤ r."""
    high, root_high = mul(d, d, _HIGH), mul(root, root, _HIGH)
    hx, hy, hz = axes(high)
    lx, ly, lz = axes(fma(d, d, -high))
    low = lx + ly + lz - fma(root, root, -root_high)
    excess = (hx + hy + hz - root_high + low) / QUANTUM
    too_long = (excess <= -root) & (root > 0.0)
    return root + where(excess > root, QUANTUM, where(too_long, -QUANTUM, 0.0))


@njit(**KERNEL)
def reciprocal(length: Lanes) -> Lanes:
    """The multiplier nearest to 1 / length, with a length of zero taken as one quantum."""
    return at_once(1.0 / peak(QUANTUM, length))


@njit(**KERNEL)
def direction(d: Vector, inverse: Lanes) -> Vector:
    return mul(d, inverse, DIRECTION)


@njit(**KERNEL)
def unit(n: Vector) -> Vector:
    return n


@njit(**KERNEL)
def component(v: Vector, n: Vector) -> Lanes:
    """Each product is rounded by itself, so that the order of the axes cannot matter."""
    vx, vy, vz = axes(v)
    nx, ny, nz = axes(n)
    return _sum_of_products(vx, nx, vy, ny, QUANTUM) + mul(vz, nz, QUANTUM)


@njit(**KERNEL)
def along(size: Lanes, n: Vector, quantum: Lanes) -> Vector:
    return mul(size, n, quantum)
