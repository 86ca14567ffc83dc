"""Which of a file's columns holds what: by name in a long table, by exclusion in a wide one."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from council.errors import InputError
from council.tables.cells import factorised, is_number
from council.tables.grid import Grid
from council.tables.habits import remarks
from council.tables.header import header_key, split_unit

RENAME = "name the file's own columns with the option `columns` (--column OURS=THEIRS)"
QUOTED_LIST = 200  # the characters of a list of names that a message quotes; a convention

_COUNTED = re.compile(
    r"(r|rep|replicate|repeat|run|trial|test|result|reading|value|x|y)?[ _.-]?\d+"
)


@dataclass(frozen=True)
class Column:
    name: str
    # In a count, 1,600 is no fraction. A step may be written as 1/16.
    kind: Literal["number", "count", "step", "label"] = "number"
    optional: bool = False  # the file may lack it
    blanks: bool = False  # its cells may be empty; they become NaN, and a note names them
    counter: bool = False  # it only numbers repeats, so rows may repeat in a file without it
    advice: str = ""  # a sentence for a file that lacks it


@dataclass(frozen=True)
class Wide:
    """A file that lacks `value` and one of `keys` is wide: its other headers are that key."""

    keys: tuple[str, ...]
    value: str
    derived: tuple[str, ...] = ()  # the headers of columns that people work out from the values


@dataclass(frozen=True)
class TableLayout:
    places: dict[str, list[int]]  # of each of our columns; only a wide table's values have several
    key: str | None = None  # what the headers of a wide table's values stand for
    aside: list[int] = field(default_factory=list)  # its columns of remarks and derived figures

    @property
    def value_places(self) -> list[int]:
        """Of a wide table's values, which come last. In a long table it is a single column."""
        return list(self.places.values())[-1]

    def describe(self, grid: Grid) -> str:
        if not self.key:
            return ""
        headers = _listed(grid, self.value_places)
        text = f"Read as a wide table, with a column for each {self.key}: {headers}."
        if self.aside:
            text += f" Left out, as remarks or derived figures: {_listed(grid, self.aside)}."
        return text


def without(grid: Grid, ignored: Collection[str]) -> Grid:
    unwanted: set[int] = set()
    for name in ignored:
        found = _called(grid, name)
        if not found:
            raise InputError(f"has no column {name!r} to ignore; {_header_as_read(grid)}")
        unwanted.update(found)
    if not unwanted:
        return grid
    kept = [place for place in range(len(grid.header)) if place not in unwanted]
    header = [grid.header[place] for place in kept]
    return replace(grid, header=header, columns=[grid.columns[place] for place in kept])


def lay_out(
    grid: Grid, columns: Sequence[Column], wide: Wide | None, rename: Mapping[str, str]
) -> TableLayout:
    layout = TableLayout(_places(grid, columns, rename))
    if wide and wide.value not in layout.places:
        layout = _spread(grid, layout.places, columns, wide)
    found = {*layout.places, layout.key}
    absent = [column for column in columns if column.name not in found]
    needed = [column for column in absent if not column.optional]
    if wide and needed and not layout.places:
        needed[-1] = replace(needed[-1], advice=_wide_advice(grid, needed, wide))
    _require(grid, needed)
    return layout


def _wide_advice(grid: Grid, needed: Sequence[Column], wide: Wide) -> str:
    """For a file with none of our names, which need not rename them all."""
    row_name = next(column.name for column in needed if column.name != wide.value)
    option = shlex.quote(f"{row_name}={grid.header[0] or 'THEIRS'}")
    return (
        f"With a column for each {wide.keys[0]}, only the {row_name} needs naming, as in "
        f"--column {option}"
    )


def _called(grid: Grid, name: str) -> list[int]:
    """The places of the headers that are closest to this name in spelling."""
    key = header_key(name)
    exact, alike, with_unit = [], [], []
    for place, text in enumerate(grid.header):
        if text == name:
            exact.append(place)
        elif header_key(text) == key:
            alike.append(place)
        elif _name(text) == key:
            with_unit.append(place)
    return exact or alike or with_unit


def _places(
    grid: Grid, columns: Sequence[Column], rename: Mapping[str, str]
) -> dict[str, list[int]]:
    claimed = {header_key(header) for header in rename.values()}
    places = {}
    for column in columns:
        if column.name not in rename and header_key(column.name) in claimed:
            continue
        header = rename.get(column.name, column.name)
        found = _called(grid, header)
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {header!r}; rename one")
        if found:
            places[column.name] = found
    not_found = [header for name, header in rename.items() if name not in places]
    _require(grid, [Column(header) for header in not_found])
    return places


def _spread(
    grid: Grid, places: dict[str, list[int]], columns: Sequence[Column], wide: Wide
) -> TableLayout:
    by_name = {column.name: column for column in columns}
    lacking = [by_name[key] for key in wide.keys if key not in places]
    taken = {found[0] for found in places.values()}
    others = [place for place, text in enumerate(grid.header) if text and place not in taken]
    if not (lacking and others and taken):
        return TableLayout(places)
    for place, text in enumerate(grid.header):
        if place and not text and any(map(str.strip, grid.columns[place])):
            raise InputError(f"column {place + 1} holds values but has no name; name it")

    value = by_name[wide.value]
    truths = []  # such as a panel's gold labels, which use the same words as its votes
    for column in columns:
        if column.blanks and column.name in places:
            truths.append(places[column.name][0])
    aside = remarks(grid, others, value.kind, truths)
    derived = [place for place in others if _name(grid.header[place]) in wide.derived]
    if set(others) - {*aside, *derived}:  # with no other values, they are the values
        aside = sorted({*aside, *derived})
    spread = [place for place in others if place not in aside]
    key = _key(lacking, [grid.header[place] for place in spread])
    return TableLayout(places | {wide.value: spread}, key, aside)


def _name(header: str) -> str:
    without_unit, _ = split_unit(header)
    return header_key(without_unit)


def _key(lacking: list[Column], headers: list[str]) -> str:
    """What the headers stand for: a column that is needed, or else repeats if they count up."""
    for column in lacking:
        if not column.optional:
            return column.name
    keys = [_name(header) for header in headers]
    counted = all(map(_COUNTED.fullmatch, keys))
    if all(map(str.isdecimal, keys)):  # 1, 10 and 100 are levels
        counted = sorted(map(int, keys)) == list(range(1, len(keys) + 1))
    for column in lacking:
        if column.counter == counted:
            return column.name
    return lacking[0].name


def refuse_hidden_key(grid: Grid, layout: TableLayout, within: str, absent: Sequence[str]) -> None:
    """Refuse a file in which a column that we do not read may be one of the `absent` keys.

    The rows are grouped by the column `within`. Each entry of a key recurs in most of the groups.
    """
    (own,) = layout.places[within]
    groups = pd.Series(factorised(grid.columns[own])[0])
    count = groups.nunique()
    if not 1 < count < len(groups):
        return
    named = list(layout.places.values())
    if layout.key:
        named.pop()  # the values of a wide table, one of which may be the key
    for place, header in enumerate(grid.header):
        if [place] in named:
            continue
        codes, entries = factorised(grid.columns[place])
        is_filled = [bool(entry) for entry in entries]
        groups_by_entry = groups.groupby(codes).nunique()[is_filled]
        if len(groups_by_entry) > 1 and (groups_by_entry > count / 2).all():
            raise InputError(
                f"the column {header!r} has the same entries for each {within}, so it may be the "
                f"{' or '.join(absent)}; {RENAME}, or leave it out with the option `ignore`"
            )


def _require(grid: Grid, absent: Sequence[Column]) -> None:
    if not absent:
        return
    names = ", ".join(repr(column.name) for column in absent)
    if all(is_number(text) for text in grid.header if text):
        raise InputError(f"starts with numbers; add a row above them that names {names}")
    advice = "".join(f". {column.advice}" for column in absent if column.advice)
    raise InputError(
        f"has no column {names}; {_header_as_read(grid)}. Correct the header, or {RENAME}{advice}"
    )


def _header_as_read(grid: Grid) -> str:
    names = ", ".join(text for text in grid.header if text)
    return f"the row read as its header is {names[:QUOTED_LIST]!r}"


def _listed(grid: Grid, places: list[int]) -> str:
    return ", ".join(sorted(grid.header[place] for place in places))[:QUOTED_LIST]
