"""Rows of totals or means below a table, which would pass for further subjects."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from council.errors import InputError
from council.tables.cells import UnreadableCell, numbers
from council.tables.grid import Grid
from council.tables.packed import PackedColumn

_SUMMARY = re.compile(r"(?:grand )?(total|sum|mean|average|median|sd|std)s?\W*", re.IGNORECASE)
_FIGURES: dict[str, Callable[..., Any]] = {
    "total": np.sum,
    "sum": np.sum,
    "mean": np.mean,
    "average": np.mean,
    "median": np.median,
    "sd": partial(np.std, ddof=1),
    "std": partial(np.std, ddof=1),
}
_ROUNDING = 1e-9  # relative; a convention, well above what a long sum loses


def without_totals(
    grid: Grid, naming: Sequence[int], read: Sequence[int], mark: str
) -> tuple[Grid, list[str]]:
    """Leave out each last row that is named as a summary, if its numbers bear that out.

    The columns `naming` name a row, and those in `read` are all that are used.
    """
    summaries = []
    while len(grid.rows) > 1:
        place = _summary_place(grid, naming)
        if place is None:
            break
        summaries.append((grid.rows[-1], place, [column.last() for column in grid.columns]))
        columns = [column.without_last() for column in grid.columns]
        grid = replace(grid, columns=columns, rows=grid.rows[:-1])

    notes = []
    for number, named, row in reversed(summaries):
        name = row[named].strip()
        figure = _FIGURES[_SUMMARY.sub(r"\1", name).lower()]
        filled = [place for place in read if place != named and row[place].strip()]
        if not all(_sums_up(row[place], grid.columns[place], figure, mark) for place in filled):
            raise InputError(
                f"row {number} ({name!r}) looks like a row of totals, but does not follow from the "
                "rows above; delete it, or rename it if it is data"
            )
        notes.append(f"Row {number} ({name!r}) sums up the rows above, and was left out.")
    return grid, notes


def _summary_place(grid: Grid, naming: Sequence[int]) -> int | None:
    for place in naming:
        column = grid.columns[place]
        text = column.last()
        if _SUMMARY.fullmatch(text.strip()) and sum(cell == text for cell in column) == 1:
            return place
    return None


def _sums_up(text: str, column: PackedColumn, figure: Callable[..., Any], mark: str) -> bool:
    """Whether `text` is that figure of the column, to the digits that it shows."""
    try:
        (shown,) = numbers([text], mark, stated=True).tolist()
        values = numbers(column, mark, stated=True)
    except UnreadableCell:
        return False
    values = values[~np.isnan(values)]
    if len(values) < 2 or np.isnan(shown):
        return False
    decimals = max(-int(Decimal(repr(shown)).normalize().as_tuple().exponent), 0)
    slack = 0.5 * 10.0**-decimals + _ROUNDING * np.abs(values).max()
    return bool(abs(figure(values) - shown) <= slack)
