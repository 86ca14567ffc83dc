"""Sensitivity of an experiment's figures: what moves each, and what makes it uncertain."""

from __future__ import annotations

import math

import numpy as np

from council.contract.arrays import Array
from council.seats.runner import NoFigure, Runner
from council.seats.validation import sampling
from council.seats.validation.batch import rms
from council.seats.validation.calibration import Calibration
from council.seats.validation.compare import fitted
from council.seats.validation.experiment import Experiment
from council.seats.validation.forward_model import ForwardModel
from council.seats.validation.measurements import read_measurements
from council.seats.validation.result import CALIBRATION, Cause, Influences, Sensitive
from council.stats.uncertainty import sobol_draws

PERCENT = 0.01
NORMAL_95 = 1.96  # standard errors in half of a 95% interval

Share = tuple[float, float]  # with the half width of its interval


def influences(name: str, experiment: Experiment, runner: Runner, dt: float) -> Influences:
    """Of an experiment that gave figures at that step."""
    every = ForwardModel(experiment, read_measurements(experiment), runner)
    model = every.in_role("validation")
    try:
        with np.errstate(all="ignore"):
            dt, fit = fitted(every, dt)
            effects = _effects(model, fit, dt)
            shares = _shares(model, fit, dt)
    except NoFigure as reason:
        return Influences(experiment=name, message=str(reason))
    figures = []
    for place, observable in enumerate(model.batch.observables):
        causes = []
        for cause in effects | shares:
            share, half_width = shares[cause][place] if cause in shares else (None, None)
            effect = effects[cause][place] if cause in effects else None
            causes.append(Cause(name=cause, effect=effect, share=share, half_width=half_width))
        case, unit = observable.case, observable.measurand.unit
        figures.append(Sensitive(case=case, measurand=observable.name, unit=unit, causes=causes))
    return Influences(experiment=name, figures=figures)


def _effects(model: ForwardModel, fit: Calibration, dt: float) -> dict[str, list[float]]:
    """By name, what 1% more of it does to each reading, with all else held."""
    centre = model.values_at(fit.parameters)
    if not centre:
        return {}
    factors = 1 + PERCENT * np.hstack([np.eye(len(centre)), -np.eye(len(centre))])
    values = {name: centre[name] * row for name, row in zip(centre, factors, strict=True)}
    above, below = np.split(model.figures_from(values, 2 * len(centre), dt), 2)
    effects = {}
    for name, change in zip(centre, (above - below) / 2, strict=True):
        parts = model.batch.split(change)
        effects[name] = [float(part[0]) if len(part) == 1 else rms(part) for part in parts]
    return effects


def _shares(model: ForwardModel, fit: Calibration, dt: float) -> dict[str, list[Share]]:
    """Sobol's total indices of u_input², by Jansen's estimator.

    The fitted parameters err together, so the calibration's measurements count as one source.
    """
    size = len(fit.parameters)
    groups = {name: [size + place] for place, name in enumerate(model.uncertain)}
    if size:
        groups[CALIBRATION] = list(range(size))
    if not groups:
        return {}
    sources = sampling.sources(model, fit)
    first, second = np.hsplit(sobol_draws(2 * sources, model.experiment.draws), 2)
    base = sampling.simulate(model, fit, dt, first)
    if len(groups) == 1:
        whole = [(float(np.ptp(part, axis=0).any()), 0.0) for part in model.batch.split(base)]
        return dict.fromkeys(groups, whole)
    shares = {}
    for name, columns in groups.items():
        mixed = first.copy()
        mixed[:, columns] = second[:, columns]
        redrawn = sampling.simulate(model, fit, dt, mixed)
        shares[name] = list(map(_total_index, model.batch.split(base), model.batch.split(redrawn)))
    return shares


def _total_index(base: Array, redrawn: Array) -> Share:
    """Both are (draws, figures). A trace's variances are summed over time."""
    if not np.ptp(base, axis=0).any():
        return 0.0, 0.0
    spreads = np.square(base - base.mean(axis=0)).sum(axis=1)
    changes = np.square(base - redrawn).sum(axis=1) / 2
    index = changes.mean() / spreads.mean()
    error = (changes - index * spreads).std(ddof=1) / spreads.mean() / math.sqrt(len(base))
    return float(index), float(NORMAL_95 * error)
