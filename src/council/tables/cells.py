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

_SORTED_DIGITS = 20  # numbers in labels are padded to this length, which holds any 64-bit integer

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
    texts: list[str] = []
    for column in columns:
        texts += [text.strip() for text in column]
    with_point = _with_last_mark(texts, ".")
    with_comma = _with_last_mark(texts, ",")
    if len(with_comma) > len(with_point):
        mark, marked = ",", with_comma
    else:
        mark, marked = ".", with_point

    as_thousands = _GROUPED[_OTHER_MARK[mark]]
    if not marked or not all(as_thousands.fullmatch(text) for text in marked):
        return mark
    # Every number also reads as thousands. Believe the mark that is usual for the separator.
    usual_mark = "," if separator == ";" else "."
    if mark == usual_mark:
        return mark
    # Believe a point too, unless numbers such as 987 stand beside 1.234.
    if mark == "." and not any(len(text) == 3 and text.isdigit() for text in texts):
        return mark
    raise InputError(
        f"in numbers such as {marked[0]!r} the {mark!r} may mark decimals or thousands; "
        "give the decimal mark with the option `decimal`"
    )


def _with_last_mark(texts: list[str], mark: str) -> list[str]:
    """The texts that hold `mark`, and do not hold the other mark after it."""
    other = _OTHER_MARK[mark]
    return [text for text in texts if mark in text and text.rfind(mark) > text.rfind(other)]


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
    huge = np.abs(values) > LARGEST
    if huge.any():
        raise UnreadableCell(int(huge.argmax()), f"is beyond the limit of {LARGEST:g}; correct it")
    return values


def _number(text: str, mark: str, stated: bool) -> float:
    text = _plain(text)
    if text.lower() in MISSING:
        return math.nan
    other = _OTHER_MARK[mark]
    # 1,234.5 and 1 234 are safe to read as thousands. A bare 1,234 is safe only if `stated`.
    may_be_grouped = stated or mark in text or other not in text
    if may_be_grouped and _GROUPED[mark].fullmatch(text):
        text = re.sub(f"[{other} '’]", "", text)
    if "_" in text or other in text:
        raise ValueError(text)
    return _float(text)


def _float(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        fortran = _FORTRAN.fullmatch(text)
        if not fortran:
            raise
        mantissa, exponent = filter(None, fortran.groups())
        return _float(f"{mantissa}e{exponent}")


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
    broken = pd.Index(cells, object).isin(_SHEET_ERRORS)
    if broken.any():
        raise UnreadableCell(int(broken.argmax()), "is a spreadsheet's error; correct its formula")


def labels(cells: Cells) -> pd.Categorical:
    """Text without spare spaces, with 1.0 as 1 and NaN for a blank, in natural order."""
    codes, spellings = pd.factorize(cells)
    names = [label(text) for text in spellings]
    order = sorted(set(names) - {""}, key=_natural)
    rank = {name: index for index, name in enumerate(order)}
    rank[""] = -1  # the code that pandas reads as NaN
    recoded = np.array([rank[name] for name in names], dtype=np.int32)[codes]
    return pd.Categorical.from_codes(recoded, order, validate=False)


def label(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def _natural(name: str) -> tuple[str, str]:
    """Puts "lab 2" before "lab 10"."""
    padded = _DIGITS.sub(_pad_digits, name)
    return padded.casefold(), name


def _pad_digits(digits: re.Match[str]) -> str:
    return digits[0].replace(",", "").zfill(_SORTED_DIGITS)
