"""One experiment, from its files to its comparisons."""

from __future__ import annotations

import numpy as np

from council.seats.runner import NoFigure, Runner
from council.seats.validation.bench import Bench
from council.seats.validation.budget import budget
from council.seats.validation.calibration import Calibration, calibrate
from council.seats.validation.experiment import Experiment
from council.seats.validation.measurements import Reading
from council.seats.validation.result import Calibrated, Compared, Comparison, Misfit, Setup
from council.seats.validation.rig import rms
from council.stats.uncertainty import first_order

STRAINED = 3  # standard uncertainties of misfit that chance does not explain
FEW_DEGREES = 10


def compare(
    blank: Compared, experiment: Experiment, readings: list[Reading], runner: Runner
) -> Compared:
    """`blank` with its figures filled in. Raises `NoFigure` where the runs support none."""
    fitting, checking = (
        Bench(
            experiment, [r for r in readings if experiment.cases[r.probe.case].role == role], runner
        )
        for role in ("calibration", "validation")
    )
    every = Bench(experiment, readings, runner)
    guesses = np.zeros(len(experiment.parameters))

    def attempt(dt: float) -> tuple[float, Calibration, list[Comparison]]:
        fit = Calibration.none(len(every.uncertain))
        if experiment.parameters:
            fit = calibrate(fitting, guesses, dt)
            if (finer := every.step(fit.parameters)) < dt:
                dt, fit = finer, calibrate(fitting, fit.parameters, finer)
        return dt, fit, budget(checking, fit, dt)

    dt = every.step(guesses)
    try:
        dt, fit, comparisons = attempt(dt)
    except NoFigure:
        # Explicit Euler, or a stiffening spring, can need a finer step than the default.
        if experiment.scene.dt or dt / 4 < (runner.card.envelope.min_dt or 0):
            raise
        dt, fit, comparisons = attempt(dt / 4)
    misfits, notes = _misfits(fitting, fit) if experiment.parameters else ([], [])
    if any((each.degrees_of_freedom or FEW_DEGREES) < FEW_DEGREES for each in comparisons):
        notes.append(
            "With so few repeats 2·u_val is not a 95% interval, so decisions also use the "
            "t distribution."
        )
    return blank.model_copy(
        update={
            "parameters": _calibrated(every, fit),
            "misfits": misfits,
            "comparisons": comparisons,
            "notes": notes,
            "setup": _setup(checking, fit, dt),
        }
    )


def _calibrated(bench: Bench, fit: Calibration) -> list[Calibrated]:
    values = bench.values(bench.point(fit.parameters)[None])
    spreads = np.hypot(
        np.linalg.norm(fit.noise, axis=1),
        first_order(fit.by_inputs, list(bench.uncertain.values())),
    )
    return [
        Calibrated(
            name=name,
            value=values[name][0],
            uncertainty=spread * abs(each.guess if each.signed else values[name][0]),
            unit=each.unit,
        )
        for (name, each), spread in zip(bench.experiment.parameters.items(), spreads, strict=True)
    ]


def _misfits(bench: Bench, fit: Calibration) -> tuple[list[Misfit], list[str]]:
    misfits, strained = [], {}
    for reading, residual in zip(bench.readings, bench.rig.split(fit.residual), strict=True):
        probe, u_d = reading.probe, rms(reading.u_d)
        error = residual[0] if probe.times is None else rms(residual)
        unit = probe.measurand.unit
        misfits.append(
            Misfit(case=probe.case, measurand=probe.name, unit=unit, error=error, u_d=u_d)
        )
        if abs(error) > STRAINED * max(u_d, reading.floor):
            strained[probe.name] = True
    note = (
        f"The model cannot fit its own calibration cases in {', '.join(strained)}. That misfit is "
        "model error, so it is not added to u_input."
    )
    return misfits, [note] if strained else []


def _setup(bench: Bench, fit: Calibration, dt: float) -> Setup:
    resolved = bench.rig.resolve(bench.values(bench.point(fit.parameters)[None]))
    return Setup(
        scene=bench.experiment.scene,
        measurands=bench.experiment.measurands,
        values={
            case: {name: value[row, 0] for name, value in resolved.items()}
            for row, case in enumerate(bench.rig.cases)
        },
        dt=dt,
        order=bench.runner.card.order,
        scheme=bench.runner.card.scheme,
    )
