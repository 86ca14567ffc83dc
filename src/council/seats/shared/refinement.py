"""One scene at halved steps: what is left of an error as the step goes to zero."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, decisive
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run
from council.seats.shared.stage import Stage
from council.seats.shared.substeps import halvings_to, with_substep_hint

# The largest ω·dt at which every scheme is stable and its leading error term rules.
ASYMPTOTIC = 0.1
_FINEST = {"short": 0.005, "standard": 0.0012, "thorough": 0.0003}  # ω·dt, about
SAME_ANSWER = 1e-9  # of their error: two levels this close did not come to that by converging
LEVELS = 6  # that a ladder keeps below a declared substep: three slopes, and room to extrapolate


@dataclass(frozen=True)
class Ladder:
    """Steps from coarse to fine, each half the last, that all record the same `rows` times."""

    stage: Stage
    dts: tuple[float, ...]
    interval: float  # s between recorded rows
    rows: int

    @classmethod
    def of(
        cls, stage: Stage, rows: int = 8, coarsest: float = 0.3, finest: float | None = None
    ) -> Ladder:
        """`coarsest` and `finest` are steps in radians; by default the effort sets the finest."""
        first = stage.step_for(coarsest)
        last = stage.step_for(finest or _FINEST[stage.effort])
        if stage.card.numbers == "float32":
            # Under this, a·dt² is less than a position's last bit, and some schemes lose it whole.
            last = max(last, stage.step_for(0.01))
        if stage.card.adaptive:
            last = first / 4
        dts = [first / 2**level for level in range(round(math.log2(first / last)) + 1)]
        if stage.card.substep and not stage.card.adaptive:
            dts = _undivided(dts, stage.card.substep)
        allowed = [dt for dt in dts if stage.allows(dt)]
        return cls(stage, tuple(allowed or [stage.dt]), max(first, stage.dt), rows)

    @property
    def times(self) -> Array:
        return self.interval * np.arange(self.rows + 1, dtype=np.float64)

    @property
    def duration(self) -> float:
        return self.interval * self.rows

    def runs(self, scene: Scene) -> list[Run]:
        strides = [round(self.interval / dt) for dt in self.dts]
        coarse = max(self.stage.dt, ASYMPTOTIC / self.stage.frequency)
        return [
            Run(scene, dt, self.rows * stride, stride, optional=dt > coarse)
            for dt, stride in zip(self.dts, strides, strict=True)
        ]


def _undivided(dts: list[float], substep: float) -> list[float]:
    """Only steps that the solver takes as they are, with finer ones added if few are left."""
    first = dts[0] / 2 ** halvings_to(dts[0], substep)
    levels = max(sum(dt <= first for dt in dts), min(len(dts), LEVELS))
    return [first / 2**level for level in range(levels)]


def floors(card: ParticleCard, runs: Sequence[Run], trajectories: Sequence[Trajectory]) -> Array:
    """The rounding bounds, (2, levels): on positions and on velocities."""
    pairs = zip(runs, trajectories, strict=True)
    return np.array([rounding_bound(card, run, trajectory) for run, trajectory in pairs]).T


def size(fields: Array) -> Array:
    """The largest magnitude at each level; NaN where a level is unusable."""
    return np.abs(fields).max(axis=tuple(range(1, fields.ndim)))


class Limit(NamedTuple):
    value: Array
    uncertainty: float  # infinite where too few levels are usable


def extrapolate(fields: Array, floor: Array, order: int, smooth: bool = True) -> Limit:
    """The limit of `fields` (levels, ...) as the step vanishes, by repeated Richardson steps.

    Of all levels and depths it takes the entry that is best known. An entry's uncertainty is the
    rounding that reaches it plus twice its change from the level before, so it comes from the
    solver's agreement with itself and never from the answer it is compared with. A kink in the
    force leaves no series past the first order, and a ragged second-order error, for which the
    change before last must vouch as well.
    """
    best = Limit(fields[-1], math.inf)
    for power in range(order, order + (6 if smooth else 1 + (order == 1))):
        if len(fields) < 2:
            break
        steps = fields[1:] - fields[:-1]
        change = size(steps)
        if not smooth:
            change = np.maximum(change, np.append(np.nan, change[:-1]) / 2)
        spread = np.fmin(2 * change + floor[1:], math.inf)
        level = int(spread.argmin())
        if spread[level] < best.uncertainty:
            best = Limit(fields[level + 1], float(spread[level]))
        gain = 1 / (2**power - 1)
        fields = fields[1:] + gain * steps
        floor = floor[1:] + gain * (floor[1:] + floor[:-1])
    return best


@dataclass(frozen=True)
class Refined:
    """An error that should vanish with the step, at each level of a ladder."""

    ladder: Ladder
    errors: Array  # (levels, ...)
    floor: Array  # (levels,) what rounding explains
    unit: str
    signal: float  # the size of the quantity that is in error
    smooth: bool = True  # False where contacts open or close

    @cached_property
    def sizes(self) -> Array:
        return size(self.errors)

    def limit_is_zero(self, what: str, allowance: float = 0.0) -> Check:
        """`allowance` is the uncertainty of whatever the error was measured against."""
        return self._hinted(self._limit(what, allowance))

    def _limit(self, what: str, allowance: float = 0.0) -> Check:
        limit = extrapolate(self.errors, self.floor, self.ladder.stage.card.order, self.smooth)
        if math.isinf(limit.uncertainty):
            return too_few_steps()
        measured, allowed = float(np.abs(limit.value).max()), limit.uncertainty + allowance
        sentence = f"As the step goes to zero, {what}"
        # Scatter between the levels widens the uncertainty, so it must be seen to die away.
        finest, most = float(self.sizes[-1]), self._most_at_finest() + allowance
        if measured <= allowed and finest > most:
            measured, allowed = finest, most
            sentence = f"Even at dt = {self.ladder.dts[-1]:.3g} s, {what}"
        return Check.against(measured, allowed, self.unit, "derived", sentence, signal=self.signal)

    def _hinted(self, check: Check) -> Check:
        """Substeps give the two coarsest levels one answer, with a first-order error at most."""
        if check.outcome != "fail" or len(self.errors) < 2:
            return check
        stage, error = self.ladder.stage, self.sizes[1]
        same = np.abs(self.errors[1] - self.errors[0]).max() < SAME_ANSWER * error
        slight = error < stage.frequency * self.ladder.dts[1] * self.signal
        return with_substep_hint(check, stage.card) if same and slight else check

    def _most_at_finest(self) -> float:
        """Rounding, and what half an order leaves of any of the three errors before."""
        before = self.sizes[-4:-1]
        left = (before * 2 ** (np.arange(-len(before), 0) / 2)).max()
        return float(self.floor[-1] + left) if len(before) == 3 else math.inf

    def vanishes(self, what: str) -> Check:
        """The error goes to zero, and no slower than the declared order lets it."""
        checks = [self._limit(what), self._falls(what)]
        failed = [check for check in checks if check.outcome == "fail"]
        passed = [check for check in checks if check.outcome == "pass"]
        return self._hinted((failed or passed or checks)[0]).showing(self.figure("drift"))

    def _falls(self, what: str) -> Check:
        """From the level whose limit is tightest down to the finest, each error must have fallen.

        The rate is half an order under the declared one, from any of the three levels before: a
        drift's two leading terms can cancel near one step, which dents its neighbours too.
        """
        order = self.ladder.stage.card.order
        rate = 2.0 ** -(order - 0.5 if self.smooth else min(order, 2) / 2)
        error = self.sizes
        limits = error[:-1] * rate
        for _ in range(2):
            limits[1:] = np.fmax(limits[1:], limits[:-1] * rate)
        limits += self.floor[1:]
        if not self.smooth:
            limits[:2] = np.nan  # a ragged error can be small by luck, so it takes all three
        if np.isnan(limits).all():
            return too_few_steps()
        tightest = int(np.nanargmin(limits))
        return decisive(
            Check.against(
                float(error[level + 1]),
                float(limits[level]),
                self.unit,
                "derived",
                f"At dt = {self.ladder.dts[level + 1]:.3g} s, {what}",
                signal=self.signal if level == tightest else math.inf,
            )
            for level in range(tightest, len(limits))
            if not np.isnan(limits[level])
        )

    def figure(self, name: str, window: tuple[float, float] | None = None) -> Figure:
        dts = list(self.ladder.dts)
        return Figure(
            caption=f"The largest {name} at each step, beside what rounding can explain.",
            x_label="step (s)",
            y_label=f"{name} ({self.unit})",
            scale="log",
            window=window,
            curves=[
                Curve(label=name, x=dts, y=plottable(self.sizes)),
                Curve(label="rounding bound", x=dts, y=plottable(self.floor), role="limit"),
            ],
        )


def plottable(values: np.ndarray) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]


def too_few_steps() -> Check:
    return Check(
        outcome="inconclusive",
        message="Too few step sizes gave a usable run to see a trend; widen the envelope's dt.",
    )
