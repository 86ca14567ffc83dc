"""Statistics as plain sentences and grids of text, for the terminal and the page alike."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from council.stats.rates import Interval, Rate
from council.words import percent, printable

MAX_ROWS = 60  # a convention: about a page
# Between these sizes a float is written in full, where four digits would need an exponent.
_IN_FULL = (9999, 1e9)


@dataclass(frozen=True)
class TextGrid:
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Summary:
    sentences: list[str]
    grids: list[TextGrid]


def grid(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[TextGrid]:
    """One grid of at most `MAX_ROWS` rows, or none where there are no rows."""
    shown = []
    for row in islice(rows, MAX_ROWS + 1):
        shown.append([cell(value) for value in row])
    if not shown:
        return []
    if len(shown) > MAX_ROWS:
        title += f" (the first {MAX_ROWS} rows; the JSON has all)"
    return [TextGrid(title, list(header), shown[:MAX_ROWS])]


def cell(value: object) -> str:
    """A float to four digits, a pair as a range, a rate with its counts, None as a dash."""
    match value:
        case None:
            return "–"
        case Rate(count, total, share, low, high):
            if share is None:
                return "–"
            ends = f"{percent(low).removesuffix('%')}–{percent(high)}"
            return f"{percent(share)} ({count:,} of {total:,}; {ends})"
        case (low, high):
            return f"{cell(low)} to {cell(high)}"
        case float():
            if _IN_FULL[0] < abs(value) < _IN_FULL[1]:
                return f"{value:,.0f}"
            return f"{value:z.4g}"
        case int():
            return f"{value:,}"
    return str(value)


def estimate(value: float | None, interval: Interval | None, digits: str = ".4g") -> str:
    if value is None or interval is None:
        return "–"
    low, high = interval
    return f"{value:z{digits}} ({low:z{digits}} to {high:z{digits}})"


def in_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def print_summary(summary: Summary, console: Console) -> None:
    """Names come from users, so nothing is read as markup."""
    for sentence in summary.sentences:
        console.print(Text(printable(sentence)))
    for each in summary.grids:
        console.print(Text(printable(f"\n{each.title}"), "bold"))
        columns = (Column(Text(printable(name)), overflow="fold") for name in each.header)
        table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
        for row in each.rows:
            table.add_row(*(Text(printable(text)) for text in row))
        console.print(table)
