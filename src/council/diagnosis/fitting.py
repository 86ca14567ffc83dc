"""Edits that no list could hold: the number, or the factor on a term, that best fits the error."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from council.diagnosis.meter import Meter
from council.diagnosis.missing_parts import is_term
from council.diagnosis.ranks import ADDED, CHANGED, REMOVED
from council.diagnosis.repairs import editable
from council.diagnosis.scope import Scopes
from council.diagnosis.screen import GlimpseBaseline
from council.diagnosis.trees import Place, Repair
from council.diagnosis.value_edits import idle_number, picks
from council.mutation import operators

# Every number here is a convention.
NUDGE = 1e-3  # of a number, to learn how the error follows it
LEFT_OVER = 0.5  # of the error, at most, for the fit to go on
GOOD = 0.1  # of the error: fits that leave less must agree on the number
ITERATIONS = 6  # of the secant method
SETTLED = 1e-9  # of the number: after a smaller correction the fit ends
DIGITS = (1, 2, 3, 4, 6, 8, 10, 12, 15)  # to which a fitted number is offered
PLAIN_CHARACTERS = 7  # a longer fitted number may only make up for a slip beside it
DENOMINATORS = (4, 12, 100)  # up to which it is offered as a fraction


class Dial(NamedTuple):
    """A number that can be turned: a literal, or a factor of 1 on a term."""

    file: str
    node: int
    value: float
    idle: int | None  # the value at which it is better left out
    term: str = ""

    @property
    def rank(self) -> int:
        return REMOVED if self.term else CHANGED

    def at(self, number: str) -> Repair:
        if self.term:
            return Repair(self.file, self.node, f"{number} * ({self.term})", ADDED)
        is_plain = len(number.strip("-(0.)")) <= PLAIN_CHARACTERS
        return Repair(self.file, self.node, number, CHANGED if is_plain else REMOVED)


class Fit(NamedTuple):
    unexplained: float  # the share of the error that the best number leaves
    repairs: list[Repair]


def dials(file: str, places: list[Place], scopes: Scopes) -> Iterator[Dial]:
    for number, place in editable(file, places, scopes.seen):
        if not isinstance(place.node, ast.expr):
            continue
        value = operators.number(place.node)
        if value is not None:
            if not picks(place):
                yield Dial(file, number, value, idle_number(place))
        elif is_term(place, scopes.at(file, place).kind(place.node)):
            yield Dial(file, number, 1.0, 1, ast.unparse(place.node))


def fitted(meter: Meter, baselines: Sequence[GlimpseBaseline], dial: Dial) -> Fit:
    """The plain numbers near the one that leaves the least error on any of the glimpses."""
    fits = []
    for baseline in baselines:
        fits.append(_fit(meter, baseline, dial))
        if not fits[0][0] < LEFT_OVER:
            return Fit(fits[0][0], [])
    if not fits:
        return Fit(1, [])
    least, best = min(fits)
    for left, value in fits:  # on a small problem, almost any number can fit by chance
        if left < GOOD and abs(value - best) > LEFT_OVER * abs(best - dial.value):
            return Fit(1, [])
    numbers = dict.fromkeys(_plain_numbers(dial, best))
    idle = [f"{dial.idle}", f"{dial.idle}.0", repr(dial.value)]
    if dial.term:
        idle.append("0.0")  # a term that should not be there has an edit of its own
    return Fit(least, [dial.at(number) for number in numbers if number not in idle])


def _fit(meter: Meter, baseline: GlimpseBaseline, dial: Dial) -> tuple[float, float]:
    """The share of the error that is left, and the number that leaves it."""
    before, errors_before = float(dial.value), baseline.parents
    now = before + NUDGE * (abs(before) or 1)
    fit = 1.0, before
    for _ in range(ITERATIONS if errors_before else 0):
        errors = meter.run(dial.at(repr(now)), baseline.task)
        if errors is None:
            break
        multiple, left = baseline.fit(errors_before, errors)
        if not left < LEFT_OVER:
            return min(fit, (left, before))
        before, errors_before, now = now, errors, now + multiple * (now - before)
        fit = left, now
        if abs(now - before) <= SETTLED * abs(now):
            break
    return fit


def _plain_numbers(dial: Dial, value: float) -> Iterator[str]:
    if isinstance(dial.value, int):
        yield repr(round(value))
    if abs(value) > DENOMINATORS[-1] and isinstance(dial.value, int):
        return
    for most in DENOMINATORS:
        fraction = Fraction(value).limit_denominator(most)
        if fraction.denominator == 1:
            yield repr(type(dial.value)(fraction))
        elif fraction.denominator in (2, 4):
            yield repr(float(fraction))
        else:
            yield f"({fraction.numerator} / {fraction.denominator})"
    if isinstance(dial.value, float) and not dial.term:
        yield from (repr(float(f"{value:.{digits}g}")) for digits in DIGITS)
