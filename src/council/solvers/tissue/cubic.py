"""A spring's cubic term, `cubic e³`."""

import numpy as np
from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.block import CUBIC, CUBIC_RANGE
from council.solvers.tissue.fixed import PRODUCT_LIMIT, mul
from council.solvers.tissue.lanes import KERNEL, Lanes, read


def cubic_range(cubic: Array, quantum: Array) -> Array:
    """A power of two, in m, just above the extension at which the term's impulse overflows."""
    # The exponent of their quotient, which may itself be too large for a double.
    exponent = np.frexp(cubic)[1] - np.frexp(PRODUCT_LIMIT * quantum)[1] + 1
    return np.ldexp(1.0, np.minimum((3 - exponent) // 3, 11))


@njit(**KERNEL)
def cubic_tension(springs: Array, spring: int, e: Lanes, quantum: Lanes) -> Lanes:
    """The powers of `e` have quanta of their own, so millimetres keep their digits."""
    top = read(springs, CUBIC_RANGE, spring)
    square_quantum = top * top / PRODUCT_LIMIT
    cube = mul(mul(e, e, square_quantum), e, square_quantum * top)
    return mul(read(springs, CUBIC, spring), cube, quantum)
