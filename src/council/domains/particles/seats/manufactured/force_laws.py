"""Written by scripts/write_force_laws.py, with sympy. Do not edit."""

from numpy import sqrt

from council.contract.arrays import Array


def spring_law(
    d0: Array,
    d1: Array,
    d2: Array,
    w0: Array,
    w1: Array,
    w2: Array,
    k: Array,
    c: Array,
    rest: Array,
    cubic: Array,
) -> list[Array]:
    """The force on a spring's first node, from its energy and its dissipation function."""
    x0 = d0**2 + d1**2 + d2**2
    x1 = c * (d0 * w0 + d1 * w1 + d2 * w2) / x0
    x2 = sqrt(x0)
    x3 = x2 ** (-1.0)
    x4 = d0 * x3
    x5 = -rest + x2
    x6 = k * x5
    x7 = cubic * x5**3
    x8 = d1 * x3
    x9 = d2 * x3
    return [d0 * x1 + x4 * x6 + x4 * x7, d1 * x1 + x6 * x8 + x7 * x8, d2 * x1 + x6 * x9 + x7 * x9]


def edge_law(
    a0: Array,
    a1: Array,
    a2: Array,
    b0: Array,
    b1: Array,
    b2: Array,
    u0: Array,
    u1: Array,
    u2: Array,
) -> list[Array]:
    """The gradient of `u · (a × b) / 2` in a and b: one edge's share of the gradient of |A|."""
    x0 = (1 / 2) * u2
    x1 = (1 / 2) * u1
    x2 = (1 / 2) * u0
    return [
        b1 * x0 - 1 / 2 * b2 * u1,
        -b0 * x0 + (1 / 2) * b2 * u0,
        b0 * x1 - b1 * x2,
        -a1 * x0 + (1 / 2) * a2 * u1,
        a0 * x0 - a2 * x2,
        -a0 * x1 + (1 / 2) * a1 * u0,
    ]
