"""Fixed-point arithmetic, each operation with its definition in integers.

A *number* is an integer times a power of two, its quantum. It is held in a double, in SI units, so
that the sum of two is exact below 2⁵³ quanta. A *multiplier*, such as a stiffness, is a 53-bit
integer and a shift. Rounding is to nearest with ties to even, which treats both signs alike.
"""

from numba import njit

from council.solvers.tissue.lanes import (
    KERNEL,
    Lanes,
    Vector,
    anywhere,
    axes,
    fma,
    peak,
    rint,
    sqrt,
    vector,
    where,
)

QUANTUM = 2.0**-42  # of a position in m, and of a velocity in m/s
DIRECTION = 2.0**-50  # the quantum of a unit vector
LIMIT = 2.0**7  # on each axis of a position or velocity: differences stay under 2⁵¹ quanta long
PRODUCT_LIMIT = 2.0**51  # quanta
_ROUNDER = 1.5 * 2.0**52  # the doubles within 2⁵¹ of this are the integers
_HIGH = PRODUCT_LIMIT * QUANTUM**2  # splits a square into two halves that are each exact


@njit(**KERNEL)
def rounded(value: Vector, quantum: Lanes) -> Vector:
    """Any double as a number."""
    return rint(value / quantum) * quantum + 0.0  # -0.0 is no integer


@njit(**KERNEL)
def mul(a: Lanes, b: Lanes, quantum: Lanes) -> Lanes:
    """The full product, rounded once to `quantum`. It must be under `PRODUCT_LIMIT` quanta."""
    rounder = _ROUNDER * quantum
    return fma(a, b, rounder) - rounder


@njit(**KERNEL)
def two_products(a: Lanes, b: Lanes, c: Lanes, d: Lanes, quantum: Lanes) -> Lanes:
    """`mul(a, b) + mul(c, d)` in three instructions, not five: the two rounders cancel."""
    rounder = _ROUNDER * quantum
    return fma(a, b, rounder) + fma(c, d, -rounder)


@njit(**KERNEL)
def dot(a: Vector, b: Vector) -> Lanes:
    """Each product is rounded by itself, so that the order of the axes cannot matter."""
    ax, ay, az = axes(a)
    bx, by, bz = axes(b)
    return two_products(ax, bx, ay, by, QUANTUM) + mul(az, bz, QUANTUM)


@njit(**KERNEL)
def cross(a: Vector, b: Vector) -> Vector:
    ax, ay, az = axes(a)
    bx, by, bz = axes(b)
    forward = mul(vector(ay, az, ax), vector(bz, bx, by), QUANTUM)
    return forward - mul(vector(az, ax, ay), vector(by, bz, bx), QUANTUM)


@njit(**KERNEL)
def norm(d: Vector) -> Lanes:
    """The integer nearest to √(x² + y² + z²), for a length under 2⁵¹ quanta."""
    return nearest_root(d, guess_root(d))


@njit(**KERNEL)
def guess_root(d: Vector) -> Lanes:
    """The hardware's square root, within 2.5 parts in 2⁵³. No result depends on its error."""
    return sqrt(rough_square(d))


@njit(**KERNEL)
def rough_square(d: Vector) -> Lanes:
    """x² + y² + z², within 3 parts in 2⁵³."""
    x, y, z = axes(d)
    return fma(x, x, fma(y, y, z * z))


@njit(**KERNEL)
def nearest_root(d: Vector, guess: Lanes) -> Lanes:
    """The guess decides wherever both ends of its error round alike."""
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
    return 1.0 / peak(length, QUANTUM)


@njit(**KERNEL)
def direction(d: Vector, length: Lanes) -> Vector:
    """A zero vector stays zero."""
    return mul(d, reciprocal(length), DIRECTION)
