"""Edits that no list could hold: the number, or the factor on a term, that best fits the error."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.diagnosis.bench import Bench
from council.diagnosis.ranks import ADDED, CHANGED
from council.diagnosis.repairs import editable
from council.diagnosis.screen import NOISE, Baseline, Errors
from council.diagnosis.trees import Place, Repair
from council.diagnosis.value_edits import idle_number, is_term
from council.diagnosis.values import Seen
from council.mutation import operators

# Every number here is a convention.
NUDGE = 1e-3  # of a number, to learn how the error follows it
LEFT_OVER = 0.5  # of the error, at most, for the fit to go on
ITERATIONS = 6  # of the secant method
DIGITS = (1, 2, 3, 4, 6, 8, 10, 12, 15)  # to which a fitted number is offered
DENOMINATORS = (4, 12, 100)  # up to which it is offered as a fraction


class Dial(NamedTuple):
    """A number that can be turned: a literal, or a factor of 1 on a term."""

    file: str
    node: int
    value: float
    idle: int | None  # the value at which it is better left out
    term: str = ""

    def at(self, number: str) -> Repair:
        if self.term:
            return Repair(self.file, self.node, f"{number} * ({self.term})", ADDED)
        return Repair(self.file, self.node, number, CHANGED)


class Fit(NamedTuple):
    left: float  # the share of the error that the best number leaves
    repairs: list[Repair]


def dials(file: str, places: list[Place], seen: Seen) -> Iterator[Dial]:
    for number, place in editable(file, places, seen):
        if not isinstance(place.node, ast.expr):
            continue
        value = operators.number(place.node)
        text = ast.unparse(place.node)
        if value is not None:
            if place.field not in ("slice", "lower", "upper", "step"):
                yield Dial(file, number, value, idle_number(place))
        elif is_term(place, seen.in_scope(file, place.functions).get(text)):
            yield Dial(file, number, 1.0, 1, text)


def fitted(bench: Bench, baselines: Sequence[Baseline], dial: Dial) -> Fit | None:
    """The plain numbers near the one that leaves the least error on any of the glimpses."""
    fits = []
    for baseline in baselines:
        fit = _fit(bench, baseline, dial)
        if fit:
            fits.append(fit)
    if not fits:
        return None
    left, value = min(fits)
    numbers = dict.fromkeys(_plain_numbers(dial, value))
    idle = f"{dial.idle}", f"{dial.idle}.0"
    return Fit(left, [dial.at(number) for number in numbers if number not in idle])


def _fit(bench: Bench, baseline: Baseline, dial: Dial) -> tuple[float, float] | None:
    """The share of the error that is left, and the number that leaves it."""
    if baseline.parents is None:
        return None
    scales = [np.linalg.norm(error) + NOISE for error in baseline.parents]

    def joined(errors: Errors) -> Array:
        return np.concatenate([error / scale for error, scale in zip(errors, scales, strict=True)])

    before, error_before = float(dial.value), joined(baseline.parents)
    whole = np.linalg.norm(error_before)
    now = before + NUDGE * (abs(before) or 1)
    fit = None
    for _ in range(ITERATIONS):
        errors = bench.run(dial.at(repr(now)), baseline.task)
        if errors is None:
            break
        error = joined(errors)
        if error.shape != error_before.shape:  # the number says how many points there are
            break
        change = error - error_before
        if not change.any():
            break
        share = -(error @ change) / (change @ change)
        left = float(np.linalg.norm(error + share * change) / whole)
        if not left < LEFT_OVER:
            break
        before, error_before, now = now, error, float(now + share * (now - before))
        fit = left, now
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
