"""Make the tables that the kernels read."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Indices

_LINE = 64  # bytes of the cache


def zero_tables(blocks: int, rows: int, slots: int, width: int, dtype: Any) -> Array:
    """Tables whose rows are aligned for lanes, and end in a lane's worth of spare slots or more."""
    shape = blocks, rows, (-(-slots // width) + 1 | 1) * width  # odd, to spread over the cache
    return aligned(shape, dtype)


def aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """Zeros that start on a cache line."""
    memory = np.zeros(prod(shape) + _LINE, dtype)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % _LINE)


def stacked(arrays: Sequence[Array]) -> Array:
    """An array of each scene, as one that is only read. A lone scene's is not copied."""
    if len(arrays) == 1:
        return arrays[0][None]
    return np.array(arrays)


def as_tables(values: Array, members: Indices, width: int, dtype: Any) -> Array:
    """(scenes, rows, items) as a table for each block."""
    slots = values.shape[2] * members.shape[1]
    tables = zero_tables(len(members), values.shape[1], slots, width, dtype)
    fill(tables, values, members)
    return tables


def fill(tables: Array, values: Array, members: Indices) -> None:
    """Put each block's `members` side by side. The last of the `values` serves any after it."""
    _, rows, items = values.shape
    cells = tables.reshape(*tables.shape[:2], -1, members.shape[1])
    if members.size > len(values):
        values = values.take(members.ravel(), axis=0, mode="clip")
    cells[:, :rows, :items] = values.reshape(*members.shape, rows, items).transpose(0, 2, 3, 1)
