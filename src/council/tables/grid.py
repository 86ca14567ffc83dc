"""From a file to the text of its cells, below the row that names the columns."""

from __future__ import annotations

import re
import warnings
import zipfile
from array import array
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from council.errors import InputError
from council.tables.header import HEADER_ROWS, Row, filled_width, header_index, names_held
from council.tables.packed import PackedColumn
from council.tables.text import open_text, text_rows

# Both limits are conventions that keep a table within memory.
MAX_BYTES = 512 * 2**20  # for a workbook, once unpacked
MAX_CELLS = 50_000_000
QUOTED_CELL = 40  # the characters of a cell that a message quotes; a convention

_RULE = re.compile(r"[-=:+|\s]{3,}|```")  # a line drawn across a printed table
_RUN = 100_000  # the cells that are packed at once; a convention


@dataclass(frozen=True)
class Grid:
    header: Row
    columns: list[PackedColumn]
    rows: NDArray[np.int64]  # the number of each row, as a spreadsheet shows it
    separator: str = ""

    def cells(self, places: Sequence[int]) -> Iterator[str]:
        """Those of the columns at `places`, row by row."""
        columns = [self.columns[place] for place in places]
        return chain.from_iterable(zip(*columns, strict=True))


def read_grid(path: Path, names: Collection[str], sheet: str | None, decimal: str) -> Grid:
    """The table whose header holds most of `names`. A workbook's numbers come with `decimal`."""
    try:
        _require_size(path.stat().st_size)
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return _workbook(path, names, sheet, decimal)
        with open_text(path) as file:
            return _collect(*text_rows(file, names))
    except OSError as error:
        raise InputError(f"cannot be opened ({error.strerror}); check the path") from None


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"holds more than the limit of {MAX_BYTES // 2**20} MB; split it")


def _workbook(path: Path, names: Collection[str], sheet: str | None, decimal: str) -> Grid:
    import openpyxl  # slow to import, and most tables are text

    try:
        with zipfile.ZipFile(path) as archive:
            _require_size(sum(member.file_size for member in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and other parts not read here
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
            closing(openpyxl.load_workbook(path, read_only=True)) as as_typed,
        ):
            pages = {page.title: (page, as_typed[page.title]) for page in book.worksheets}
            tops = {}
            for title, page in pages.items():
                tops[title] = list(islice(_sheet_rows(page, "."), HEADER_ROWS))
            title = _choose_sheet(tops, names, sheet)
            above = header_index(tops[title], names)
            rows = _sheet_rows(pages[title], decimal)
            return _collect(islice(rows, above, None), above)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(f"is not a readable workbook ({error}); save it again as .xlsx") from None


def _sheet_rows(pages: tuple[Any, Any], decimal: str) -> Iterator[Row]:
    """`pages` is one sheet opened twice: for its saved values, and as it was typed."""

    def text(saved: Any, typed: Any) -> str:
        if isinstance(saved.value, float):
            return repr(saved.value).replace(".", decimal)
        if saved.value is not None:
            return str(saved.value)
        is_formula = typed.data_type == "f"
        gave_empty_text = saved.data_type in ("s", "str")
        if is_formula and not gave_empty_text:
            return f"{typed.value} (a formula with no saved value; recalculate and save)"
        return ""

    for page in pages:
        page.reset_dimensions()  # some programs store a wrong size, which would cut the table short
    saved_page, typed_page = pages
    rows = zip(saved_page.iter_rows(), typed_page.iter_rows(), strict=True)
    return (list(map(text, saved, typed)) for saved, typed in rows)


def _choose_sheet(tops: dict[str, list[Row]], names: Collection[str], sheet: str | None) -> str:
    if sheet is not None:
        if sheet not in tops:
            raise InputError(f"has no sheet {sheet!r}; its sheets are {', '.join(tops)}")
        return sheet
    found = {}
    for title, top in tops.items():
        found[title] = max((names_held(row, names) for row in top), default=0)
    most = max(found.values())
    best = [title for title, count in found.items() if count == most]
    if len(best) > 1 and most:
        raise InputError(f"the sheets {', '.join(best)} all fit; name one with the option `sheet`")
    return best[0]


def _collect(rows: Iterator[Row], above: int, separator: str = "") -> Grid:
    first = next(rows)
    width = filled_width(first)
    header = [cell.strip() for cell in first[:width]]
    columns = [PackedColumn() for _ in header]
    cells: list[str] = []
    numbers = array("q")

    def pack() -> None:
        for place, column in enumerate(columns):
            column.extend(cells[place::width])
        cells.clear()

    for number, row in enumerate(rows, above + 2):
        # Files joined end to end repeat their header.
        joined = "".join(row).strip()
        if row == first or not joined or _RULE.fullmatch(joined):
            continue
        if len(row) != width:
            extra = "".join(row[width:]).strip()
            if extra:
                raise InputError(
                    f"row {number} holds {extra[:QUOTED_CELL]!r} beyond the {width} named columns; "
                    "name that column, or put quotes round a cell that holds the separator"
                )
            row = row[:width] + [""] * (width - len(row))
        if len(cells) >= _RUN:
            pack()
        cells += row
        numbers.append(number)
        if len(numbers) * width > MAX_CELLS:
            raise InputError(f"holds more than the limit of {MAX_CELLS:,} cells; split it")
    pack()
    return Grid(header, columns, np.asarray(numbers), separator)
