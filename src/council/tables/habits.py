"""What people put into tables besides the data, and what they spell in two ways."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from council.errors import InputError
from council.tables.cells import label, labels
from council.tables.grid import Grid

_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median|sd|std)\W*", re.IGNORECASE)
_UNIT = re.compile(r"-?|\(.*\)|\[.*\]")
_NUMBER_LIKE = re.compile(r"\W*\d")


def refuse_other_rows(grid: Grid, places: Sequence[int]) -> None:
    """Units or totals would otherwise pass for one more subject. `places` identify a row."""
    if places and all(_UNIT.fullmatch(grid.cells[0, place].strip()) for place in places):
        raise InputError(
            f"row {grid.rows[0]} looks like a row of units; delete it, and write a unit in its "
            "header, as in 'value (mm)'"
        )
    for place in places:
        text = grid.cells[-1, place]
        if _SUMMARY.fullmatch(text.strip()) and (grid.cells[:, place] == text).sum() == 1:
            raise InputError(
                f"row {grid.rows[-1]} ({text.strip()!r}) looks like a row of totals; delete it, or "
                "rename it if it is data"
            )


def remarks(grid: Grid, places: Sequence[int], kind: str) -> list[int]:
    """The columns of a wide table that hold no values: no number, or words that no other uses."""
    if kind == "number":
        found = [p for p in places if not any(map(_NUMBER_LIKE.match, grid.cells[:, p]))]
        return found if len(found) < len(places) else []
    words = {p: {label(text).casefold() for text in set(grid.cells[:, p])} for p in places}
    uses = Counter(word for column in words.values() for word in column if word)
    # One word throughout may be a rater who always dissents, so that column stays.
    found = [
        p for p, column in words.items() if len(column) > 1 and all(uses[w] < 2 for w in column)
    ]
    return found if len(found) < len(places) - 1 else []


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
