"""A spring's cubic term, `cubic e³`."""

import numpy as np
from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.arithmetic import cube, mul
from council.solvers.tissue.block import CUBIC, CUBIC_RANGE
from council.solvers.tissue.fixed import PRODUCT_LIMIT
from council.solvers.tissue.lanes import KERNEL, Lanes
from council.solvers.tissue.memory import read


def cubic_range(cubic: Array, quantum: Array) -> Array:
    """A power of two, in m, just above the extension at which the term overflows in 64 bits."""
    # The exponent of their quotient, which may itself be too large for a double.
    exponent = np.frexp(cubic)[1] - np.frexp(PRODUCT_LIMIT * quantum)[1] + 1
    return np.ldexp(1.0, np.minimum((3 - exponent) // 3, 11))


@njit(**KERNEL)
def cubic_tension(springs: Array, spring: int, e: Lanes, quantum: Lanes) -> Lanes:
    return mul(read(springs, CUBIC, spring), cube(e, read(springs, CUBIC_RANGE, spring)), quantum)
