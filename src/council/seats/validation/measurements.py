"""From an experiment's files to D and u_D."""

from __future__ import annotations

from dataclasses import dataclass, field
from hashlib import sha256
from itertools import combinations
from pathlib import Path

import numpy as np
from pandas import DataFrame

from council.contract.arrays import Array
from council.errors import InputError
from council.seats.validation.case_batch import Observable
from council.seats.validation.experiment import Case, Experiment, Recording
from council.seats.validation.ringdown import ring_down
from council.seats.validation.spec import LENGTHS, MeasurandSpec
from council.tables import Column, read_table

# Every number here is a convention.
TRACE_POINTS = 200
FEWEST_SAMPLES = 16
NO_SCATTER = 1e-12  # of a figure: a smaller u_D is the rounding of equal repeats
_SLACK = 1 + 1e-9  # a recording may end with the scene, and then pass it by rounding


@dataclass(frozen=True, eq=False)
class Series:
    file: str
    times: Array  # s
    coordinate: Array  # m
    _fits: dict[float | None, dict[str, Array]] = field(default_factory=dict)

    def at(self, times: Array) -> Array:
        return np.interp(times, self.times, self.coordinate)

    def fit(self, window: float | None) -> dict[str, Array]:
        if window not in self._fits:
            even = np.linspace(self.times[0], self.times[-1], len(self.times))
            self._fits[window] = ring_down(even, self.at(even)[None], window)
        return self._fits[window]


@dataclass(frozen=True, eq=False)
class MeasuredReading:
    """What was measured for one observable, in the measurand's unit."""

    observable: Observable
    repeats: Array  # (repeats, figures)
    stated: float  # a standard uncertainty that repeats do not average away
    floor: float

    @property
    def value(self) -> Array:
        return self.repeats.mean(axis=0)

    @property
    def scatter(self) -> Array:
        """(figures, repeats): its product with its transpose is the covariance of the mean."""
        count = len(self.repeats)
        return (self.repeats - self.value).T / np.sqrt(count * max(count - 1, 1))

    @property
    def u_d(self) -> Array:
        return np.hypot(np.linalg.norm(self.scatter, axis=1), self.stated)


def read_measurements(experiment: Experiment) -> list[MeasuredReading]:
    table = _table(experiment)
    series = {}
    for name, case in experiment.cases.items():
        if experiment.recording and case.recordings:
            series[name] = [_series(file, experiment.recording, case) for file in case.recordings]
    experiment.require_separate_recordings(lambda file: sha256(Path(file).read_bytes()).digest())
    readings = []
    for case_name, name in experiment.readings():
        observable = Observable(case_name, name, experiment.measurands[name])
        if case_name not in series:
            reading = _from_table(observable, table, str(experiment.table))
        elif observable.measurand.kind == "trace":
            reading = _trace(observable, series[case_name], experiment.scene.duration)
        else:
            reading = _from_ring_downs(observable, series[case_name])
        if not reading.u_d.max() > NO_SCATTER * np.abs(reading.value).max():
            raise InputError(
                f"{name} of case {case_name} has no uncertainty; "
                "give repeats that differ, or state the measurand's `uncertainty`"
            )
        readings.append(reading)
    _refuse_copied_rows(experiment, readings)
    return readings


def _refuse_copied_rows(experiment: Experiment, readings: list[MeasuredReading]) -> None:
    """Cases whose repeats are equal in every figure, and scatter, are one case under two names."""
    figures: dict[str, set[float]] = {}
    for reading in readings:
        if reading.scatter.any():
            figures.setdefault(reading.observable.case, set()).update(reading.repeats.flat)
    for one, other in combinations(figures, 2):
        roles = {experiment.cases[name].role for name in (one, other)}
        if len(roles) == 2 and len(figures[one]) > 2 and figures[one] == figures[other]:
            raise InputError(
                f"cases {one} and {other} hold the same measurements, so they would calibrate and "
                "validate on the same case; validate on other measurements"
            )


def _columns(name: str, measurand: MeasurandSpec) -> list[str]:
    cited = measurand.column or name, measurand.uncertainty, measurand.floor
    return [column for column in cited if isinstance(column, str)]


def _table(experiment: Experiment) -> DataFrame:
    used = {}
    for case, name in experiment.readings():
        if experiment.cases[case].recordings:
            continue
        measurand = experiment.measurands[name]
        for column in _columns(name, measurand):
            used[column] = measurand.unit
    if not (used and experiment.table):
        return DataFrame()
    columns = [Column("case", "label"), *(Column(name, blanks=True) for name in used)]
    table = read_table(Path(experiment.table), columns)
    _require_units(experiment.table, table.units, used)
    return table.frame


def _require_units(file: str, headed: dict[str, str], declared: dict[str, str]) -> None:
    for column, unit in declared.items():
        if headed.get(column, unit) != unit:
            raise InputError(
                f"{file}: column {column} is headed {headed[column]}, but the experiment says "
                f"{unit}; make them agree"
            )


def _from_table(observable: Observable, table: DataFrame, file: str) -> MeasuredReading:
    measurand = observable.measurand
    rows = table.loc[table["case"] == observable.case, _columns(observable.name, measurand)]
    if rows.empty:
        raise InputError(f"{file} has no row with {observable.case} in its column `case`; add one")
    blanks = np.argwhere(rows.isna())
    if len(blanks):
        row, column = blanks[0]
        raise InputError(
            f"{file}, row {rows.index[row]}: column {rows.columns[column]} is empty; fill it, "
            f"or list the measurands that case {observable.case} has"
        )

    def amount(number_or_column: float | str) -> float:
        if isinstance(number_or_column, str):
            return float(np.sqrt((rows[number_or_column] ** 2).mean()))
        return number_or_column

    return MeasuredReading(
        observable, rows.to_numpy()[:, :1], amount(measurand.uncertainty), amount(measurand.floor)
    )


def _series(file: str, recording: Recording, case: Case) -> Series:
    values = [recording.value] if isinstance(recording.value, str) else list(recording.value)
    table = read_table(Path(file), [Column(name) for name in (recording.time, *values)])
    units = dict.fromkeys(values, recording.unit) | {recording.time: recording.time_unit}
    _require_units(file, table.units, units)
    ticks_a_second = 1e3 if recording.time_unit == "ms" else 1
    clock = table.frame[recording.time].to_numpy() / ticks_a_second
    stalled = table.frame.index[1:][np.diff(clock) <= 0]
    if len(stalled):
        raise InputError(
            f"{file}, row {stalled[0]}: the time does not rise; give each repeat its own file"
        )
    start = clock[0] if recording.start is None else recording.start
    first, end = case.span or (start, np.inf)
    kept = (clock >= max(first, start)) & (clock < end)
    if kept.sum() < FEWEST_SAMPLES:
        raise InputError(
            f"{file} runs from {clock[0]:g} to {clock[-1]:g} s, and {kept.sum()} samples are in "
            f"use; give a `span` and a `start` that keep at least {FEWEST_SAMPLES}"
        )
    coordinate = table.frame[values].mean(axis=1).to_numpy()
    scale = recording.sign * LENGTHS[recording.unit]
    return Series(file, clock[kept] - start, coordinate[kept] * scale)


def _amounts(observable: Observable) -> tuple[float, float]:
    stated, floor = observable.measurand.uncertainty, observable.measurand.floor
    if isinstance(stated, str) or isinstance(floor, str):
        raise InputError(
            f"case {observable.case} has recordings and no table row; "
            f"give the `uncertainty` and `floor` of {observable.name} as numbers"
        )
    return stated, floor


def _trace(observable: Observable, series: list[Series], duration: float) -> MeasuredReading:
    times = series[0].times
    for each in series:
        times = times[(each.times[0] <= times) & (times <= each.times[-1])]
    if len(times) < FEWEST_SAMPLES:
        raise InputError(f"the recordings of case {observable.case} must cover the same times")
    if times[-1] > duration * _SLACK:
        raise InputError(
            f"case {observable.case} is recorded for {times[-1]:g} s, but the scene lasts "
            f"{duration:g} s; lengthen `scene.duration` or give the case a `span`"
        )
    # Seeded, uneven picks, since an even stride can land on the same phase of every swing.
    times = np.sort(np.random.default_rng(0).permutation(times)[:TRACE_POINTS])
    repeats = np.array([each.at(times) for each in series]) / observable.measurand.scale
    return MeasuredReading(
        Observable(observable.case, observable.name, observable.measurand, times),
        repeats,
        *_amounts(observable),
    )


def _from_ring_downs(observable: Observable, series: list[Series]) -> MeasuredReading:
    """The floor is half the figure's range over half the window, the window and all the rest."""
    measurand = observable.measurand
    figures = []
    for each in series:
        half = (measurand.window or each.times[-1] - each.times[0]) / 2
        fits = [each.fit(window)[measurand.kind][0] for window in (measurand.window, half, None)]
        if np.isnan(fits[0]):
            raise InputError(
                f"{each.file} shows no damped oscillation to take {observable.name} from; check "
                "`recording.value`, and give the case a `span` round one ring-down"
            )
        figures.append([fits[0], (np.nanmax(fits) - np.nanmin(fits)) / 2])
    values, ranges = np.array(figures).T / measurand.scale
    stated, floor = _amounts(observable)
    return MeasuredReading(observable, values[:, None], stated, max(floor, float(ranges.mean())))
