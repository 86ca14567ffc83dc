"""From an experiment's files to D and u_D."""

from __future__ import annotations

from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import combinations
from pathlib import Path

import numpy as np
from pandas import DataFrame

from council.contract.arrays import Array
from council.errors import InputError
from council.seats.validation.batch import Observable, rms
from council.seats.validation.experiment import Experiment
from council.seats.validation.models import Schedule
from council.seats.validation.recordings import (
    FEWEST_SAMPLES,
    Recorded,
    read_recordings,
    require_units,
    schedule,
)
from council.seats.validation.spec import MeasurandSpec
from council.tables import Column, read_table
from council.tables.cells import label

# Every number here is a convention.
TRACE_POINTS = 200
FIELD_TRACE_POINTS = 8  # a PDE code gives only its last state, so each time costs a run
NO_SCATTER = 1e-12  # of a figure: a smaller u_D is the rounding of equal repeats
_SLACK = 1 + 1e-9  # a recording may end with the run, and then pass it by rounding


@dataclass(frozen=True, eq=False)
class MeasuredReading:
    """What was measured for one observable, in the measurand's unit."""

    observable: Observable
    repeats: Array  # (repeats, figures)
    stated: Array | float  # standard uncertainties that repeats do not average away
    floor: float
    schedule: Schedule  # of its case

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
    recorded = {name: read_recordings(experiment, name) for name in experiment.cases}
    schedules = {name: schedule(experiment, name, recorded[name]) for name in experiment.cases}
    experiment.require_separate_recordings(lambda file: sha256(Path(file).read_bytes()).digest())
    readings = []
    for case_name, name in experiment.readings():
        measurand, timing = experiment.measurands[name], schedules[case_name]
        observable = Observable(case_name, name, measurand)
        files = recorded[case_name]
        if measurand.is_trace:
            most = FIELD_TRACE_POINTS if experiment.pde else TRACE_POINTS
            observable = replace(observable, times=_trace_times(observable, files, most))
        _require_in_run(observable, timing, experiment.model.KEY)
        if not files:
            reading = _from_table(observable, table, str(experiment.table), timing)
        elif measurand.is_ring_down:
            reading = _from_ring_downs(observable, files, timing)
        else:
            reading = _at_times(observable, files, timing)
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
    """Those of the table that a measurand reads, each once, with its values first."""
    return list(dict.fromkeys([measurand.column or name, *measurand.uncertainty_columns]))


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
    require_units(experiment.table, table.units, used)
    return table.frame


def _from_table(
    observable: Observable, table: DataFrame, file: str, timing: Schedule
) -> MeasuredReading:
    measurand = observable.measurand
    of_case = table["case"] == label(observable.case)  # the reader gives 2.0 as 2
    rows = table.loc[of_case, _columns(observable.name, measurand)]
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

    stated, floor = amount(measurand.uncertainty), amount(measurand.floor)
    return MeasuredReading(observable, rows.to_numpy()[:, :1], stated, floor, timing)


def _require_in_run(observable: Observable, timing: Schedule, model: str) -> None:
    last = observable.when(timing)[-1]
    if last > timing.duration * _SLACK:
        raise InputError(
            f"case {observable.case} is measured until {last:g} s, but lasts "
            f"{timing.duration:g} s; lengthen `{model}.duration` or the case's, or give it a `span`"
        )


def _trace_times(observable: Observable, files: list[Recorded], most: int) -> Array:
    series = [file.signal(observable.name, observable.measurand) for file in files]
    times = series[0].times
    for each in series:
        times = times[(each.times[0] <= times) & (times <= each.times[-1])]
    if len(times) < FEWEST_SAMPLES:
        raise InputError(f"the recordings of case {observable.case} must cover the same times")
    # Seeded, uneven picks, since an even stride can land on the same phase of every swing.
    random = np.random.default_rng(0)
    if most < TRACE_POINTS:  # so few might leave half the record bare, so each has its own stretch
        return np.array([random.choice(stretch) for stretch in np.array_split(times, most)])
    return np.sort(random.permutation(times)[:most])


def _at_times(observable: Observable, files: list[Recorded], timing: Schedule) -> MeasuredReading:
    """A trace, or a value."""
    measurand, times = observable.measurand, observable.when(timing)
    repeats = []
    for file in files:
        signal = file.signal(observable.name, measurand)
        if times[0] * _SLACK < signal.times[0] or times[-1] > signal.times[-1] * _SLACK:
            raise InputError(
                f"{file.name} has no sample around {times[-1]:g} s; give {observable.name} an `at` "
                f"from {signal.times[0]:g} to {signal.times[-1]:g}"
            )
        repeats.append(measurand.conversion.from_si(signal.at(times)))

    def amounts(number_or_column: float | str) -> Array:
        """At each time, as the RMS over the repeats."""
        if not isinstance(number_or_column, str):
            return np.full(len(times), number_or_column)
        each = [file.spread(number_or_column, measurand).at(times) for file in files]
        return np.sqrt(np.mean(np.square(each), axis=0))

    floor = rms(amounts(measurand.floor))
    stated = amounts(measurand.uncertainty)
    return MeasuredReading(observable, np.array(repeats), stated, floor, timing)


def _from_ring_downs(
    observable: Observable, files: list[Recorded], timing: Schedule
) -> MeasuredReading:
    """The floor is half the figure's range over half the window, the window and all the rest."""
    measurand = observable.measurand
    stated, floor = measurand.uncertainty, measurand.floor
    if isinstance(stated, str) or isinstance(floor, str):
        raise InputError(
            f"case {observable.case} has recordings and no table row; "
            f"give the `uncertainty` and `floor` of {observable.name} as numbers"
        )
    figures = []
    for file in files:
        each = file.signal(observable.name, measurand)
        half = (measurand.window or each.times[-1] - each.times[0]) / 2
        fits = [each.fit(window)[measurand.kind][0] for window in (measurand.window, half, None)]
        if np.isnan(fits[0]):
            raise InputError(
                f"{file.name} shows no damped oscillation to take {observable.name} from; check "
                "`recording.value`, and give the case a `span` round one ring-down"
            )
        figures.append([fits[0], (np.nanmax(fits) - np.nanmin(fits)) / 2])
    values, ranges = np.array(figures).T / measurand.conversion.scale
    floor = max(floor, float(ranges.mean()))
    return MeasuredReading(observable, values[:, None], stated, floor, timing)
