"""One problem, solved ever more finely: what is left of an error in the limit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, plottable
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import LOOSEST, controlled, promised, rounding, stepped, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.system import System
from council.seats.shared.richardson import extrapolate

ROWS = 8  # the outputs that all levels share. A multistep method of up to eight steps can start
LEVELS = {"short": 5, "standard": 7, "thorough": 8}  # of the step, from one a row
MAY_FAIL = 2  # the coarsest levels, at which a method with a small stable region may blow up
TIGHTENING = 100  # from one tolerance to the next
# Conventions. Richardson's estimate of its own error is doubled. An adaptive solver's error may be
# twice the change from its looser run, and this many tolerances more.
SAFETY = 2
SPARE_TOLERANCES = 100
# Two coarse levels can agree by chance, which makes the uncertainty too small. So a miss by less
# than this factor is judged again with more levels. A true bias stays, and is only known better.
NARROW_MISS, MORE_LEVELS = 10, 2


@dataclass(frozen=True)
class OdeStudy:
    card: OdeCard
    times: Array  # the shared outputs
    runs: list[OdeRun]  # from coarse to fine

    @classmethod
    def of(cls, card: OdeCard, effort: Effort, system: System, y0: Array, end: float) -> OdeStudy:
        times = np.linspace(0, end, ROWS + 1)
        if card.adaptive:
            tolerances = min(TIGHTENING * tightest(card), LOOSEST), tightest(card)
            return cls(card, times, [controlled(card, system, y0, times, t) for t in tolerances])
        runs = []
        for level in range(LEVELS[effort]):
            run = stepped(card, system, y0, np.linspace(0, end, ROWS * 2**level + 1))
            runs.append(replace(run, may_fail=level < MAY_FAIL))
        return cls(card, times, runs)

    def trial(
        self,
        id: str,
        scene: str,
        judge: Callable[[OdeStudy, Sequence[OdeSolution]], Check],
        cause: str,
        beside: Sequence[OdeRun] = (),
    ) -> Trial:
        """For a `judge` that ends in `vanishes`. It gets the solutions of `beside` first."""

        def first(solutions: Sequence[OdeSolution]) -> Check | Trial:
            check = judge(self, solutions)
            if check.outcome != "fail" or self.card.adaptive:
                return check
            if not (check.measured or 0) < NARROW_MISS * (check.limit or 0):
                return check
            longer = self._extended()
            return Trial(id, scene, [*beside, *longer.runs], partial(judge, longer), cause)

        return Trial(id, scene, [*beside, *self.runs], first, cause)

    def _extended(self) -> OdeStudy:
        runs = list(self.runs)
        for _ in range(MORE_LEVELS):
            finest = runs[-1]
            times = np.linspace(0, self.times[-1], 2 * finest.steps + 1)
            runs.append(stepped(self.card, finest.system, finest.y0, times))
        return replace(self, runs=runs)

    def rows(self, solutions: Sequence[OdeSolution]) -> Array:
        """(levels, shared outputs, components)"""
        return np.array([each.y[:: (len(each.y) - 1) // ROWS] for each in solutions])

    @property
    def bounds(self) -> Array:
        """What rounding explains at each level."""
        return np.array([rounding(self.card, run.steps) for run in self.runs])

    def vanishes(self, errors: Array, what: str, signal: float, allowance: float = 0.0) -> Check:
        """`errors` has a row for each level, and `what` a `{}` for the amount.

        `allowance` is the uncertainty of whatever the errors were measured against.
        """
        if self.card.adaptive:
            left, finest = errors[-1], self.runs[-1]
            change = np.abs(errors[-1] - errors[-2]).max()
            limit = SAFETY * change + SPARE_TOLERANCES * promised(self.card, finest)
            sentence = f"Down to a tolerance of {finest.rtol:.2g}, {what}"
        else:
            left, uncertainty = extrapolate(errors, self.bounds, self.card.order or 1)
            limit = SAFETY * uncertainty
            sentence = f"As the step goes to zero, {what}"
        measured = float(np.abs(left).max())
        check = Check.against(measured, limit + allowance, "", "measured", sentence, signal=signal)
        if check.outcome == "pass":
            return check
        return check.showing(self.figure(errors))

    def figure(self, errors: Array, window: tuple[float, float] | None = None) -> Figure:
        sizes = plottable(np.abs(errors).reshape(len(errors), -1).max(axis=1))
        if self.card.adaptive:
            name, x = "tolerance", [run.rtol for run in self.runs]
            beside = Curve(label="the tolerance", x=x, y=x, role="reference")
        else:
            name, x = "step", [run.step for run in self.runs]
            beside = Curve(label="rounding bound", x=x, y=plottable(self.bounds), role="limit")
        return Figure(
            caption=f"The largest error at each {name}.",
            x_label=name,
            y_label="error",
            scale="log",
            window=window,
            curves=[Curve(label="error", x=x, y=sizes), beside],
        )
