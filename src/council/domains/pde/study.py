"""One problem on ever finer grids, and what is left of an error in the limit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.seat import Channels, Effort
from council.domains.pde.card import PdeCard
from council.domains.pde.expressions import evaluate
from council.domains.pde.measures import rounding
from council.domains.pde.parser import read_rule
from council.domains.pde.problem import Problem
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.scenes import floating, open_sides
from council.errors import InputError
from council.seats.shared.richardson import extrapolate

# All conventions, by the number of axes. Unequal counts show spacings that are exchanged.
COARSEST = {1: (8,), 2: (4, 3), 3: (4, 3, 3)}
HALVINGS = {
    "short": {1: 4, 2: 3, 3: 2},
    "standard": {1: 5, 2: 4, 3: 3},
    "thorough": {1: 6, 2: 4, 3: 3},
}
MOST_HALVINGS = {1: 7, 2: 5, 3: 3}  # with the further grid that settles a narrow failure
MOST_STEPS = 2**12  # on the finest grid, where the step falls as a high power of the cell
POWER_SLACK = 0.05  # so that a `max_dt` which falls as h^2.01 counts as falling as h²
SAFETY = 2  # on the uncertainty of an extrapolation, which is itself twice its last change
BLOWN = 1000  # half ranges, at which a solution has blown up
# A narrow result is judged again with one more grid: a slope within these orders of its limit,
NARROW_BELOW, NARROW_ABOVE = 0.5, 0.1
NARROW_FACTOR = 8  # or any other failure within this factor of it
MOST_SIGNAL = 0.2  # of half the range: a wild solution's motion makes no wide limit live
# At walls whose data move, methods of a higher order in time fall to this one on fine grids.
ORDER_AT_WALLS = 2


def channels(*lineage: str) -> Channels:
    return Channels(
        lineage=lineage,
        tuning=("public fault reports", "textbook PDE codes and their mutants"),
        substrate=("float64",),
        author=("council (model-written)",),
        fixtures=("the parsed equation",),
    )


def longest_step(card: PdeCard, problem: Problem, cells: Sequence[int]) -> float:
    if card.max_dt is None:
        return math.inf
    values = problem.parameters | {"h": float((problem.lengths / cells).min())}
    rule = read_rule(str(card.max_dt), tuple(card.parameters))
    with np.errstate(all="ignore"):
        step = float(evaluate(rule, {name: np.float64(value) for name, value in values.items()}))
    if not step > 0:
        where = ", ".join(f"{name} = {value:.3g}" for name, value in values.items())
        raise InputError(
            f"`max_dt` is {step:.3g} at {where}; it must be positive, so use abs() on a speed"
        )
    return step


def coarsest(card: PdeCard, turn: int) -> tuple[int, ...]:
    axes = len(card.box)
    if card.equal_cells:
        return COARSEST[axes][:1] * axes
    return tuple(np.roll(COARSEST[axes], turn).tolist())


class Remainder(NamedTuple):
    """The part of an error that falls only as the cell to this `power`, on the finest grid."""

    power: int
    value: Array
    limit: float  # up to which that may be an artefact of the extrapolation

    @property
    def size(self) -> float:
        return float(np.abs(self.value).max())

    @property
    def clarity(self) -> float:
        return self.size / self.limit if self.size > 0 else 0.0


@dataclass(frozen=True, eq=False)
class PdeStudy:
    """Every run may fail, so that its judge can say why. The first is allowed to."""

    card: PdeCard
    runs: tuple[PdeRun, ...]  # from coarse to fine
    growth: int  # the step falls as this power of the cell

    @classmethod
    def of(
        cls,
        card: PdeCard,
        effort: Effort,
        problem: Problem,
        turn: int = 0,
        duration: float = 1.0,
        least_growth: int = 1,
    ) -> PdeStudy:
        """It lasts at most `duration`, in units of the problem's own time."""
        base, axes = np.array(coarsest(card, turn)), len(card.box)
        first = 0
        while (base * 2 ** (first + 1)).min() < card.min_cells:
            first += 1
        last = max(HALVINGS[effort][axes], first + 2)
        grids = [tuple((base * 2**level).tolist()) for level in range(first, last + 2)]
        if card.steady:
            return cls(card, tuple(PdeRun(problem, cells, 0, 0, True) for cells in grids[:-1]), 0)

        longest = [longest_step(card, problem, cells) for cells in grids]
        growth = least_growth
        if math.isfinite(longest[-1]):
            growth = max(growth, math.ceil(math.log2(longest[-2] / longest[-1]) - POWER_SLACK))
        count = max(min(len(grids) - 1, 1 + int(math.log2(MOST_STEPS)) // growth), 3)
        grids, longest = grids[-count - 1 :], longest[-count - 1 :]
        first_steps = 2 if growth == 1 else 1
        steps = first_steps * 2 ** (growth * np.arange(len(grids)))
        end = min(duration / problem.rate, float((steps * longest).min()))
        runs = []
        for cells, number in zip(grids[:-1], steps.tolist(), strict=False):
            runs.append(PdeRun(problem, cells, end / number, number, may_fail=True))
        return cls(card, tuple(runs), growth)

    @property
    def problem(self) -> Problem:
        return self.runs[0].problem

    @cached_property
    def finer(self) -> PdeStudy | None:
        """With one more grid, if that can be afforded."""
        last, axes = self.runs[-1], len(self.card.box)
        if max(last.cells) >= COARSEST[axes][0] * 2 ** MOST_HALVINGS[axes]:
            return None
        more = 2**self.growth
        cells = tuple(2 * count for count in last.cells)
        run = replace(last, cells=cells, dt=last.dt / more, steps=last.steps * more)
        return replace(self, runs=(*self.runs, run))

    def keen(self, effort: Effort) -> PdeStudy:
        """For the few checks that must see a thousandth even in a short plan. 3-D is too dear."""
        if effort == "short" and len(self.card.box) < 3:
            return self.finer or self
        return self

    @cached_property
    def bounds(self) -> Array:
        """What rounding explains at each level."""
        return np.array([rounding(self.card, run) for run in self.runs])

    @property
    def order(self) -> int:
        """At which the error of an unsteady solution should fall, as grid and step shrink."""
        space, time = self.card.space_order, self.card.time_order
        if time is None:
            return space
        if open_sides(self.problem):
            time = min(time, ORDER_AT_WALLS)
        return min(space, self.growth * time)

    def remainder(self, rows: Array, power: int, order: int) -> Remainder:
        """`rows` holds signed errors at each level, which should fall at `order`."""
        gains = 2.0 ** (power * np.arange(1 - len(rows), 1))
        noise = np.array([rounding(self.card, run, at_worst=False) for run in self.runs])
        # Unless noise spoils it, the finest level has the last word: coarser ones agree by chance.
        finest = self.card.numbers == "float64" and not self.card.tolerance
        scaled = rows * gains[:, None], noise * gains, order - power
        limits = [extrapolate(*scaled, stride=stride, finest=finest) for stride in (1, 2)]
        value, uncertainty = min(limits, key=lambda limit: limit.uncertainty)
        return Remainder(power, value, SAFETY * uncertainty)

    def vanishes(self, rows: Array, what: str, signal: float, allowance: float = 0.0) -> Check:
        """`rows` holds signed errors at each level, and `what` a `{}` for the amount.

        `allowance` is the uncertainty of whatever the errors were measured against.
        """
        left = self.remainder(rows, 0, self.order)
        sentence = f"As the grid is refined, {what}"
        limit, live = left.limit + allowance, min(signal, MOST_SIGNAL)
        return Check.against(left.size, limit, "", "measured", sentence, signal=live)


def is_narrow(check: Check) -> bool:
    if check.measured is None or check.limit is None:
        return False
    if check.bound == "at least":
        return -NARROW_BELOW < check.measured - check.limit < NARROW_ABOVE
    return check.limit < check.measured < NARROW_FACTOR * check.limit


def breakdown(runs: Sequence[PdeRun], solutions: Sequence[PdeSolution]) -> Check | None:
    """For runs that may fail: what to say of the first that did."""
    for run, solution in zip(runs, solutions, strict=True):
        if solution.refused:
            return Check.doubt(
                "refused", f"The solver refused {run.grid} cells: {solution.failure}"
            )
        if solution.failure:
            message = f"The solver broke {run.where}: {solution.failure}"
            cause = "a case that the solver or its adapter does not handle"
            return Check(
                outcome="fail",
                reason="broke",
                message=message,
                cause=cause,
                traceback=solution.traceback,
            ).showing(**run.details)
        flaw = replace(run, may_fail=False).flaw(solution)
        if flaw:
            return flaw.showing(**run.details)
        size = max(_outside(run.problem, *each) for each in solution.fields.items())
        if size > BLOWN:
            return Check(
                outcome="fail",
                measured=size,
                limit=BLOWN,
                limit_origin="convention",
                message=f"It blows up {run.where}, to {size:.2g} times half the range.",
                cause="an unstable scheme, or a singular system",
            ).showing(**run.details)
    return None


def _outside(problem: Problem, field: str, samples: Samples) -> float:
    """How far a field lies from the middle of its range. One whose level is free counts less it."""
    free = field in floating(problem.equations, problem.walls)
    middle = samples.values.mean() if free else sum(problem.ranges[field]) / 2
    return float(np.abs(samples.values - middle).max() / problem.scale(field))
