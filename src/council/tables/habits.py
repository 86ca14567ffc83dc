"""What people put into tables besides the data, and what they spell in two ways."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from council.tables.cells import MISSING, label, labels
from council.tables.grid import Grid
from council.tables.header import header_key

_NO_NAME = re.compile(r"[-–—]*|\(.*\)|\[.*\]|units?:?", re.IGNORECASE)
_AMOUNT = re.compile(r"(^|\s)\W*\d(?!/)")  # "ca. 3", but neither "m2" nor "1/s"
_NUMBER_LIKE = re.compile(r"\W*\d")
_REMARKS = re.compile(r"(remark|comment|note|reason|explanation)s?|rationale|unnamed: \d+")


def row_of_units(grid: Grid, names: Sequence[int], values: Sequence[int]) -> list[str] | None:
    """The unit of each column, or None if the first row is data.

    It is data if it has a label in one of the columns `names`, or a value in one of `values`.
    """
    row = [column.first().strip() for column in grid.columns]
    units = [cell.strip("()[] ") for cell in row]
    if not all(_NO_NAME.fullmatch(row[place]) for place in names):
        return None
    for place in values:
        if _AMOUNT.search(units[place]) and row[place] != "[1]":
            return None
        if units[place].startswith("#") or units[place].lower() in MISSING - {""}:
            return None
    return [unit if unit.strip("-–—1") else "" for unit in units]


def remarks(grid: Grid, places: Sequence[int], kind: str, truths: Sequence[int]) -> list[int]:
    """The columns of a wide table that hold no values, by their name or by their entries."""
    candidates = [place for place in places if not _is_named_as_remark(grid.header[place])]
    if kind == "number":
        kept = [place for place in candidates if _holds_a_number(grid.columns[place])]
    else:
        kept = _voters(grid, candidates, truths)
    # A test that would leave no column at all is not applied.
    kept = kept or candidates or list(places)
    return sorted(set(places) - set(kept))


def _is_named_as_remark(header: str) -> bool:
    return bool(_REMARKS.fullmatch(header_key(header)))


def _holds_a_number(cells: Iterable[str]) -> bool:
    return any(map(_NUMBER_LIKE.match, cells))


def _voters(grid: Grid, places: Sequence[int], truths: Sequence[int]) -> list[int]:
    """The largest group of columns that share words, with each other or with the `truths`."""
    entries, words = {}, {}
    for place in (*truths, *places):
        spellings = set(grid.columns[place])
        entries[place] = {_vote(text) for text in spellings}
        words[place] = entries[place] - MISSING
    shared = _commonest_vocabulary(list(words.values()))

    kept = []
    for place in places:
        abstains = not words[place] and entries[place] != {""}
        # Beside others who always give one answer, so may a rater who always dissents.
        dissents = len(shared) == len(entries[place]) == len(words[place]) == 1
        if words[place] & shared or abstains or dissents:
            kept.append(place)
    return kept if len(kept) > 1 else []


def _commonest_vocabulary(columns: list[set[str]]) -> set[str]:
    """Columns that share a word pool their words. This is the pool that most columns draw on."""
    pools: list[set[str]] = []
    for words in columns:
        linked = [pool for pool in pools if pool & words]
        pools = [pool for pool in pools if not pool & words]
        pools.append(words.union(*linked))

    def users(pool: set[str]) -> int:
        return sum(bool(pool & words) for words in columns)

    return max(pools, key=users, default=set())


def _vote(text: str) -> str:
    return label(text).casefold().removesuffix(".000")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def unify_spellings(frame: pd.DataFrame, keys: list[str]) -> list[str]:
    """Join labels that differ only in case or width, unless rows would then repeat their `keys`."""
    notes = []
    for name in frame.select_dtypes("category"):
        spellings = frame[name].cat.categories.to_numpy()
        changed = [text for text in spellings if _folded(text) != text]
        forms = set(map(_folded, changed))
        if len(forms) == len(changed) and forms.isdisjoint(spellings):
            continue
        codes = frame[name].cat.codes.to_numpy()
        folded = [_folded(text) for text in spellings]

        # A blank has the code -1. So it is counted first and dropped, and it is spelt last.
        uses = np.bincount(codes + 1, minlength=len(spellings) + 1)[1:]
        commonest = {}
        for index in uses.argsort(kind="stable"):  # a commoner spelling overwrites a rarer one
            commonest[folded[index]] = spellings[index]
        usual = [commonest[text] for text in folded]
        respelt = np.array([*usual, ""], dtype=object)
        joined = frame.assign(**{name: labels(respelt[codes])})

        if name in keys and joined.duplicated(keys).sum() > frame.duplicated(keys).sum():
            counted_as = "different, since each has its own rows"
        else:
            counted_as = "the same"
            frame[name] = joined[name]
        odd = (respelt[:-1] != spellings).argmax()
        notes.append(
            f"In {name}, spellings such as {spellings[odd]!r} and {usual[odd]!r} count as "
            f"{counted_as}."
        )
    return notes
