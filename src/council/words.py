"""Numbers and lists as a sentence gives them."""

from __future__ import annotations

import math
import re

# What XML 1.0 cannot hold, and a terminal would obey. A solver's error message may contain any.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def amount(value: float | None, unit: str = "") -> str:
    """Three significant digits, without an exponent for everyday sizes."""
    if value is None:
        return ""
    digits = f"{value:,.0f}" if 999.5 <= abs(value) < 1e7 else f"{value:.3g}"
    return f"{digits} {unit}".strip()


def superscript(number: int) -> str:
    return str(number).translate(_SUPERSCRIPTS)


def power_of_ten(value: float) -> str:
    """0.001 as 10⁻³, and 0.002 as 2·10⁻³."""
    if not 0 < abs(value) < math.inf:
        return f"{value:g}"
    digits, exponent = f"{value:.2e}".split("e")
    power = "10" + superscript(int(exponent))
    return power if float(digits) == 1 else f"{float(digits):g}·{power}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{min(share, 0.999) if share < 1 else share:.1%}".replace(".0%", "%")
