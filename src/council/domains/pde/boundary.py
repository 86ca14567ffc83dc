"""Faults that can be planted in any PDE code by wrapping it, and the referee's decoys.

Sizes are relative: to a parameter, to half a field's range, or to the problem's own time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import FROZEN, Decoy, Fault
from council.contract.wrapper import Wrapper
from council.domains.pde import measures, shapes
from council.domains.pde.card import PdeCard
from council.domains.pde.problem import INITIAL, SOURCE, Bias, Problem
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.scenes import open_sides, responses

Make = Callable[[float], Wrapper]  # from a size
NewValues = Callable[[PdeRun, str, Samples], Array]  # of one field
GOLDEN = 0.618  # the fractions of its multiples spread evenly from 0 to 1


def faults(card: PdeCard) -> list[Fault]:
    return [
        Fault(family, name, text, partial(_ignoring_card, make))
        for family, name, text, make in _every(card)
    ]


def _ignoring_card(make: Make, card: PdeCard, size: float) -> Wrapper:
    return make(size)


def _every(card: PdeCard) -> Iterator[tuple[str, str, str, Make]]:
    for name in card.parameters:
        yield "coefficient", name, f"{name} too large by {{}}", partial(_misread, name)
    for axis in card.box:
        yield "spacing", axis, f"the spacing in {axis} too large by {{}}", partial(_misread, axis)
    for field in card.equations:
        text = f"the source of {field} too large by {{}}"
        yield "source", field, text, _biasing(partial(_strong_source, field))
        text = f"a stray source of {{}} in {field}"
        yield "stray-source", field, text, _biasing(partial(_stray_source, field))
    walled = [axis for axis in card.box if set(card.kinds(axis)) != {"periodic"}]
    for side in [axis + sign for axis in walled for sign in "-+"]:
        if not (side == "r-" and card.has_axis):
            text = f"the data of the wall {side} off by {{}}"
            yield "wall-data", side, text, _biasing(partial(_wrong_wall, side))
    if not card.steady:
        yield "spacing", "t", "each step too long by {}", partial(_misread, "t")
        yield "late-data", "source", "the source late by {}", _biasing(partial(_late, False))
        if walled:
            yield "late-data", "walls", "the walls' data late by {}", _biasing(partial(_late, True))
    yield "one-cell", "first", "the first value off by {}", partial(_one_cell, np.argmin)
    yield "one-cell", "last", "the last value off by {}", partial(_one_cell, np.argmax)
    yield "coarse-numbers", "floor", "values rounded down to {}", _coarse
    yield "leaked-state", "end", "{} of the last run's result stays in the next", _leak
    yield "leaked-state", "calls", "a source off by up to {}, by the count of calls", _aging


def _misread(name: str, size: float) -> Wrapper:
    return Wrapper(lambda run: replace(run, misread=(*run.misread, (name, 1 + size))))


def _biasing(biases: Callable[[Problem, float], list[Bias]]) -> Make:
    def make(size: float) -> Wrapper:
        return Wrapper(
            lambda run: replace(run, problem=run.problem.biased(*biases(run.problem, size)))
        )

    return make


def _strong_source(field: str, problem: Problem, size: float) -> list[Bias]:
    return [Bias(SOURCE, field, shapes.gain, size)]


def _stray_source(field: str, problem: Problem, size: float) -> list[Bias]:
    return [Bias(SOURCE, field, shapes.offset, size * responses(problem, field)[0])]


def _wrong_wall(side: str, problem: Problem, size: float) -> list[Bias]:
    if side not in open_sides(problem):
        return []
    if problem.walls[side] != "dirichlet":  # the slope of a wave across the box
        size *= 2 * np.pi / problem.lengths[problem.axis_of(side)]
    return [Bias(side, name, shapes.offset, size * problem.scale(name)) for name in problem.texts]


def _late(walls: bool, problem: Problem, size: float) -> list[Bias]:
    shape = partial(shapes.slope, len(problem.box), -1 / problem.rate)
    parts = open_sides(problem) if walls else [SOURCE]
    return [Bias(part, field, shape, size) for part in parts for field in problem.texts]


def _reading(change: NewValues) -> Wrapper:
    def after(asked: PdeRun, given: PdeRun, solution: PdeSolution) -> PdeSolution:
        return solution.changed(partial(change, asked)) if solution.finite else solution

    return Wrapper(after=after, reads_only=True)


def _one_cell(pick: Callable[[Array], np.intp], size: float) -> Wrapper:
    def change(run: PdeRun, field: str, samples: Samples) -> Array:
        values = samples.values.copy()
        values[pick(samples.points.sum(axis=0))] += size * run.problem.scale(field)
        return values

    return _reading(change)


def _coarse(size: float) -> Wrapper:
    def change(run: PdeRun, field: str, samples: Samples) -> Array:
        quantum = size * run.problem.scale(field)
        return np.floor(samples.values / quantum) * quantum

    return _reading(change)


def _leak(size: float) -> Wrapper:
    last = np.zeros(())

    def after(asked: PdeRun, given: PdeRun, solution: PdeSolution) -> PdeSolution:
        scale, (first, *_) = asked.problem.scale, solution.fields
        leaked = solution.changed(lambda field, own: own.values + size * scale(field) * last)
        last[...] = np.nan_to_num(np.sin(solution.arrays[0][0] / scale(first)))
        return leaked

    return Wrapper(after=after)


def _aging(size: float) -> Wrapper:
    calls = np.zeros(())

    def biases(problem: Problem, size: float) -> list[Bias]:
        calls[...] += 1
        return _stray_source(next(iter(problem.texts)), problem, size * float(calls * GOLDEN % 1))

    return _biasing(biases)(size)


def decoys(card: PdeCard) -> dict[str, Decoy]:
    def start(run: PdeRun, field: str, samples: Samples) -> Array:
        return measures.sampled(card, run, run.problem.true(INITIAL, field), samples.points)

    def unforced(problem: Problem, size: float) -> list[Bias]:
        return [Bias(SOURCE, field, shapes.gain, size) for field in problem.texts]

    return {
        FROZEN: Decoy("never leaves the start", _reading(start)),
        "ignores-source": Decoy("ignores the source", _biasing(unforced)(-1), "source"),
    }
