"""From the text of cells to numbers and labels."""

from __future__ import annotations

import math
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from council.errors import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan"})  # in a column of numbers
LARGEST = 1e70  # fourth powers of these stay finite

_OTHER_MARK = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other} '’]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER_MARK.items()
}
_TYPED = str.maketrans("−－．", "--.")  # `float` itself reads the digits of other scripts
_SHEET_ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_SHEET_ERROR = "is a spreadsheet's error; correct its formula"
_ACCOUNTED = re.compile(r"\(\s*[.,]?\d[\d.,\s]*\)|[.,]?\d[\d.,\s]*-")  # (1.5) or 1.5-
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|\x00")  # a terminal's colours, and the padding of an export
_DIGITS = re.compile(r"\d+(,\d{3})*")
_WHOLE = re.compile(r"(-?\d+)[.,](0|00|0000+)")  # three zeros may be a thousand
# Fortran writes a double's exponent with D, and drops the letter before three digits.
_FORTRAN = re.compile(r"([-+]?[\d.,]+)[dDqQ]([-+]?\d+)|([-+]?\d?\.\d+)([-+]\d{3})")


class UnreadableCell(Exception):
    def __init__(self, index: int, text: str, reason: str) -> None:
        self.index, self.text, self.reason = index, text, reason


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The mark that most numbers use. "1,234" alone could be either, and is not guessed."""
    uses: Counter[str] = Counter()  # of each mark, as the last one in a number
    examples: dict[str, str] = {}
    certain = set()  # the marks that are somewhere no mark of thousands
    three_digits = False
    for text in map(str.strip, cells):
        point, comma = text.rfind("."), text.rfind(",")
        if point == comma:  # it has neither
            three_digits |= len(text) == 3 and text.isdigit()
            continue
        mark = "." if point > comma else ","
        uses[mark] += 1
        if mark not in certain:
            examples.setdefault(mark, text)
            if not _GROUPED[_OTHER_MARK[mark]].fullmatch(text):
                certain.add(mark)

    mark = "," if uses[","] > uses["."] else "."
    if not uses or mark in certain:
        return mark
    # Every number also reads as thousands. Believe the mark that is usual for the separator.
    usual_mark = "," if separator == ";" else "."
    if mark == usual_mark:
        return mark
    # Believe a point too, unless numbers such as 987 stand beside 1.234.
    if mark == "." and not three_digits:
        return mark
    raise InputError(
        f"in numbers such as {examples[mark]!r} the {mark!r} may mark decimals or thousands; "
        "give the decimal mark with the option `decimal`"
    )


def numbers(cells: Iterable[str], mark: str, *, stated: bool) -> NDArray[np.float64]:
    """NaN for a missing value. 1,234 is a thousand only where the mark was `stated`."""
    values = array("d")
    for index, text in enumerate(cells):
        try:
            value = _number(text, mark, stated)
        except ValueError:
            reason = "is not a number; correct it"
            if text in _SHEET_ERRORS:
                reason = _SHEET_ERROR
            elif _ACCOUNTED.fullmatch(text.strip()):
                reason = (
                    "may be an accountant's negative or a doubtful value; write a plain number, "
                    "with any minus sign in front"
                )
            elif _OTHER_MARK[mark] in text:
                reason += f" (the decimal mark here is {mark!r}; see the option `decimal`)"
            raise UnreadableCell(index, text, reason) from None
        if abs(value) > LARGEST:
            raise UnreadableCell(index, text, f"is beyond the limit of {LARGEST:g}; correct it")
        values.append(value)
    return np.asarray(values)


def _number(text: str, mark: str, stated: bool) -> float:
    other = _OTHER_MARK[mark]
    if other in text or "_" in text:
        return _typed_number(text, mark, stated)
    try:  # nearly every cell is this plain
        return float(text.replace(mark, "."))
    except ValueError:
        return _typed_number(text, mark, stated)


def _typed_number(text: str, mark: str, stated: bool) -> float:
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


def as_decimal(text: str, mark: str) -> str:
    """1/16 as 0.0625, and any other text as it is."""
    fraction = re.fullmatch(r"\s*1\s*/\s*([1-9]\d*)\s*", text) if "/" in text else None
    if not fraction:
        return text
    return f"{1 / float(fraction[1]):.17e}".replace(".", mark)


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


def labels(cells: Iterable[str]) -> pd.Categorical:
    """Text without spare spaces, with 1.0 as 1 and NaN for a blank, in natural order."""
    codes, spellings = factorised(cells)
    for code, text in enumerate(spellings):
        if text in _SHEET_ERRORS:
            raise UnreadableCell(int((codes == code).argmax()), text, _SHEET_ERROR)
    names = [label(text) for text in spellings]
    order: list[str] = []
    ranks = np.full(len(names), -1, np.int32)  # a blank keeps -1, which pandas reads as NaN
    for code in sorted(range(len(names)), key=lambda code: _natural(names[code])):
        name = names[code]
        if not name:
            continue
        if not order or name != order[-1]:
            order.append(name)
        ranks[code] = len(order) - 1
    return pd.Categorical.from_codes(ranks[codes], order, validate=False)


def factorised(cells: Iterable[str]) -> tuple[NDArray[np.int32], list[str]]:
    """A number for each cell, and the text that each number stands for."""
    seen: dict[str, int] = {}
    codes = np.fromiter((seen.setdefault(text, len(seen)) for text in cells), np.int32)
    return codes, list(seen)


def label(text: str) -> str:
    if not text.isprintable():
        text = _UNSEEN.sub("", text)
    text = " ".join(unicodedata.normalize("NFC", text).split())
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def _natural(name: str) -> str:
    """Puts "lab 2" before "lab 10"."""
    counted = _DIGITS.sub(_with_length, name)
    return f"{counted.casefold()}\0{name}"


def _with_length(digits: re.Match[str]) -> str:
    """Of two whole numbers, the one with fewer digits is the smaller."""
    number = digits[0].replace(",", "").lstrip("0")
    return f"{len(number):02}{number}"
