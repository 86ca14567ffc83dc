"""One experiment, from its files to its comparisons."""

from __future__ import annotations

import numpy as np

from council.seats.runner import NoFigure
from council.seats.validation.batch import rms
from council.seats.validation.budget import budget
from council.seats.validation.calibration import Calibration, calibrate
from council.seats.validation.forward_model import ForwardModel
from council.seats.validation.replay import scheme_of
from council.seats.validation.result import Calibrated, Compared, Comparison, Misfit, Setup
from council.stats.uncertainty import first_order

STRAINED = 3  # convention: standard uncertainties of misfit that chance does not explain
RETRY_DIVISOR = 4  # convention: of a default step that gave no figure
FEW_DEGREES = 10  # convention: with fewer, the t distribution's 95% factor is over 2.2


def fitted(every: ForwardModel, dt: float) -> tuple[float, Calibration]:
    """The calibration, at `dt` or at the finer step that the fitted model needs."""
    parameters = every.experiment.parameters
    if not parameters:
        return dt, Calibration.none(len(every.uncertain))
    fitting = every.in_role("calibration")
    fit = calibrate(fitting, np.zeros(len(parameters)), dt)
    finer = every.step(fit.parameters)
    if finer < dt:
        return finer, calibrate(fitting, fit.parameters, finer)
    return dt, fit


def compare(blank: Compared, every: ForwardModel) -> Compared:
    """`blank` with its figures filled in. Raises `NoFigure` where the runs support none."""
    experiment = every.experiment
    fitting = every.in_role("calibration")
    checking = every.in_role("validation")

    def attempt(dt: float) -> tuple[float, Calibration, list[Comparison]]:
        dt, fit = fitted(every, dt)
        return dt, fit, budget(checking, fit, dt)

    dt = every.step(np.zeros(len(experiment.parameters)))
    try:
        dt, fit, comparisons = attempt(dt)
    except NoFigure:
        # Explicit Euler, or a stiffening spring, can need a finer step than the default.
        finer = dt / RETRY_DIVISOR
        if experiment.model.dt or finer < every.batch.step_range[0]:
            raise
        dt, fit, comparisons = attempt(finer)
    misfits, notes = _misfits(fitting, fit) if experiment.parameters else ([], [])
    degrees = [each.degrees_of_freedom for each in comparisons if each.degrees_of_freedom]
    if degrees and min(degrees) < FEW_DEGREES:
        notes.append(
            "With so few repeats 2·u_val is not a 95% interval, so decisions also use the "
            "t distribution."
        )
    if any(each.intended and each.sampling and not each.sampling.stable for each in comparisons):
        notes.append(
            "The Monte Carlo method reached its most draws before it was stable. A decision that "
            "its sampling error could change is undecided; more `draws` may settle it."
        )
    if experiment.function:
        notes.append("The model is a plain function. No seat has verified its code.")
    return blank.model_copy(
        update={
            "parameters": _calibrated(every, fit),
            "misfits": misfits,
            "comparisons": comparisons,
            "notes": notes,
            "setup": None if experiment.function else _setup(checking, fit, dt),
            "dt": dt,
        }
    )


def _calibrated(model: ForwardModel, fit: Calibration) -> list[Calibrated]:
    values = model.values_at(fit.parameters)
    spreads = np.hypot(
        np.linalg.norm(fit.noise, axis=1),
        first_order(fit.by_inputs, list(model.uncertain.values())),
    )
    calibrated = []
    for (name, parameter), spread in zip(model.experiment.parameters.items(), spreads, strict=True):
        value = values[name][0]
        size = abs(model.guess(name) if parameter.signed else value)
        unit = model.experiment.parameter_unit(name)
        calibrated.append(
            Calibrated(
                name=name,
                value=unit.from_si(value),
                uncertainty=spread * size / unit.scale,
                unit=parameter.unit,
            )
        )
    return calibrated


def _misfits(model: ForwardModel, fit: Calibration) -> tuple[list[Misfit], list[str]]:
    misfits = []
    strained = []
    for reading, residual in zip(model.readings, model.batch.split(fit.residual), strict=True):
        observable = reading.observable
        u_d = rms(reading.u_d)
        error = residual[0] if observable.times is None else rms(residual)
        unit = observable.measurand.unit
        misfits.append(
            Misfit(case=observable.case, measurand=observable.name, unit=unit, error=error, u_d=u_d)
        )
        is_strained = abs(error) > STRAINED * max(u_d, reading.floor)
        if is_strained and observable.name not in strained:
            strained.append(observable.name)
    if not strained:
        return misfits, []
    note = (
        f"The model cannot fit its own calibration cases in {', '.join(strained)}. That misfit is "
        "model error, so it is not added to u_input."
    )
    return misfits, [note]


def _setup(model: ForwardModel, fit: Calibration, dt: float) -> Setup:
    batch, experiment = model.batch, model.experiment
    values = {}
    for case, setting in batch.settings(model.values_at(fit.parameters)).items():
        values[case] = {name: value[0] for name, value in setting.constants.items()}
    return Setup(
        scene=experiment.scene,
        ode=experiment.ode,
        pde=experiment.pde,
        measurands=experiment.measurands,
        values=values,
        schedules=dict(batch.schedules),
        dt=dt,
        order=batch.order,
        scheme=scheme_of(batch.card),
    )
