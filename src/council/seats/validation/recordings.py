"""A case's recordings: the signals that were measured, and those that drove it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from council.contract.arrays import Array
from council.errors import InputError
from council.seats.validation import units
from council.seats.validation.experiment import Experiment, RecordedDrive, Recording
from council.seats.validation.models import Path as DrivePath
from council.seats.validation.models import Schedule
from council.seats.validation.ringdown import ring_down
from council.seats.validation.spec import MeasurandSpec
from council.tables import Column, Table, read_table

# Every number here is a convention.
FEWEST_SAMPLES = 16
DRIVE_POINTS = 1000  # that are kept of a recorded drive, since the verdict holds them
STRAIGHT = 1e-9  # of a drive's range: a smaller bend is the rounding of a straight line


@dataclass(frozen=True, eq=False)
class Series:
    times: Array  # s from the model's start
    values: Array
    _fits: dict[float | None, dict[str, Array]] = field(default_factory=dict)

    def at(self, times: Array) -> Array:
        return np.interp(times, self.times, self.values)

    def fit(self, window: float | None) -> dict[str, Array]:
        if window not in self._fits:
            even = np.linspace(self.times[0], self.times[-1], len(self.times))
            self._fits[window] = ring_down(even, self.at(even)[None], window)
        return self._fits[window]


@dataclass(frozen=True, eq=False)
class Recorded:
    """One file."""

    name: str
    recording: Recording
    table: Table
    times: Array  # s from the model's start, of every row
    kept: NDArray[np.bool_]  # whether each row lies in the case's span
    _signals: dict[tuple[str, ...], Series] = field(default_factory=dict)

    def signal(self, name: str, measurand: MeasurandSpec) -> Series:
        """What that measurand is taken from, in SI."""
        columns, unit = _source(name, measurand, self.recording)
        key = (*columns, unit)
        if key not in self._signals:
            mean = self._columns(columns, unit).mean(axis=1)
            values = self.recording.sign * units.unit(unit).to_si(mean)
            self._signals[key] = Series(self.times[self.kept], values[self.kept])
        return self._signals[key]

    def spread(self, column: str, measurand: MeasurandSpec) -> Series:
        """A column of uncertainties, which is in the readings' unit, in the measurand's."""
        unit = measurand.unit if self.recording.unit is None else self.recording.unit
        values = self._columns((column,), unit)[:, 0]
        wrong = self.table.frame.index[self.kept & (values <= 0)]
        if len(wrong):
            raise InputError(
                f"{self.name}, row {wrong[0]}: column {column} must hold a positive uncertainty"
            )
        factor = units.unit(unit).scale / measurand.conversion.scale
        return Series(self.times[self.kept], factor * values[self.kept])

    def drive(self, drive: RecordedDrive) -> Series:
        """In SI, and whole: what came before a span bears on what lies in it."""
        values = self._columns((drive.column,), drive.unit)[:, 0]
        return Series(self.times, units.unit(drive.unit).to_si(values))

    def _columns(self, columns: tuple[str, ...], unit: str) -> Array:
        require_units(self.name, self.table.units, dict.fromkeys(columns, unit))
        return self.table.frame[list(columns)].to_numpy()


def _source(
    name: str, measurand: MeasurandSpec, recording: Recording
) -> tuple[tuple[str, ...], str]:
    """The columns that hold a measurand's signal, and their unit."""
    if recording.unit is None:
        return (measurand.column or name,), measurand.unit
    if isinstance(recording.value, str):
        return (recording.value,), recording.unit
    return recording.value, recording.unit


def require_units(file: str, headed: dict[str, str], declared: dict[str, str]) -> None:
    for column, unit in declared.items():
        if not units.same(headed.get(column, unit), unit):
            raise InputError(
                f"{file}: column {column} is headed {headed[column]}, but the experiment says "
                f"{unit or 'that it has no unit'}; make them agree"
            )


def read_recordings(experiment: Experiment, name: str) -> list[Recorded]:
    """Those of one case."""
    case, recording = experiment.cases[name], experiment.recording
    if not (recording and case.recordings):
        return []
    columns = [Column(each) for each in (recording.time, *_wanted(experiment, name, recording))]
    recorded = []
    for file in case.recordings:
        table = read_table(Path(file), columns)
        require_units(file, table.units, {recording.time: recording.time_unit})
        ticks_a_second = 1 / units.unit(recording.time_unit).scale
        clock = table.frame[recording.time].to_numpy() / ticks_a_second
        stalled = table.frame.index[1:][np.diff(clock) <= 0]
        if len(stalled):
            raise InputError(
                f"{file}, row {stalled[0]}: the time does not rise; give each repeat its own file"
            )
        start = next(each for each in (case.start, recording.start, clock[0]) if each is not None)
        first, end = case.span or (start, np.inf)
        kept = (clock >= max(first, start)) & (clock < end)
        if case.duration:
            kept &= clock - start <= case.duration
        if kept.sum() < FEWEST_SAMPLES:
            raise InputError(
                f"{file} runs from {clock[0]:g} to {clock[-1]:g} s, and {kept.sum()} samples are "
                f"in use; give a `span` and a `start` that keep at least {FEWEST_SAMPLES}"
            )
        recorded.append(Recorded(file, recording, table, clock - start, kept))
    return recorded


def _wanted(experiment: Experiment, case: str, recording: Recording) -> list[str]:
    """The columns that a case reads, beside the time."""
    columns: list[str] = []
    for name in experiment.measurands_of(case):
        measurand = experiment.measurands[name]
        columns += _source(name, measurand, recording)[0]
        if not measurand.is_ring_down:
            columns += measurand.uncertainty_columns
    for drive in experiment.drives_of(case).values():
        if isinstance(drive, RecordedDrive):
            columns.append(drive.column)
    return list(dict.fromkeys(columns))


def schedule(experiment: Experiment, name: str, files: list[Recorded]) -> Schedule:
    case = experiment.cases[name]
    ends = [experiment.measurands[each].at or 0 for each in experiment.measurands_of(name)]
    if files:
        ends.append(min(file.times[file.kept][-1] for file in files))
    duration = case.duration or experiment.model.duration or max(ends)
    drives = {}
    for drive_name, drive in experiment.drives_of(name).items():
        if isinstance(drive, RecordedDrive):
            drive = _mean_path([file.drive(drive) for file in files], duration)
        drives[drive_name] = drive
    return Schedule(duration=duration, drives=drives)


def _mean_path(repeats: list[Series], duration: float) -> DrivePath:
    """The mean of the repeats, through the points that matter most to its shape."""
    times = np.unique(repeats[0].times.clip(0, duration))
    values = np.mean([each.at(times) for each in repeats], axis=0)
    kept = np.zeros(len(times), dtype=bool)
    kept[[0, -1]] = True
    for _ in range(DRIVE_POINTS - 2):
        gaps = np.abs(values - np.interp(times, times[kept], values[kept]))
        if gaps.max() <= STRAIGHT * np.ptp(values):
            break
        kept[gaps.argmax()] = True
    return tuple(zip(times[kept].tolist(), values[kept].tolist(), strict=True))
