"""An experiment's equations as a system for the integrator, with several draws side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import block_diag

from council.contract.arrays import Array
from council.domains.ode import planning
from council.domains.ode.card import OdeCard
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.system import System
from council.seats.validation.batch import Batch, Observable, Posed, Setting, Settings
from council.seats.validation.formula import evaluate
from council.seats.validation.models import CLOCK, OdeSpec

# Every number here is a convention.
COMPONENTS = 64  # of one run: an implicit method's work grows as their cube
TOLERANCE = 1e-8  # of an adaptive solver's finest run, if it can afford that
LOOSENING = 3  # a run of twice the step has 2 to this power times the tolerance
NUDGE = 1e-6  # of a central difference, on numbers of about 1
PROBES = 17  # times at which the rates are tried, to find the states' sizes


@dataclass(frozen=True, eq=False)
class Declared(System):
    """Each draw's states in turn, over their sizes, so that one `atol` serves any units."""

    spec: OdeSpec
    setting: Setting
    sizes: Array  # (draws, states)

    def f(self, t: float, y: Array) -> Array:
        values: dict[str, Any] = self.setting.constants | {CLOCK: np.float64(t)}
        for name, drive in self.setting.drives.items():
            values[name] = drive.now(t)
        states = y.reshape(self.sizes.shape) * self.sizes
        values.update(zip(self.spec.states, states.T, strict=True))
        rates = np.empty(self.sizes.shape)
        for column, state in enumerate(self.spec.states.values()):
            rates[:, column] = evaluate(state.rate, values)
        return (rates / self.sizes).ravel()

    def jacobian(self, t: float, y: Array) -> Array:
        draws, count = self.sizes.shape
        blocks = np.empty((draws, count, count))
        nudges = NUDGE * np.maximum(np.abs(y), 1)
        for column, direction in enumerate(np.eye(count)):
            step = nudges * np.tile(direction, draws)
            change = self.f(t, y + step) - self.f(t, y - step)
            blocks[:, :, column] = change.reshape(draws, count) / (2 * nudges[column::count, None])
        return block_diag(*blocks)

    def dfdt(self, t: float, y: Array) -> Array:
        """Forwards, since a step that starts at a drive's corner lies after it."""
        step = NUDGE**1.5 * self.setting.duration
        return (self.f(t + step, y) - self.f(t, y)) / step

    def to_json(self) -> dict[str, Any]:
        return self.spec.model_dump()

    @property
    def start(self) -> Array:
        one = np.ones(self.setting.draws)
        starts = [evaluate(s.start, self.setting.constants, one) for s in self.spec.states.values()]
        return (np.column_stack(starts) / self.sizes).ravel()

    @property
    def probe_times(self) -> Array:
        return np.linspace(0, self.setting.duration, PROBES)

    @property
    def fastest_rate(self) -> float:
        """The Jacobian's largest eigenvalue at the starting state."""
        jacobians = np.array([self.jacobian(t, self.start) for t in self.probe_times])
        return float(np.abs(np.linalg.eigvals(np.nan_to_num(jacobians, posinf=0, neginf=0))).max())


def _system(spec: OdeSpec, setting: Setting) -> Declared:
    """A state's size is its start, or else how far its rate would carry it in the model's time."""
    first = Declared(spec, setting.one(0), np.ones((1, len(spec.states))))
    time = 1 / max(first.fastest_rate, 1 / setting.duration)
    sizes = np.abs(first.start)
    for _ in spec.states:  # one state at rest may wait on another
        if sizes.all():
            break
        state = np.where(first.start, first.start, sizes)
        rates = np.abs([first.f(t, state) for t in first.probe_times])
        sizes = np.where(sizes, sizes, time * np.nan_to_num(rates, posinf=0).max(axis=0))
    powers_of_two = 2 ** np.round(np.log2(np.where(sizes, sizes, 1)))  # these divide exactly
    return Declared(spec, setting, np.tile(powers_of_two, (setting.draws, 1)))


class OdeBatch(Batch):
    FAMILY: ClassVar = "rate"

    spec: OdeSpec
    card: OdeCard

    @property
    def order(self) -> int | None:
        return None if self.card.adaptive else self.card.order

    def require_fit(self) -> None:
        self.require_duration()

    def draws_at_once(self, dt: float) -> float:
        return COMPONENTS / len(self.spec.states)

    def fastest_rate(self, settings: Settings) -> float:
        return max(_system(self.spec, setting).fastest_rate for setting in settings.values())

    def pose(self, settings: Settings, dt: float, coarsening: int = 1) -> Posed:
        runs = {case: self._run(setting, dt, coarsening) for case, setting in settings.items()}
        return Posed(list(runs.values()), partial(self._read, runs))

    def _run(self, setting: Setting, dt: float, coarsening: int) -> OdeRun:
        system = _system(self.spec, setting)
        times = np.linspace(0, setting.duration, setting.steps(dt) // coarsening + 1)
        run = planning.stepped(self.card, system, system.start, times)
        if not self.card.adaptive:
            return run
        tolerance = max(TOLERANCE, planning.tightest(self.card)) * coarsening**LOOSENING
        return replace(run, rtol=tolerance, atol=tolerance, adaptive=True)

    def _read(
        self,
        runs: dict[str, OdeRun],
        solutions: Sequence[OdeSolution],
        observables: Sequence[Observable],
    ) -> Array:
        solved = dict(zip(runs, solutions, strict=True))
        figures = []
        for observable in observables:
            run = runs[observable.case]
            assert isinstance(run.system, Declared)
            sizes = run.system.sizes
            states = solved[observable.case].y.reshape(-1, *sizes.shape) * sizes
            outputs = partial(self._states, CubicSpline(run.times, states))
            figures.append(self.figure(observable, run.system.setting, outputs, run.times))
        return np.hstack(figures)

    def _states(self, spline: CubicSpline, times: Array) -> dict[str, Array]:
        return dict(zip(self.spec.states, spline(times).T, strict=True))


BATCH = OdeBatch
