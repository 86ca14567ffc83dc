"""Arrays of doubles, and checked copies that nobody can change."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError

Array = NDArray[np.float64]
Integers = NDArray[np.intp]


def frozen_array(name: str, value: ArrayLike, shape: tuple[int, ...] | None = None) -> Array:
    """A finite, read-only copy of `value`, broadcast to `shape` where one is given."""
    try:
        if shape is None:
            array = np.array(value, dtype=np.float64, order="C")
        else:
            array = np.empty(shape)
            array[...] = value
    except (TypeError, ValueError) as error:
        wanted = "numbers" if shape is None else f"a number or numbers in the shape {shape}"
        raise InputError(f"{name} must be {wanted}: {error}") from None
    # On small arrays, counting is several times as fast as `all`.
    if np.count_nonzero(np.isfinite(array)) < array.size:
        raise InputError(f"{name} holds NaN or infinity; give finite numbers")
    array.setflags(write=False)
    return array
