"""From a grid of text to a long data frame under the caller's column names."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from council.errors import InputError
from council.tables.cells import UnreadableCell, as_decimal, decimal_mark, labels, numbers
from council.tables.grid import QUOTED_CELL, Grid, read_grid
from council.tables.habits import row_of_units, unify_spellings
from council.tables.header import split_unit
from council.tables.layout import (
    QUOTED_LIST,
    RENAME,
    Column,
    TableLayout,
    Wide,
    lay_out,
    refuse_hidden_key,
    without,
)
from council.tables.totals import without_totals

MAX_NAMED_BLANKS = 5  # the empty cells that a note names one by one; a convention


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # floats and categorical labels; the index is the row in the file
    units: dict[str, str]  # from headers such as "value (mm)", or from a row of units
    notes: list[str]  # what the user should know about how the file was read


def read_table(
    path: Path | str,
    columns: Sequence[Column],
    *,
    wide: Wide | None = None,
    unique: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Table:
    """Read `columns`, or raise an `InputError` that names the file, the place and the remedy.

    `rename` maps our names to the file's. No two rows may agree in all of `unique`.
    """
    rename = rename or {}
    known = [column.name for column in columns]
    described = ""
    try:
        for name in rename:
            if name not in known:
                choices = ", ".join(known)
                raise InputError(f"there is no column {name!r} to rename; choose from {choices}")
        headers = [rename.get(name, name) for name in known]
        grid = read_grid(Path(path), headers, sheet, decimal or ".")
        grid = without(grid, ignore)
        layout = lay_out(grid, columns, wide, rename)
        described = layout.describe(grid)
        grid, units, unit_notes = _take_units(grid, columns, layout)
        frame, notes = _frame(grid, columns, layout, decimal)
        notes += unify_spellings(frame, [name for name in unique if name in frame])
        keys = [column for column in columns if column.name in unique]
        _require_keys(grid, frame, keys, layout)
    except InputError as error:
        hint = ""
        if described:
            hint = f" {described} The option `ignore` leaves one out. If it is not wide, {RENAME}."
        raise InputError(f"{path}: {error}.{hint}") from None
    if described:
        notes.insert(0, described)
    return Table(frame, units, notes + unit_notes)


def _take_units(
    grid: Grid, columns: Sequence[Column], layout: TableLayout
) -> tuple[Grid, dict[str, str], list[str]]:
    """The grid without its row of units, the unit of each of our columns, and notes."""
    found = [split_unit(header)[1] for header in grid.header]
    names: list[int] = []
    values: list[int] = []
    for column in columns:
        places = layout.places.get(column.name, [])
        if column.kind != "label":
            values += places
        elif not (column.optional and column.blanks):  # such a column identifies no row
            names += places
    notes = []
    below = row_of_units(grid, names, values) if len(grid.rows) else None
    if below:
        notes.append(f"Row {grid.rows[0]} was read as a row of units.")
        found = [unit or headed for unit, headed in zip(below, found, strict=True)]
        rest = [column.without_first() for column in grid.columns]
        grid = replace(grid, columns=rest, rows=grid.rows[1:])

    units = {}
    for name, places in layout.places.items():
        own = {found[place] for place in places}
        stated = sorted(own - {""})
        if len(stated) > 1:
            endings = ", ".join(stated)[:QUOTED_LIST]
            notes.append(
                f"The headers of {name} end in {endings}. If those are units, the "
                "figures mix them: nothing is converted."
            )
        elif stated and len(own) == 1:
            units[name] = stated[0]
    return grid, units, notes


def _require_keys(grid: Grid, frame: pd.DataFrame, keys: list[Column], layout: TableLayout) -> None:
    """Rows may repeat only as replicates, in a file that does not number them."""
    own = [key.name for key in keys if key.name in layout.places and key.name in frame]
    absent = [key for key in keys if key.name not in own]
    if not any(key.counter for key in absent):
        _require_unique(frame, [key.name for key in keys if key.name in frame])
    elif own and len(absent) > 1:
        refuse_hidden_key(grid, layout, own[0], [key.name for key in absent])


def _frame(
    grid: Grid, columns: Sequence[Column], layout: TableLayout, decimal: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The long data frame, and notes. A row of a wide table becomes one row for each value."""
    if not len(grid.rows):
        raise InputError("has no rows below its header; add the data")
    places = layout.places
    present = [column for column in columns if column.name in places]
    mark = decimal or _guess_mark(grid, present, places)
    naming = [places[column.name][0] for column in present if not column.blanks]
    grid, notes = without_totals(grid, naming, list(chain(*places.values())), mark)

    values_in_a_row = len(layout.value_places)
    data = {}
    for column in present:
        own_places = places[column.name]
        values = _values(grid, column, own_places, mark, stated=bool(decimal))
        blank = np.flatnonzero(pd.isna(values))
        if len(blank) == len(values) and column.optional:
            notes.append(f"The column {column.name!r} is empty, and was left out.")
            continue
        notes += _blank_notes(grid, column, own_places, blank)
        if len(own_places) != values_in_a_row:
            values = values.repeat(values_in_a_row)
        data[column.name] = values
    if layout.key:
        data[layout.key] = _headers_as_labels(grid, layout.value_places)
    index = pd.Index(grid.rows.repeat(values_in_a_row), name="row", copy=False)
    return pd.DataFrame(data, index=index, copy=False), notes


def _guess_mark(grid: Grid, columns: list[Column], places: Mapping[str, list[int]]) -> str:
    numeric: list[int] = []
    for column in columns:
        if column.kind in ("number", "step"):
            numeric += places[column.name]
    return decimal_mark(grid.cells(numeric), grid.separator)


def _values(
    grid: Grid, column: Column, places: list[int], mark: str, *, stated: bool
) -> pd.Categorical | NDArray[np.float64]:
    """The cells at `places`, row by row, as labels or as numbers."""
    cells = grid.cells(places)
    if column.kind == "step":
        cells = (as_decimal(text, mark) for text in cells)
    try:
        if column.kind == "label":
            return labels(cells)
        return numbers(cells, mark, stated=stated or column.kind == "count")
    except UnreadableCell as cell:
        text = cell.text.strip()[:QUOTED_CELL]
        raise InputError(f"{_where(grid, places, cell.index)}: {text!r} {cell.reason}") from None


def _headers_as_labels(grid: Grid, places: list[int]) -> pd.Categorical:
    """The header above each value of a wide table, row by row."""
    try:
        names = labels(grid.header[place] for place in places)
    except UnreadableCell as cell:
        raise InputError(f"the header {cell.text!r} {cell.reason}") from None
    if len(names.categories) < len(places):
        repeated = names[names.duplicated()][0]
        raise InputError(f"two columns are called {repeated!r}; rename one")
    return names[np.tile(np.arange(len(places)), len(grid.rows))]


def _where(grid: Grid, places: list[int], index: int) -> str:
    row, place = divmod(index, len(places))
    return f"row {grid.rows[row]}, column {grid.header[places[place]]!r}"


def _blank_notes(
    grid: Grid, column: Column, places: list[int], blank: NDArray[np.intp]
) -> list[str]:
    if not len(blank):
        return []
    if len(blank) == len(grid.rows) * len(places):
        raise InputError(f"the column {grid.header[places[0]]!r} has no values; fill it in")
    if not column.blanks:
        raise InputError(f"{_where(grid, places, blank[0])} has no value; fill it in")
    named = "; ".join(_where(grid, places, index) for index in blank[:MAX_NAMED_BLANKS])
    if len(blank) > MAX_NAMED_BLANKS:
        named += f"; and {len(blank) - MAX_NAMED_BLANKS:,} more"
    return [f"No {column.name} at {named}: taken as missing."]


def _require_unique(frame: pd.DataFrame, names: list[str]) -> None:
    if not names:
        return
    again = frame.duplicated(names).to_numpy()
    if again.any():
        second = frame[names].iloc[again.argmax()]
        first = frame.index[(frame[names] == second).all(axis=1)][0]
        what = ", ".join(f"{name} {value}" for name, value in second.items())
        raise InputError(f"rows {first} and {second.name} both give {what}; keep one of them")
