"""What a PDE code returns, checked and laid flat."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.run import Span
from council.domains.pde.run import Samples
from council.errors import SolverError

BLOCK = 2  # cells a side that must hold a point, or a solver could return its walls alone
OUTSIDE = 1e-5  # of an axis: how far rounding may carry a point past a wall, in singles too
MOST_POINTS = 256  # in each cell


def read_answer(
    answer: Any, fields: Sequence[str], box: Mapping[str, Span], cells: Sequence[int]
) -> dict[str, Samples]:
    coordinates = ", ".join(box) + ("," if len(box) == 1 else "")
    form = f'{{"{fields[0]}": (({coordinates}), values)}}'
    if not isinstance(answer, Mapping):
        raise SolverError(f"`solve` returned {type(answer).__name__}; it must return {form}")
    read = {}
    for field in fields:
        if field not in answer:
            raise SolverError(
                f"`solve` returned no field {field}, only {list(answer)}; "
                "return one entry for each equation"
            )
        try:
            read[field] = _samples(answer[field], len(box))
        except (TypeError, ValueError) as error:
            raise SolverError(f"for the field {field}, {error}; return {form}") from None
        _require_cover(field, read[field].points, box, cells)
    return read


def _samples(entry: Any, axes: int) -> Samples:
    if not (isinstance(entry, tuple | list) and len(entry) in (2, 3)):
        raise TypeError("there must be coordinates, values and perhaps weights")
    coordinates, values, *weights = entry
    if axes == 1 and np.ndim(coordinates) == 1 and len(coordinates) > 1:
        coordinates = [coordinates]
    if len(coordinates) != axes:
        raise ValueError(f"there are {len(coordinates)} arrays of coordinates for {axes} axes")
    if np.iscomplexobj(values):
        raise TypeError("the values are complex, so take their real part")
    values = np.array(values, dtype=float)
    points = np.array([_spread(each, values, "coordinates") for each in coordinates])
    if not weights or weights[0] is None:
        return Samples(points, values.ravel())
    volumes = _spread(weights[0], values, "weights")
    if not 0 < volumes.sum() < math.inf:
        raise ValueError("the weights must be finite, with a sum above zero")
    return Samples(points, values.ravel(), volumes)


def _spread(array: Any, values: Array, name: str) -> Array:
    array = np.asarray(array, dtype=float)
    try:
        return np.broadcast_to(array, values.shape).flatten()
    except ValueError:
        raise ValueError(
            f"{name} of the shape {array.shape} do not broadcast to the values' {values.shape} "
            '(np.meshgrid needs indexing="ij")'
        ) from None


def _require_cover(
    field: str, points: Array, box: Mapping[str, Span], cells: Sequence[int]
) -> None:
    if points.shape[1] > MOST_POINTS * math.prod(cells):
        raise SolverError(f"{field} has over {MOST_POINTS} points a cell; keep to `cells`")
    blocks = [max(count // BLOCK, 1) for count in cells]
    indices = []
    for (axis, (low, high)), row, count in zip(box.items(), points, blocks, strict=True):
        shares = (row - low) / (high - low)
        inside = (shares >= -OUTSIDE) & (shares <= 1 + OUTSIDE)
        if not inside.all():
            raise SolverError(
                f"{field} has a point at {axis} = {row[~inside][0]:.6g}, outside "
                f"[{low:g}, {high:g}]; read `problem.box`, and leave ghost cells out"
            )
        indices.append(np.clip(shares * count, 0, count - 1).astype(int))
    held = np.zeros(blocks, dtype=bool)
    held[tuple(indices)] = True
    if not held.all():
        raise SolverError(
            f"{field} has no point in {held.size - held.sum()} of the {held.size} blocks of "
            f"{BLOCK} cells a side; return its values all over the box, on the grid of `cells`"
        )
