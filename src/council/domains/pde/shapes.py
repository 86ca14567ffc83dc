"""The ways in which a datum can be biased. They plant faults, and they explain them."""

from __future__ import annotations

from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.domains.pde.expressions import Jet, Node, evaluate, jets, symbol
from council.domains.pde.problem import Datum, Problem

_NUDGE = 1e-4  # relative, for a derivative by differences
_WIDE_NUDGE = 1e-2  # for a second derivative


def gain(datum: Datum, points: Array) -> Array:
    return datum(points)


def offset(datum: Datum, points: Array) -> float:
    return 1.0


def change(datum: Datum, points: Array) -> Array:
    """Since the start."""
    start = points.copy()
    start[-1] = 0
    return datum(points) - datum(start)


def exchange(problem: Problem, side: str, field: str, datum: Datum, points: Array) -> Array:
    """A Robin wall whose alpha is too large acts as data that are too small."""
    return -problem.alpha(side) * problem.waves[field].at(points)


def slope(variable: int, span: float, datum: Datum, points: Array) -> Array:
    """The change of a datum that is taken `span` further along a variable, to first order."""
    step = _step(variable, _NUDGE * span, points)
    return (datum(points + step) - datum(points - step)) / (2 * _NUDGE)


def averaging(widths: Array, datum: Datum, points: Array) -> Array:
    """A cell's average less the value at its centre, to second order."""
    total = np.zeros(points.shape[1])
    for axis, width in enumerate(widths):
        step = _step(axis, _WIDE_NUDGE * width, points)
        total += datum(points + step) - 2 * datum(points) + datum(points - step)
    return total / (24 * _WIDE_NUDGE**2)


# A term that a solver makes too large acts as a source that is too small. Hence the signs.


def larger_term(problem: Problem, term: Node, datum: Datum, points: Array) -> Any:
    return -problem.on_waves(term, points)


def larger_part(problem: Problem, term: Node, jet: Jet, datum: Datum, points: Array) -> Any:
    """The part of a term that holds one jet."""
    values = problem.symbols(term, points)
    changed = values | {jet: (1 + _NUDGE) * values[jet]}
    return (evaluate(term, values) - evaluate(term, changed)) / _NUDGE


def truncated(
    problem: Problem, term: Node, lengths: dict[str, float], order: int, datum: Datum, points: Array
) -> Any:
    """A term whose differences along the axes in `lengths` leave an error of that order."""
    values = problem.symbols(term, points)
    changed = dict(values)
    for jet in jets(term):
        for axis in lengths.keys() & set(jet.by):
            higher = symbol(Jet(jet.field, tuple(sorted([*jet.by, *[axis] * order]))))
            error = lengths[axis] ** order * problem.on_waves(higher, points)
            changed[jet] = changed[jet] + _NUDGE * error
    return (evaluate(term, values) - evaluate(term, changed)) / _NUDGE


def displaced(
    problem: Problem, term: Node, name: str, axis: int, span: float, datum: Datum, points: Array
) -> Any:
    """A term that takes one field or coordinate `span` further along an axis."""
    values = problem.symbols(term, points)
    further = problem.symbols(term, points + _step(axis, _NUDGE * span, points))
    changed = dict(values)
    for key in values:
        if name == (key.field if isinstance(key, Jet) else key):
            changed[key] = further[key]
    return (evaluate(term, values) - evaluate(term, changed)) / _NUDGE


def _step(variable: int, length: float, points: Array) -> Array:
    step = np.zeros((len(points), 1))
    step[variable] = length
    return step
