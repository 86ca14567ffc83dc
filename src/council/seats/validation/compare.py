"""One experiment, from its files to its comparisons."""

from __future__ import annotations

import numpy as np

from council.seats.runner import NoFigure, Runner
from council.seats.validation.budget import budget
from council.seats.validation.calibration import Calibration, calibrate
from council.seats.validation.case_batch import rms
from council.seats.validation.experiment import Experiment
from council.seats.validation.forward_model import ForwardModel
from council.seats.validation.measurements import MeasuredReading
from council.seats.validation.result import Calibrated, Compared, Comparison, Misfit, Setup
from council.stats.uncertainty import first_order

STRAINED = 3  # convention: standard uncertainties of misfit that chance does not explain
FEW_DEGREES = 10  # convention: with fewer, the t distribution's 95% factor is over 2.2


def compare(
    blank: Compared, experiment: Experiment, readings: list[MeasuredReading], runner: Runner
) -> Compared:
    """`blank` with its figures filled in. Raises `NoFigure` where the runs support none."""

    def in_role(role: str) -> ForwardModel:
        cases = experiment.cases
        own = [reading for reading in readings if cases[reading.observable.case].role == role]
        return ForwardModel(experiment, own, runner)

    fitting = in_role("calibration")
    checking = in_role("validation")
    every = ForwardModel(experiment, readings, runner)
    guesses = np.zeros(len(experiment.parameters))

    def attempt(dt: float) -> tuple[float, Calibration, list[Comparison]]:
        fit = Calibration.none(len(every.uncertain))
        if experiment.parameters:
            fit = calibrate(fitting, guesses, dt)
            finer = every.step(fit.parameters)
            if finer < dt:
                dt = finer
                fit = calibrate(fitting, fit.parameters, dt)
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
    degrees = [each.degrees_of_freedom for each in comparisons if each.degrees_of_freedom]
    if degrees and min(degrees) < FEW_DEGREES:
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


def _calibrated(model: ForwardModel, fit: Calibration) -> list[Calibrated]:
    values = model.values(model.point(fit.parameters)[None])
    spreads = np.hypot(
        np.linalg.norm(fit.noise, axis=1),
        first_order(fit.by_inputs, list(model.uncertain.values())),
    )
    calibrated = []
    for (name, parameter), spread in zip(model.experiment.parameters.items(), spreads, strict=True):
        value = values[name][0]
        size = abs(parameter.guess if parameter.signed else value)
        calibrated.append(
            Calibrated(name=name, value=value, uncertainty=spread * size, unit=parameter.unit)
        )
    return calibrated


def _misfits(model: ForwardModel, fit: Calibration) -> tuple[list[Misfit], list[str]]:
    misfits = []
    strained = {}
    for reading, residual in zip(model.readings, model.batch.split(fit.residual), strict=True):
        observable = reading.observable
        u_d = rms(reading.u_d)
        error = residual[0] if observable.times is None else rms(residual)
        unit = observable.measurand.unit
        misfits.append(
            Misfit(case=observable.case, measurand=observable.name, unit=unit, error=error, u_d=u_d)
        )
        if abs(error) > STRAINED * max(u_d, reading.floor):
            strained[observable.name] = True
    note = (
        f"The model cannot fit its own calibration cases in {', '.join(strained)}. That misfit is "
        "model error, so it is not added to u_input."
    )
    return misfits, [note] if strained else []


def _setup(model: ForwardModel, fit: Calibration, dt: float) -> Setup:
    resolved = model.batch.resolve(model.values(model.point(fit.parameters)[None]))
    values = {}
    for row, case in enumerate(model.batch.cases):
        values[case] = {name: value[row, 0] for name, value in resolved.items()}
    return Setup(
        scene=model.experiment.scene,
        measurands=model.experiment.measurands,
        values=values,
        dt=dt,
        order=model.runner.card.order,
        scheme=model.runner.card.scheme,
    )
