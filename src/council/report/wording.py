"""Phrases that the page, the summaries and the terminal share."""

from __future__ import annotations

import math
import re
import shlex
import statistics

from council.contract.card import Card, FixedPoint
from council.contract.check import Check, Origin
from council.contract.reach import Reach
from council.mutation.power import SeatPower

ORIGINS: dict[Origin, str] = {
    "exact": "exact",
    "derived": "derived from the format, step or model",
    "measured": "measured against a control",
    "user": "set by the user",
    "convention": "a convention",
}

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


def power_of_ten(value: float) -> str:
    """0.001 as 10⁻³, and 0.002 as 2·10⁻³."""
    if not 0 < abs(value) < math.inf:
        return f"{value:g}"
    digits, exponent = f"{value:.2e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if float(digits) == 1 else f"{float(digits):g}·{power}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def envelope(card: Card) -> str:
    limits = card.envelope
    parts = [f"±{amount(limits.position, 'm')}", amount(limits.speed, "m/s")]
    if limits.displacement:
        parts.append(f"{amount(limits.displacement, 'm')} from the anchor")
    return listed(parts)


def reached(reach: Reach, card: Card) -> str:
    """As `envelope`, for what the runs did reach."""
    parts = [f"±{amount(reach.position, 'm')}", amount(reach.speed, "m/s")]
    if card.envelope.displacement:
        parts.append(f"{amount(reach.displacement, 'm')} from the anchor")
    return listed(parts)


def numbers(card: Card) -> str:
    if not isinstance(card.numbers, FixedPoint):
        return card.numbers
    steps = [amount(card.numbers.position, "m"), amount(card.numbers.velocity, "m/s")]
    return f"fixed point, in steps of {listed([step for step in steps if step])}"


def limit(check: Check) -> str:
    if check.limit is None:
        return ""
    return f"{'≤' if check.bound == 'at most' else '≥'} {amount(check.limit, check.unit)}"


def replay_command(solver: str, finding: str) -> str:
    return shlex.join(["council", "replay", solver, finding])


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{min(share, 0.999) if share < 1 else share:.1%}".replace(".0%", "%")


def floor(seat: SeatPower) -> str:
    """A seat's median floor, over the sized families in which it has one."""
    sized = [family for family in seat.families if family.rungs]
    floors = [family.floor for family in sized if family.floor is not None]
    if not floors:
        return "none"
    median = statistics.median_high(floors)
    size = amount(median) if median >= 0.1 else power_of_ten(median)
    missed = len(sized) - len(floors)
    return f"{size} (no floor for {missed} of {len(sized)} kinds)" if missed else size
