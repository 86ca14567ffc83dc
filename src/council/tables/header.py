"""Which row names the columns, and what a name means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

from council.errors import InputError

HEADER_ROWS = 100  # the header must lie within the first so many rows

Row = list[str]


def header_key(text: str) -> str:
    """A column's name without what people vary: case, spacing, the # of a comment."""
    return " ".join(text.lstrip("# ").casefold().split())


def split_unit(text: str) -> tuple[str, str]:
    """The name and the unit in "value (mm)" or "value [mm]"."""
    match = re.fullmatch(r"([^(\[]+)[(\[](.*)[)\]]", text.strip())
    if not match:
        return text, ""
    return match[1].strip(), match[2].strip()


def names_held(row: Row, names: Collection[str]) -> int:
    """How many of `names` the row holds, with or without a unit after them."""
    keys = set()
    for cell in row:
        without_unit, _ = split_unit(cell)
        keys.add(header_key(cell))
        keys.add(header_key(without_unit))
    return sum(header_key(name) in keys for name in names)


def filled_width(row: Row) -> int:
    """The number of cells up to the last one that holds something."""
    count = len(row)
    while count and not row[count - 1].strip():
        count -= 1
    return count


def usual_width(rows: list[Row]) -> int:
    """The width that holds most cells, so that a long preamble does not outvote a short table."""
    cells: Counter[int] = Counter()
    for row in rows:
        width = filled_width(row)
        cells[width] += width
    return max(cells, key=cells.__getitem__, default=0)


def header_index(top: list[Row], names: Collection[str]) -> int:
    """The fullest row with most of `names`; failing that, the first that spans the table."""
    usual = usual_width(top)
    if not usual:
        raise InputError("is empty; give a row of column names with the data below it")
    held = [names_held(row, names) for row in top]
    if not any(held):
        return next(index for index, row in enumerate(top) if filled_width(row) >= usual)
    return max(range(len(top)), key=lambda index: (held[index], _filled_cells(top[index])))


def _filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
