"""What the statistics accept: arrays of numbers, and long data frames of repeated measurements."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

Floats = NDArray[np.float64]

_ROUNDING_ULPS = 4  # a convention: a few operations lose no more units in the last place than this


def matrix(name: str, values: ArrayLike) -> Floats:
    """Rows of numbers, in which NaN marks a gap. A flat list becomes one column."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":  # booleans, integers and floats keep their type
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold rows of numbers, with NaN for a gap: {error}") from None
    if array.ndim not in (1, 2) or np.isinf(array).any():
        raise InputError(f"{name} must hold rows of finite numbers, with NaN for a gap")
    return array if array.ndim == 2 else array[:, None]


def require_columns(frame: DataFrame, *names: str) -> None:
    lacking = [name for name in names if name not in frame]
    if lacking:
        raise InputError(f"the data frame lacks {', '.join(lacking)}; it needs {', '.join(names)}")


def cells(frame: DataFrame, *keys: str) -> DataFrame:
    """The `count`, `mean` and `var` of `value` for each combination of `keys` that has one."""
    require_columns(frame, *keys, "value")
    if frame[list(keys)].isna().any(axis=None):
        raise InputError(f"every row needs its {' and '.join(keys)}")
    values = frame[list(keys)].reset_index(drop=True)
    values["value"] = matrix("value", frame["value"])[:, 0].astype(float, copy=False)
    # Sorted, so that the order of rows changes no last digit.
    values = values.sort_values("value", ignore_index=True)
    summary = values.groupby(list(keys), observed=True)["value"].agg(["count", "mean", "var"])
    return summary[summary["count"] > 0]


def pooled_variance(count: Floats, variance: Floats) -> float | None:
    """Within cells, weighted by degrees of freedom. None where no cell has a replicate."""
    freedom = (count - 1).sum()
    return float(np.nansum((count - 1) * variance) / freedom) if freedom else None


def scatter(values: Floats, *sources: Floats) -> float:
    """The n - 1 SD; zero where the rounding of the `sources` of these values explains it."""
    size = max(float(np.abs(source).max()) for source in (values, *sources))
    sd = float(values.std(ddof=1))
    return sd if sd > _ROUNDING_ULPS * math.ulp(size) else 0.0
