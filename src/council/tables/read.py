"""From a grid of text to a long data frame under the caller's column names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from council.errors import InputError
from council.tables.cells import UnreadableCell, decimal_mark, labels, numbers, refuse_sheet_errors
from council.tables.grid import Grid, header_key, read_grid, split_unit
from council.tables.habits import refuse_other_rows, remarks, unify_spellings

_RENAME = "name the file's own columns with the option `columns` (--column OURS=THEIRS)"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "label"] = "number"
    optional: bool = False  # the file may lack it
    blanks: bool = False  # its cells may be empty; they become NaN, and a note names them


@dataclass(frozen=True)
class Wide:
    """A file that lacks `value` and one of `keys` is wide: its other headers are that key."""

    keys: tuple[str, ...]
    value: str


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # floats and categorical labels; the index is the row in the file
    units: dict[str, str]  # from headers such as "value (mm)"
    notes: list[str]  # what the user should know about how the file was read


def read_table(
    path: Path | str,
    columns: Sequence[Column],
    *,
    wide: Wide | None = None,
    unique: Sequence[str] = (),
    rename: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Table:
    """Read `columns`, or raise an `InputError` that names the file, the place and the remedy.

    `rename` maps our names to the file's. No two rows may agree in all of `unique`.
    """
    headers = {column.name: column.name for column in columns} | dict(rename or {})
    layout = ""
    try:
        if strange := headers.keys() - {column.name for column in columns}:
            known = ", ".join(column.name for column in columns)
            raise InputError(f"there is no column {min(strange)!r} to rename; choose from {known}")
        grid = read_grid(Path(path), list(headers.values()), sheet, decimal or ".")
        places = _places(grid, headers, rename or {})
        key = _spread(grid, places, wide) if wide else None
        _require(grid, [c for c in columns if c.name not in places and c.name != key], headers)
        if wide and key:
            kind = next(column.kind for column in columns if column.name == wide.value)
            aside = remarks(grid, places[wide.value], kind)
            places[wide.value] = [place for place in places[wide.value] if place not in aside]
            layout = _layout(grid, key, places[wide.value], aside)
        frame, notes = _frame(grid, columns, places, key, decimal)
        keys = [name for name in unique if name in frame]
        notes += unify_spellings(frame, keys)
        if key or len(keys) == len(unique):
            _require_unique(frame, keys)
    except InputError as error:
        hint = f" {layout} If it is not one, {_RENAME}." if layout else ""
        raise InputError(f"{path}: {error}.{hint}") from None
    units = {name: {split_unit(grid.header[p])[1] for p in at} for name, at in places.items()}
    shared = {name: min(unit) for name, unit in units.items() if len(unit) == 1 and any(unit)}
    notes += [
        f"The headers of {name} end in {', '.join(found)[:200]}. If those are units, the figures "
        "mix them: nothing is converted."
        for name, unit in units.items()
        if len(found := sorted(unit - {""})) > 1
    ]
    return Table(frame, shared, [layout, *notes] if layout else notes)


def _places(
    grid: Grid, headers: Mapping[str, str], rename: Mapping[str, str]
) -> dict[str, list[int]]:
    """Where each of our columns stands in the header; the closest spelling wins."""
    forms = [(text, header_key(text), header_key(split_unit(text)[0])) for text in grid.header]
    claimed = {header_key(header) for header in rename.values()}
    places = {}
    for name, header in headers.items():
        if name not in rename and header_key(header) in claimed:
            continue
        for level, wanted in enumerate((header, header_key(header), header_key(header))):
            if found := [place for place, form in enumerate(forms) if form[level] == wanted]:
                if len(found) > 1:
                    raise InputError(f"{len(found)} columns are called {header!r}; rename one")
                places[name] = found
                break
    _require(grid, [Column(name) for name in rename if name not in places], headers)
    return places


def _spread(grid: Grid, places: dict[str, list[int]], wide: Wide) -> str | None:
    """For a wide table, add the places of its values and give the key that their headers hold."""
    lacking = [key for key in wide.keys if key not in places]
    taken = {place for found in places.values() for place in found}
    others = [place for place, text in enumerate(grid.header) if text and place not in taken]
    if wide.value in places or len(lacking) != 1 or not (others and taken):
        return None
    for place, text in enumerate(grid.header):
        if place and not text and "".join(grid.cells[:, place]).strip():
            raise InputError(f"column {place + 1} holds values but has no name; name it")
    places[wide.value] = others
    return lacking[0]


def _layout(grid: Grid, key: str, spread: list[int], aside: list[int]) -> str:
    read, left = (", ".join(sorted(grid.header[p] for p in at))[:200] for at in (spread, aside))
    text = f"Read as a wide table, with a column for each {key}: {read}."
    return f"{text} Left out, as holding nothing like the others: {left}." if left else text


def _require(grid: Grid, absent: Sequence[Column], headers: Mapping[str, str]) -> None:
    if names := [repr(headers[column.name]) for column in absent if not column.optional]:
        raise InputError(
            f"has no column {', '.join(names)}; the row read as its header is "
            f"{', '.join(grid.header)[:200]!r}. Correct the header, or {_RENAME}"
        )


def _frame(
    grid: Grid,
    columns: Sequence[Column],
    places: Mapping[str, list[int]],
    key: str | None,
    decimal: str | None,
) -> tuple[pd.DataFrame, list[str]]:
    if not len(grid.rows):
        raise InputError("has no rows below its header; add the data")
    present = [column for column in columns if column.name in places]
    refuse_other_rows(grid, [places[c.name][0] for c in present if not c.blanks])
    numeric = [place for c in present if c.kind == "number" for place in places[c.name]]
    mark = decimal or decimal_mark((grid.cells[:, place] for place in numeric), grid.separator)
    *_, widest = places.values()  # a wide table's values come last; all else is one column
    rows = np.arange(len(grid.rows)).repeat(len(widest))
    data, notes = {}, []
    for column in present:
        at = places[column.name]
        cells = grid.cells[:, at].ravel()
        try:
            refuse_sheet_errors(cells)
            label = column.kind == "label"
            values = labels(cells) if label else numbers(cells, mark, stated=bool(decimal))
        except UnreadableCell as cell:
            text = cells[cell.index].strip()[:40]
            raise InputError(f"{_where(grid, at, cell.index)}: {text!r} {cell.reason}") from None
        blank = np.flatnonzero(pd.isna(values))
        if len(blank) == len(cells) and column.optional:
            notes.append(f"The column {column.name!r} is empty, and was left out.")
            continue
        notes += _blank_notes(grid, column, at, blank)
        data[column.name] = values if len(at) == len(widest) else values[rows]
    if key:
        names = labels(np.array([grid.header[place] for place in widest], dtype=object))
        if len(names.categories) < len(widest):
            raise InputError(f"two columns are called {names[names.duplicated()][0]!r}; rename one")
        data[key] = names[np.tile(np.arange(len(widest)), len(grid.rows))]
    return pd.DataFrame(data, index=pd.Index(grid.rows[rows], name="row"), copy=False), notes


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
    named = "; ".join(_where(grid, places, index) for index in blank[:5])
    more = f"; and {len(blank) - 5:,} more" if len(blank) > 5 else ""
    return [f"No {column.name} at {named}{more}: taken as missing."]


def _require_unique(frame: pd.DataFrame, names: list[str]) -> None:
    if names and (again := frame.duplicated(names).to_numpy()).any():
        second = frame[names].iloc[again.argmax()]
        first = frame.index[(frame[names] == second).all(axis=1)][0]
        what = ", ".join(f"{name} {value}" for name, value in second.items())
        raise InputError(f"rows {first} and {second.name} both give {what}; keep one of them")
