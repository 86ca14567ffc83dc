"""The referee's rulings in the terminal."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from council.audit.referee.records import GradedSeat, Ruling, SelfAudit
from council.words import printable

_STYLES = {"pass": "green", "fail": "bold red", "unknown": "yellow"}
_SHOWN_MISSES = 8  # a convention; the JSON has them all


def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def print_seats(seats: Sequence[GradedSeat]) -> None:
    """Two are set side by side. Each check that did not pass gives its reason."""
    console = _console()
    if len(seats) == 2:
        console.print(_side_by_side(seats[0].ruling, seats[1].ruling))
    for seat in seats:
        _print_ruling(console, seat.ruling, str(seat), every=False)


def _side_by_side(left: Ruling, right: Ruling) -> Table:
    table = Table("check", printable(left.subject), printable(right.subject), box=None)
    on_left = {check.id: check.outcome for check in left.checks}
    on_right = {check.id: check.outcome for check in right.checks}
    for id in on_left | on_right:
        outcomes = [on_left.get(id, ""), on_right.get(id, "")]
        cells = [Text(outcome, _STYLES.get(outcome, "")) for outcome in outcomes]
        table.add_row(id, *cells)
    return table


def print_self_audit(found: SelfAudit) -> None:
    console = _console()
    table = Table("sham", "grade", "failed checks", box=None)
    for sham in found.shams:
        table.add_row(sham.name, sham.grade, ", ".join(sham.failed) or "none: a blind spot")
    for name, grade in found.honest.items():
        table.add_row(f"honest: {name}", grade)
    console.print(table)
    for ruling in found.rulings:
        _print_ruling(console, ruling, ruling.grade, every=True)


def _print_ruling(console: Console, ruling: Ruling, headline: str, every: bool) -> None:
    console.print(f"\n{printable(ruling.subject)}: {headline}", style="bold")
    shown = [check for check in ruling.checks if every or check.outcome != "pass"]
    lines = [f"{check.id} ({check.outcome}): {check.explanation}" for check in shown]
    lines += map(str, ruling.claims)
    if ruling.scope:
        lines.append(ruling.scope.sentence)
        lines += [f"Missed: {miss}" for miss in ruling.scope.misses[:_SHOWN_MISSES]]
        lines += [f"No planted fault made {id} fail." for id in ruling.scope.idle]
    for line in lines:
        console.print(f"  {printable(line)}", soft_wrap=True)
