"""What people put into tables besides the data, and what they spell in two ways."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from council.errors import InputError
from council.tables.cells import MISSING, label, labels
from council.tables.grid import Grid
from council.tables.header import header_key

_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median|sd|std)\W*", re.IGNORECASE)
_NO_NAME = re.compile(r"[-–—]*|\(.*\)|\[.*\]|units?:?", re.IGNORECASE)
_AMOUNT = re.compile(r"(^|\s)\W*\d(?!/)")  # "ca. 3", but neither "m2" nor "1/s"
_NUMBER_LIKE = re.compile(r"\W*\d")
_REMARKS = re.compile(r"(remark|comment|note|reason|explanation)s?|rationale|unnamed: \d+")


def row_of_units(grid: Grid, names: Sequence[int], values: Sequence[int]) -> list[str] | None:
    """The unit of each column, if the first row names nothing at `names` and holds no `values`."""
    row = [cell.strip() for cell in grid.cells[0]]
    units = [cell.strip("()[] ") for cell in row]
    if not all(_NO_NAME.fullmatch(row[place]) for place in names):
        return None
    for place in values:
        if _AMOUNT.search(units[place]) and row[place] != "[1]":
            return None
        if units[place].startswith("#") or units[place].lower() in MISSING - {""}:
            return None
    return [unit if unit.strip("-–—1") else "" for unit in units]


def refuse_totals(grid: Grid, places: Sequence[int]) -> None:
    """They would otherwise pass for one more subject. `places` identify a row."""
    for place in places:
        text = grid.cells[-1, place]
        if _SUMMARY.fullmatch(text.strip()) and (grid.cells[:, place] == text).sum() == 1:
            raise InputError(
                f"row {grid.rows[-1]} ({text.strip()!r}) looks like a row of totals; delete it, or "
                "rename it if it is data"
            )


def remarks(grid: Grid, places: Sequence[int], kind: str, truths: Sequence[int]) -> list[int]:
    """The columns of a wide table that hold no values, by their name or by their entries."""
    rest = [place for place in places if not _REMARKS.fullmatch(header_key(grid.header[place]))]
    if kind == "number":
        kept = [place for place in rest if any(map(_NUMBER_LIKE.match, grid.cells[:, place]))]
    else:
        kept = _voters(grid, rest, truths)
    kept = kept or rest or list(places)
    return sorted(set(places) - set(kept))


def _voters(grid: Grid, places: Sequence[int], truths: Sequence[int]) -> list[int]:
    """The largest group of columns that share words, with each other or with the `truths`."""
    entries = {place: set(map(_vote, set(grid.cells[:, place]))) for place in (*truths, *places)}
    words = {place: found - MISSING for place, found in entries.items()}
    groups: list[set[str]] = []
    for own in words.values():
        linked = [group for group in groups if group & own]
        groups = [group for group in groups if not group & own]
        groups.append(own.union(*linked))
    sizes = [sum(bool(group & own) for own in words.values()) for group in groups]
    shared = groups[np.argmax(sizes)] if groups else set()

    kept = []
    for place in places:
        abstains = not words[place] and entries[place] != {""}
        # Beside others who always give one answer, so may a rater who always dissents.
        dissents = len(shared) == len(entries[place]) == len(words[place]) == 1
        if words[place] & shared or abstains or dissents:
            kept.append(place)
    return kept if len(kept) > 1 else []


def _vote(text: str) -> str:
    return label(text).casefold().removesuffix(".000")


def unify_spellings(frame: pd.DataFrame, keys: list[str]) -> list[str]:
    """Join labels that differ only in case or width, unless rows would then repeat their `keys`."""
    notes = []
    for name in frame.select_dtypes("category"):
        names, codes = frame[name].cat.categories.to_numpy(), frame[name].cat.codes.to_numpy()
        folded = [unicodedata.normalize("NFKC", text).casefold() for text in names]
        if len(set(folded)) == len(names):
            continue
        rarest_first = np.bincount(codes + 1, minlength=len(names) + 1)[1:].argsort(kind="stable")
        usual = {folded[index]: names[index] for index in rarest_first}
        spelt = np.array([*(usual[text] for text in folded), ""], dtype=object)
        joined = frame.assign(**{name: labels(spelt[codes])})
        apart = name in keys and joined.duplicated(keys).sum() > frame.duplicated(keys).sum()
        if not apart:
            frame[name] = joined[name]
        odd = (spelt[:-1] != names).argmax()
        verdict = "different, since each has its own rows" if apart else "the same"
        notes.append(
            f"In {name}, spellings such as {names[odd]!r} and {spelt[odd]!r} count as {verdict}."
        )
    return notes
