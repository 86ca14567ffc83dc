"""The solver as a function from an experiment's unknowns to its measurands."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from council.contract.arrays import Array
from council.errors import InputError
from council.seats.runner import NoFigure, Runner
from council.seats.validation import units
from council.seats.validation.batch import (
    COARSENINGS,
    COARSEST,
    MOST_STEPS,
    Batch,
    Observable,
    batch_type,
)
from council.seats.validation.experiment import Experiment, Input
from council.seats.validation.measurements import MeasuredReading
from council.stats.uncertainty import Quantity, linearise

# Every number here is a convention.
INPUT_STEP = 0.25  # of a finite difference in an input, as a share of its uncertainty
PARAMETER_STEP = 2e-3  # of a finite difference: above rounding, below curvature


@dataclass(frozen=True, eq=False)
class ForwardModel:
    """Some of the cases.

    A point lists the parameters, then the uncertain inputs. A parameter appears as its change from
    the guess: as a logarithm, or as a share of the guess where it is signed.
    """

    experiment: Experiment
    readings: Sequence[MeasuredReading]
    runner: Runner

    def in_role(self, role: str) -> ForwardModel:
        cases = self.experiment.cases
        own = [each for each in self.readings if cases[each.observable.case].role == role]
        return ForwardModel(self.experiment, own, self.runner)

    @cached_property
    def batch(self) -> Batch:
        schedules = {reading.observable.case: reading.schedule for reading in self.readings}
        cases = {case: self.experiment.cases[case].set for case in schedules}
        observables = [reading.observable for reading in self.readings]
        model = self.experiment.model
        return batch_type(model.DOMAIN)(model, self.runner.card, cases, schedules, observables)

    @cached_property
    def inputs(self) -> dict[str, Quantity]:
        """In SI."""
        quantities = {}
        for name, given in self.experiment.inputs.items():
            each = given if isinstance(given, Input) else Input(value=given)
            unit = units.unit(each.unit)
            uncertainty = unit.scale * each.uncertainty
            quantities[name] = Quantity(unit.to_si(each.value), uncertainty, each.distribution)
        return quantities

    @cached_property
    def uncertain(self) -> dict[str, Quantity]:
        return {name: each for name, each in self.inputs.items() if each.uncertainty}

    def point(self, parameters: Array) -> Array:
        return np.append(parameters, [each.value for each in self.uncertain.values()])

    def values(self, points: Array) -> dict[str, Array]:
        """Each input and parameter in SI units, (draws,)."""
        values = {name: np.full(len(points), each.value) for name, each in self.inputs.items()}
        columns = iter(points.T)
        for (name, each), change in zip(self.experiment.parameters.items(), columns, strict=False):
            factor = 1 + change if each.signed else np.exp(change)
            values[name] = self.guess(name) * factor
        return values | dict(zip(self.uncertain, columns, strict=True))

    def values_at(self, parameters: Array) -> dict[str, Array]:
        """The same for one draw, in which each input has its stated value."""
        return self.values(self.point(parameters)[None])

    def guess(self, name: str) -> float:
        """In SI."""
        return self.experiment.parameter_unit(name).to_si(self.experiment.parameters[name].guess)

    def figures(self, points: Array, dt: float, coarsening: int = 1) -> Array:
        """(draws, figures), all finite."""
        return self.figures_from(self.values(points), len(points), dt, coarsening)

    def coarse_figures(self, parameters: Array, dt: float) -> Array:
        """(2, figures): at each of the coarser steps that give u_num."""
        point = self.point(parameters)[None]
        return np.vstack([self.figures(point, dt, coarsening) for coarsening in COARSENINGS])

    def figures_from(
        self, values: Mapping[str, Array], draws: int, dt: float, coarsening: int = 1
    ) -> Array:
        """As `figures`, from any values of the inputs and parameters."""
        calls = min(math.ceil(draws / self.batch.draws_at_once(dt)), draws)
        parts = []
        for rows in np.array_split(np.arange(draws), calls):
            own = {name: value[rows] for name, value in values.items()}
            parts.append(self._simulate(own, len(rows), dt, coarsening))
        figures = np.vstack(parts)
        for observable, part in zip(self.batch.observables, self.batch.split(figures), strict=True):
            if not np.isfinite(part).all():
                key = self.experiment.model.KEY
                raise NoFigure(
                    f"At dt = {coarsening * dt:.3g} s case {observable.case} {_lack(observable)}, "
                    f"so it has no {observable.name}. Check the guesses, `{key}.duration` and "
                    f"`{key}.dt`."
                )
        return figures

    def linearised(self, parameters: Array, dt: float) -> tuple[Array, Array, Array]:
        """The figures, and their Jacobians in the parameters and in the uncertain inputs."""
        steps = [PARAMETER_STEP] * len(parameters)
        steps += [INPUT_STEP * each.uncertainty for each in self.uncertain.values()]
        value, jacobian = linearise(
            lambda points: self.figures(points, dt), self.point(parameters), np.array(steps)
        )
        return value, jacobian[:, : len(parameters)], jacobian[:, len(parameters) :]

    def step(self, parameters: Array) -> float:
        """The stated dt, or else the model's natural one."""
        batch, spec = self.batch, self.experiment.model
        natural = batch.natural_step(batch.settings(self.values_at(parameters)))
        shortest, longest = batch.step_range
        dt = min(spec.dt or natural, longest / COARSEST)
        if dt < shortest:
            raise NoFigure(
                f"u_num needs steps of {dt:.3g} to {COARSEST * dt:.3g} s, which the card's "
                "envelope does not allow."
            )
        if batch.duration / dt > MOST_STEPS:
            raise NoFigure(
                f"A run would take {batch.duration / dt:.3g} steps, past the limit of "
                f"{MOST_STEPS:,}. Shorten `{spec.KEY}.duration` or give a larger `{spec.KEY}.dt`."
            )
        return dt

    def _simulate(
        self, values: Mapping[str, Array], draws: int, dt: float, coarsening: int
    ) -> Array:
        try:
            posed = self.batch.pose(self.batch.settings(values, draws), dt, coarsening)
        except InputError as error:
            raise NoFigure(
                f"The inputs and parameters reach an impossible scene: {error}."
            ) from None
        return posed.read([self.runner(run) for run in posed.runs], self.batch.observables)


def _lack(observable: Observable) -> str:
    if observable.measurand.depth:
        return "never reaches its depth"
    if observable.measurand.is_ring_down:
        return "does not ring down"
    return "gives NaN or infinity"
