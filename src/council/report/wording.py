"""Phrases that the page, the summaries and the terminal share."""

from __future__ import annotations

import shlex
import statistics

from council.contract.check import Check, Origin
from council.mutation.power import SeatPower
from council.words import amount, power_of_ten

ORIGINS: dict[Origin, str] = {
    "exact": "exact",
    "derived": "derived from the format, step or model",
    "measured": "measured against a control",
    "user": "set by the user",
    "convention": "a convention",
}
_METHODS = {
    "bland-altman": "Bland–Altman plot",
    "limits-of-agreement": "Bland–Altman limits of agreement",
    "youden": "Youden plot",
}


def limit(check: Check) -> str:
    if check.limit is None:
        return ""
    sign = "≤" if check.bound == "at most" else "≥"
    return f"{sign} {amount(check.limit, check.unit)}"


def command(*words: str) -> str:
    return shlex.join(["council", *words])


def replay_command(solver: str, finding: str) -> str:
    return command("replay", solver, finding)


def method_of(plot: str) -> str:
    """The name by which a plot is known, from the stem of its file; or nothing."""
    return next((name for stem, name in _METHODS.items() if plot.startswith(stem)), "")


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
