"""From a text file to rows of cells, starting at its header."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

import charset_normalizer

from council.errors import InputError
from council.tables.header import HEADER_ROWS, Row, filled_width, header_index, names_held

# What Excel and editors write. A short table is too little to tell more code pages apart.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SPACES = " "  # any run of spaces and tabs, as solvers print their columns

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_COMMENT = re.compile(r"\s*#(?!\d)")  # "#7" may name a lab


@dataclass(frozen=True)
class _Reading:
    """One way to split the top of a file."""

    separator: str
    above: int  # the lines above the header
    header: Row
    regular: bool  # it gives several columns, and as many in every row


def text_rows(file: TextIO, names: Collection[str]) -> tuple[Iterator[Row], int, str]:
    """The rows from the header on, the number of lines above it, and the separator."""
    top = [line[: csv.field_size_limit()] for line in islice(file, HEADER_ROWS)]
    readings = [_separated(top, separator, names) for separator in ",;\t|"]
    readings += _spaced(top, names)
    best = max(readings, key=lambda each: _merit(each, names))

    # A title is no part of the table, so a stray quote in it does no harm.
    file.seek(0)
    split = _spaced_rows if best.separator == SPACES else _records
    return split(islice(file, best.above, None), best), best.above, best.separator


def open_text(path: Path) -> TextIO:
    # A table is not prose, so only a token sample is judged by its looks: valid UTF-8 must win.
    match = charset_normalizer.from_path(
        path, steps=1, chunk_size=1, threshold=100, cp_isolation=ENCODINGS
    ).best()
    if match is None:
        raise InputError("is not UTF-8, UTF-16 or Windows-1252 text; save it as CSV UTF-8 or .xlsx")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding  # drops a leading mark
    return path.open(encoding=encoding, newline="")


def _merit(reading: _Reading, names: Collection[str]) -> tuple[int, bool, bool, int]:
    """Spaces also occur within cells, so they win only where no separator does as well."""
    explicit = reading.separator != SPACES and filled_width(reading.header) > 1
    held = names_held(reading.header, names)
    return held, reading.regular, explicit, filled_width(reading.header)


def _separated(top: list[str], separator: str, names: Collection[str]) -> _Reading:
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in top]
    above = header_index(rows, names)
    lengths = {len(row) for row in rows[above:] if filled_width(row)}
    regular = len(lengths) == 1 and min(lengths) > 1
    return _Reading(separator, above, rows[above], regular)


def _records(lines: Iterable[str], reading: _Reading) -> Iterator[Row]:
    done = reading.above
    several_columns = len(reading.header) > 1
    reader = csv.reader(lines, delimiter=reading.separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            done += 1
            is_comment = len(row) == 1 and several_columns and _COMMENT.match(row[0])
            yield [] if is_comment else row
    except csv.Error as error:
        raise InputError(f"row {done + 1}: {error}; check its quotation marks") from None


def _spaced(top: list[str], names: Collection[str]) -> list[_Reading]:
    """Any sentence splits at spaces, so only a line as wide as the data can be their header."""
    lengths = {}  # of the lines that are neither blank nor comments
    for number, line in enumerate(top):
        if line.strip() and not _COMMENT.match(line):
            lengths[number] = len(_words(line))
    counts = list(lengths.values())
    # The data have the commonest length. In a tie the later line wins, since titles come first.
    columns = max(reversed(counts), key=counts.count, default=0)
    headers = [_spaced_header(line, columns) for line in top]
    if columns < 2 or not any(map(filled_width, headers)):
        return []
    above = header_index(headers, names)
    # A comment may use our names and be as wide by chance. The header is the one nearest the data.
    for number in range(above + 1, len(top)):
        if names_held(headers[number], names) and _COMMENT.match(top[above]):
            above = number
        if number in lengths:
            break
    below = [length for number, length in lengths.items() if number > above]
    regular = all(length == columns for length in below)
    return [_Reading(SPACES, above, headers[above], regular)]


def _spaced_header(line: str, columns: int) -> Row:
    """The line as the names of so many columns, or nothing."""
    header: Row = []
    for word in _words(line.lstrip("#% \t")):
        if header and _BRACKETED.fullmatch(word):
            header[-1] += f" {word}"
        else:
            header.append(word)
    if line.startswith('"') and len(header) == columns - 1:
        return ["", *header]  # R's write.table gives its row names no header
    return header if len(header) == columns else []


def _spaced_rows(lines: Iterable[str], reading: _Reading) -> Iterator[Row]:
    yield reading.header
    columns = len(reading.header)
    for number, line in enumerate(islice(lines, 1, None), reading.above + 2):
        row = [] if _COMMENT.match(line) else _words(line)
        if 1 < len(row) < columns:
            raise InputError(
                f"row {number} has {len(row)} of {columns} cells, and spaces do not show which "
                "is missing; write NA there"
            )
        yield row


def _words(line: str) -> Row:
    if '"' not in line:
        return line.split()
    return [quoted or bare for quoted, bare in _WORD.findall(line)]
