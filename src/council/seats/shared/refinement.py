"""One scene at halved steps: what is left of an error as the step goes to zero."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, decisive, plottable
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run
from council.seats.shared.causes import shown_cause
from council.seats.shared.origins import by_convention
from council.seats.shared.richardson import extrapolate, size
from council.seats.shared.scales import SceneScales
from council.seats.shared.substeps import halvings_to, with_substep_hint

# Convention: the largest ω·dt at which every scheme is stable and its leading error term rules.
ASYMPTOTIC = 0.1
_FINEST = {"short": 0.005, "standard": 0.0012, "thorough": 0.0003}  # ω·dt, about
# Under this ω·dt, a·dt² is less than a single's last bit, and some schemes lose it whole.
_FINEST_WITH_FEW_DIGITS = 0.01
# Convention: two levels that differ by under this share of their error did not converge to that.
SAME_ANSWER = 1e-9
LEVELS = 6  # that a ladder keeps below a declared substep: three slopes, and room to extrapolate
ORDER_SLACK = 0.5  # convention: how far under the declared order a drift may fall
SLOWEST_ORDER = 0.5  # convention: an error that falls more slowly is not seen to vanish
# Convention: an error is held against this many coarser levels, since one may be small by luck.
LOOK_BACK = 3
_FINE_GRID = 2.0**-24  # of a swing: a fixed-point quantum under this has more digits than a single


@dataclass(frozen=True)
class Ladder:
    """Steps from coarse to fine, each half the last, that all record the same `rows` times."""

    scales: SceneScales
    dts: tuple[float, ...]
    interval: float  # s between recorded rows
    rows: int

    @classmethod
    def of(
        cls, scales: SceneScales, rows: int = 8, coarsest: float = 0.3, finest: float | None = None
    ) -> Ladder:
        """`coarsest` and `finest` are steps in radians; by default the effort sets the finest."""
        first = scales.step_for(coarsest)
        last = scales.step_for(finest or _FINEST[scales.effort])
        if scales.card.has_few_digits:
            last = max(last, scales.step_for(_FINEST_WITH_FEW_DIGITS))
        if scales.card.adaptive:
            last = first / 4
        halvings = round(math.log2(first / last))
        dts = [first / 2**level for level in range(halvings + 1)]
        if scales.card.substep and not scales.card.adaptive:
            dts = _undivided(dts, scales.card.substep)
        allowed = [dt for dt in dts if scales.allows(dt)]
        return cls(scales, tuple(allowed or [scales.dt]), max(first, scales.dt), rows)

    @property
    def times(self) -> Array:
        return self.interval * np.arange(self.rows + 1, dtype=np.float64)

    @property
    def duration(self) -> float:
        return self.interval * self.rows

    def halved_if_short(self) -> Ladder:
        """For smooth forces, whose faults and the limit's uncertainty grow alike with time.

        With few digits or a high order, it takes the whole time to lift the error above rounding.
        """
        card = self.scales.card
        coarse_grid = card.grid and card.grid.position > _FINE_GRID * self.scales.swing
        if self.scales.full or card.has_few_digits or coarse_grid or card.order > 4:
            return self
        return replace(self, rows=self.rows // 2)

    def runs(self, scene: Scene) -> list[Run]:
        coarse = max(self.scales.dt, ASYMPTOTIC / self.scales.frequency)
        runs = []
        for dt in self.dts:
            stride = round(self.interval / dt)
            runs.append(Run(scene, dt, self.rows * stride, stride, optional=dt > coarse))
        return runs


def _undivided(dts: list[float], substep: float) -> list[float]:
    """Only steps that the solver takes as they are, with finer ones added if few are left."""
    first = dts[0] / 2 ** halvings_to(dts[0], substep)
    undivided = sum(dt <= first for dt in dts)
    levels = max(undivided, min(len(dts), LEVELS))
    return [first / 2**level for level in range(levels)]


def rounding_bounds(
    card: ParticleCard, runs: Sequence[Run], trajectories: Sequence[Trajectory]
) -> Array:
    """The rounding bounds, (2, levels): on positions and on velocities."""
    pairs = zip(runs, trajectories, strict=True)
    return np.array([rounding_bound(card, run, trajectory) for run, trajectory in pairs]).T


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

    @property
    def rounding(self) -> Array:
        """The rounding bound at each level."""
        return self.floor

    def limit_is_zero(self, what: str, allowance: float = 0.0) -> Check:
        """`allowance` is the uncertainty of whatever the error was measured against."""
        return self._hinted(self._limit(what, allowance))

    def _limit(self, what: str, allowance: float = 0.0) -> Check:
        limit = extrapolate(self.errors, self.rounding, self.ladder.scales.card.order, self.smooth)
        if math.isinf(limit.uncertainty):
            return too_few_steps()
        measured = float(np.abs(limit.value).max())
        allowed = limit.uncertainty + allowance
        sentence = f"As the step goes to zero, {what}"
        # Scatter between the levels widens the uncertainty, so it must be seen to die away.
        finest = float(self.sizes[-1])
        most = self._most_at_finest() + allowance
        if measured <= allowed and finest > most:
            measured, allowed = finest, most
            sentence = f"Even at dt = {self.ladder.dts[-1]:.3g} s, {what}"
        check = Check.against(measured, allowed, self.unit, "derived", sentence, signal=self.signal)
        return by_convention(check)

    def with_cause(self, check: Check) -> Check:
        """For a failure, the cause that the errors' shape shows, if it shows one."""
        if check.outcome != "fail":
            return check
        return check.model_copy(update={"cause": shown_cause(self.ladder.scales.card, self.errors)})

    def _hinted(self, check: Check) -> Check:
        """Substeps give the two coarsest levels one answer, with a first-order error at most."""
        if check.outcome != "fail" or len(self.errors) < 2:
            return check
        scales = self.ladder.scales
        check = self.with_cause(check)
        error = self.sizes[1]
        same = np.abs(self.errors[1] - self.errors[0]).max() < SAME_ANSWER * error
        slight = self.sizes[-1] < scales.frequency * self.ladder.dts[-1] * self.signal
        if same and slight:
            return with_substep_hint(check, scales.card)
        return check

    def _most_at_finest(self) -> float:
        """Rounding, and what half an order leaves of any of the three errors before."""
        before = self.sizes[-LOOK_BACK - 1 : -1]
        if len(before) < LOOK_BACK:
            return math.inf
        left = before * 2 ** (np.arange(-LOOK_BACK, 0) * SLOWEST_ORDER)
        return float(self.rounding[-1] + left.max())

    def vanishes(self, what: str) -> Check:
        """The error goes to zero, and no slower than the declared order lets it."""
        checks = [self._limit(what), self._falls(what)]
        failed = [check for check in checks if check.outcome == "fail"]
        passed = [check for check in checks if check.outcome == "pass"]
        speaker = (failed or passed or checks)[0]
        return self._hinted(speaker).showing(self.figure("drift"))

    def _falls(self, what: str) -> Check:
        """From the level whose limit is tightest down to the finest, each error must have fallen.

        The rate is half an order under the declared one, from any of the three levels before: a
        drift's two leading terms can cancel near one step, which dents its neighbours too.
        """
        order = self.ladder.scales.card.order
        # A kink in the force leaves at most the second order, of which half is asked.
        least_order = order - ORDER_SLACK if self.smooth else min(order, 2) / 2
        rate = 2.0**-least_order
        limits = self.sizes[:-1] * rate  # limits[level] is for the error at level + 1
        for _ in range(LOOK_BACK - 1):
            limits[1:] = np.fmax(limits[1:], limits[:-1] * rate)
        limits += self.rounding[1:]
        if not self.smooth:
            # A ragged error can be small by luck, so it takes all three levels before.
            limits[: LOOK_BACK - 1] = np.nan
        if np.isnan(limits).all():
            return too_few_steps()
        tightest = int(np.nanargmin(limits))
        checks = []
        for level in range(tightest, len(limits)):
            if np.isnan(limits[level]):
                continue
            error = float(self.sizes[level + 1])
            limit = float(limits[level])
            sentence = f"At dt = {self.ladder.dts[level + 1]:.3g} s, {what}"
            signal = self.signal if level == tightest else math.inf
            checks.append(
                Check.against(error, limit, self.unit, "derived", sentence, signal=signal)
            )
        return by_convention(decisive(checks))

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
                Curve(label="rounding bound", x=dts, y=plottable(self.rounding), role="limit"),
            ],
        )


def too_few_steps() -> Check:
    return Check(
        outcome="inconclusive",
        message="Too few step sizes gave a usable run to see a trend; widen the envelope's dt.",
    )
