"""From the text of cells to numbers and labels."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from council.errors import InputError
from council.tables.grid import Cells

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan"})  # in a column of numbers
LARGEST = 1e70  # fourth powers of these stay finite

_OTHER_MARK = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other} '’]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER_MARK.items()
}
_TYPED = str.maketrans("−－．", "--.")  # `float` itself reads the digits of other scripts
_SHEET_ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_DIGITS = re.compile(r"\d+(,\d{3})*")
_WHOLE = re.compile(r"(-?\d+)[.,](0|00|0000+)")  # three zeros may be a thousand
# Fortran writes a double's exponent with D, and drops the letter before three digits.
_FORTRAN = re.compile(r"([-+]?[\d.,]+)[dDqQ]([-+]?\d+)|([-+]?\d?\.\d+)([-+]\d{3})")


class UnreadableCell(Exception):
    def __init__(self, index: int, reason: str) -> None:
        self.index, self.reason = index, reason


def decimal_mark(columns: Iterable[Cells], separator: str) -> str:
    """The mark that most numbers use. "1,234" alone could be either, and is not guessed."""
    texts = [text.strip() for column in columns for text in column]
    marked = {
        mark: [text for text in texts if mark in text and text.rfind(mark) > text.rfind(other)]
        for mark, other in _OTHER_MARK.items()
    }
    mark = "," if len(marked[","]) > len(marked["."]) else "."
    grouped = _GROUPED[_OTHER_MARK[mark]]
    if not marked[mark] or not all(grouped.fullmatch(text) for text in marked[mark]):
        return mark
    # Semicolons go with decimal commas. A mark that is usual for the separator is believed, and
    # so is a point, unless numbers such as 987 stand beside 1.234.
    if (mark == ",") == (separator == ";"):
        return mark
    if mark == "." and not any(len(text) == 3 and text.isdigit() for text in texts):
        return mark
    raise InputError(
        f"in numbers such as {marked[mark][0]!r} the {mark!r} may mark decimals or thousands; "
        "give the decimal mark with the option `decimal`"
    )


def numbers(cells: Cells, mark: str, *, stated: bool) -> NDArray[np.float64]:
    """NaN for a missing value. 1,234 is a thousand only where the mark was `stated`."""
    values = np.empty(len(cells))
    for index, text in enumerate(cells):
        try:
            values[index] = _number(text, mark, stated)
        except ValueError:
            reason = "is not a number; correct it"
            if _OTHER_MARK[mark] in text:
                reason += f" (the decimal mark here is {mark!r}; see the option `decimal`)"
            raise UnreadableCell(index, reason) from None
    if (huge := np.abs(values) > LARGEST).any():
        raise UnreadableCell(int(huge.argmax()), f"is beyond the limit of {LARGEST:g}; correct it")
    return values


def _number(text: str, mark: str, stated: bool) -> float:
    text = _plain(text)
    if text.lower() in MISSING:
        return math.nan
    if (stated or mark in text or _OTHER_MARK[mark] not in text) and _GROUPED[mark].fullmatch(text):
        text = re.sub(f"[{_OTHER_MARK[mark]} '’]", "", text)
    if "_" in text or _OTHER_MARK[mark] in text:
        raise ValueError(text)
    return _float(text)


def _float(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        fortran = _FORTRAN.fullmatch(text)
        if not fortran:
            raise
        return _float("e".join(filter(None, fortran.groups())))


def is_number(text: str) -> bool:
    try:
        _float(_plain(text))
    except ValueError:
        return False
    return True


def _plain(text: str) -> str:
    if not text.isascii():
        text = " ".join(text.translate(_TYPED).split())
    return text.strip()


def refuse_sheet_errors(cells: Cells) -> None:
    if (broken := pd.Index(cells, object).isin(_SHEET_ERRORS)).any():
        raise UnreadableCell(int(broken.argmax()), "is a spreadsheet's error; correct its formula")


def labels(cells: Cells) -> pd.Categorical:
    """Text without spare spaces, with 1.0 as 1 and NaN for a blank, in natural order."""
    codes, spellings = pd.factorize(cells)
    names = [label(text) for text in spellings]
    order = sorted(set(names) - {""}, key=_natural)
    rank = {name: index for index, name in enumerate(order)} | {"": -1}
    recoded = np.array([rank[name] for name in names], dtype=np.int32)[codes]
    return pd.Categorical.from_codes(recoded, order, validate=False)


def label(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def _natural(name: str) -> tuple[str, str]:
    """Puts "lab 2" before "lab 10"."""
    return _DIGITS.sub(lambda digits: digits[0].replace(",", "").zfill(20), name).casefold(), name
