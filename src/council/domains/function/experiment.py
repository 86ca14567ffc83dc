"""An experiment's cases as calls of a plain function, one for each draw."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np
from scipy.interpolate import CubicSpline

from council.contract.arrays import Array
from council.domains.function.adapters import Call, Outputs
from council.errors import InputError
from council.seats.validation.batch import Batch, Observable, Posed, Setting, Settings

# Both are conventions.
SAMPLES = 2**21  # of one output that are held at once, which is 16 MB
RADIANS = 64  # that a function is taken to cover in a run, since nothing tells its pace


class FunctionBatch(Batch):
    FAMILY: ClassVar = ""  # no fault in the solver reaches it

    @property
    def order(self) -> None:
        return None

    def draws_at_once(self, dt: float) -> float:
        return SAMPLES / (len(self.cases) * (1 + self.duration / dt))

    def require_fit(self) -> None:
        driven = any(each.drives for each in self.schedules.values())
        if driven or any(each.measurand.is_ring_down for each in self.observables):
            self.require_duration()

    def fastest_rate(self, settings: Settings) -> float:
        return RADIANS / (self.duration or 1)

    def pose(self, settings: Settings, dt: float, coarsening: int = 1) -> Posed:
        calls = []
        for setting in settings.values():
            calls += [_call(setting.one(draw), dt, coarsening) for draw in range(setting.draws)]
        return Posed(calls, partial(self._read, settings, calls))

    def _read(
        self,
        settings: Settings,
        calls: Sequence[Call],
        solutions: Sequence[Outputs],
        observables: Sequence[Observable],
    ) -> Array:
        figures = []
        for observable in observables:
            setting = settings[observable.case]
            first = list(settings).index(observable.case) * setting.draws
            grid = calls[first].times
            outputs = partial(_interpolated, grid, solutions[first : first + setting.draws])
            figures.append(self.figure(observable, setting, outputs, grid))
        return np.hstack(figures)


def _call(setting: Setting, dt: float, coarsening: int) -> Call:
    steps = setting.steps(dt) // coarsening if setting.duration else 0
    times = np.linspace(0, setting.duration, steps + 1)
    parameters = {name: value[0] for name, value in setting.constants.items()}
    drives = {name: drive.at(times)[0] for name, drive in setting.drives.items()}
    return Call(parameters, times, drives)


def _interpolated(grid: Array, draws: Sequence[Outputs], times: Array) -> dict[str, Array]:
    if any(each.arrays.keys() != draws[0].arrays.keys() for each in draws):
        raise InputError("`model` must return the same names at every call")
    outputs = {}
    for name in draws[0].arrays:
        values = np.array([each.arrays[name] for each in draws])
        outputs[name] = CubicSpline(grid, values, axis=1)(times) if len(grid) > 1 else values
    return outputs


BATCH = FunctionBatch
