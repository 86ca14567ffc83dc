"""A solution against a known field, at the solver's own points. All are shares of half a range."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable

import numpy as np

from council.contract.arrays import Array
from council.contract.floats import ByFormat
from council.domains.pde.answer import OUTSIDE
from council.domains.pde.card import PdeCard
from council.domains.pde.problem import INITIAL, Datum, Problem
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.scenes import floating

Truth = Callable[[str], Datum]  # by field

# Conventions. No difference below the first is a finding: an iteration may stop on its own terms.
NEGLIGIBLE = ByFormat(1e-10, 1e-6)
ROUNDINGS = 4  # times the root of the steps, as in a random walk
STEADY_TOLERANCES = 3  # that a single solve may leave
CONDITIONING = 0.05  # times the cells to the power of the derivatives: what a linear solve loses
MOMENTS = {1: 5, 2: 3, 3: 2}  # cosines along each axis, by the number of axes

_GAUSS = np.polynomial.legendre.leggauss(4)  # exact to order 8


def rounding(card: PdeCard, run: PdeRun, at_worst: bool = True) -> float:
    """What rounding and iteration can add up to.

    An iteration that stops on its residual can err by more on a finer grid. An extrapolation sees
    such growth for itself, so it need not take that `at_worst`.
    """
    problem, cells = run.problem, max(run.cells)
    size = max(max(map(abs, span)) / problem.scale(name) for name, span in problem.ranges.items())
    roundings = ROUNDINGS * math.sqrt(run.steps)
    if not card.max_dt:  # so it may solve equations
        roundings += CONDITIONING * cells**card.derivatives
    iteration = card.tolerance * ((run.steps or STEADY_TOLERANCES) + (cells if at_worst else 0))
    return size * (NEGLIGIBLE.of(card.numbers) + roundings * card.epsilon + iteration)


def sampled(card: PdeCard, run: PdeRun, datum: Datum, points: Array) -> Array:
    """At the end of the run, as the card's `values` say: at the points, or over their cells."""
    timed = np.vstack([points, np.full(points.shape[1], run.end)])
    if card.values == "points":
        return datum(timed)
    total = np.zeros(points.shape[1])
    for picks in itertools.product(zip(*_GAUSS, strict=True), repeat=len(points)):
        nodes, weights = np.transpose(picks) / 2
        total += weights.prod() * datum(timed + np.append(nodes * run.widths, 0)[:, None])
    return total


def errors(
    card: PdeCard, run: PdeRun, solution: PdeSolution, truth: Truth | None = None
) -> PdeSolution:
    """Against the waves, unless another `truth` is given."""
    problem = run.problem
    unfixed = floating(problem.equations, problem.walls)

    def error(field: str, samples: Samples) -> Array:
        datum = truth(field) if truth else problem.waves[field].at
        gap = (samples.values - sampled(card, run, datum, samples.points)) / problem.scale(field)
        return gap - gap.mean() if field in unfixed else gap

    return solution.changed(error)


def motion(card: PdeCard, run: PdeRun, solution: PdeSolution) -> float:
    """The farthest that it has moved from its start."""
    return largest(errors(card, run, solution, lambda field: run.problem.true(INITIAL, field)))


def largest(gaps: PdeSolution) -> float:
    return float(np.max([np.abs(values).max() for values in gaps.arrays]))


def mean_size(problem: Problem, gaps: PdeSolution) -> float:
    """Of the worst field. Limiters keep their order in this norm alone."""
    fields = gaps.fields.values()
    return float(np.max([np.abs(each.values) @ _weights(problem, each.points) for each in fields]))


def _weights(problem: Problem, points: Array) -> Array:
    """Equal ones that sum to 1, but halved where points lie on both walls of an axis."""
    weights = np.ones(points.shape[1])
    for row in shares(problem, points):
        on_low, on_high = row < OUTSIDE, row > 1 - OUTSIDE
        if on_low.any() and on_high.any():
            weights[on_low | on_high] /= 2
    return weights / weights.sum()


def shares(problem: Problem, points: Array) -> Array:
    """The points in the unit box."""
    return (points - problem.lows[:, None]) / problem.lengths[:, None]


def moments(problem: Problem, gaps: PdeSolution, count: int | None = None) -> Array:
    """The means of each field times the first cosines. They are signed, so they extrapolate."""
    count = count or MOMENTS[len(problem.box)]
    found = []
    for samples in gaps.fields.values():
        products = samples.values[None]
        for row in shares(problem, samples.points):
            cosines = np.cos(np.pi * np.arange(count)[:, None] * row)
            products = (products[:, None] * cosines).reshape(-1, len(row))
        found.append(products @ _weights(problem, samples.points))
    return np.concatenate(found)
