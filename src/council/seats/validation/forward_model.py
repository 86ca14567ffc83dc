"""The solver as a function from an experiment's unknowns to its measurands."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from council.contract.arrays import Array
from council.errors import InputError
from council.seats.runner import NoFigure, Runner
from council.seats.validation.case_batch import STRIDE, CaseBatch
from council.seats.validation.experiment import Experiment, Input
from council.seats.validation.measurements import MeasuredReading
from council.stats.uncertainty import Quantity, linearise

# Every number here is a convention.
RESOLUTION = 1 / 8  # the default dt times the fastest rate: about 50 steps a swing
SLOWEST_RADIANS = 8  # that a run is taken to cover, however slow its scene
INPUT_STEP = 0.25  # of a finite difference in an input, as a share of its uncertainty
MOST_STEPS = 200_000  # of one run
NODE_STEPS = 2**21  # of one run, which bounds its memory at about 100 MB
PARAMETER_STEP = 2e-3  # of a finite difference: above rounding, below curvature


@dataclass(frozen=True, eq=False)
class ForwardModel:
    """The cases of one role.

    A point lists the parameters, then the uncertain inputs. A parameter appears as its change from
    the guess: as a logarithm, or as a share of the guess where it is signed.
    """

    experiment: Experiment
    readings: Sequence[MeasuredReading]
    runner: Runner

    @cached_property
    def batch(self) -> CaseBatch:
        observables = [reading.observable for reading in self.readings]
        cases = {
            observable.case: self.experiment.cases[observable.case].set
            for observable in observables
        }
        return CaseBatch(self.experiment.scene, cases, observables)

    @cached_property
    def uncertain(self) -> dict[str, Quantity]:
        quantities = {}
        for name, each in self.experiment.inputs.items():
            if isinstance(each, Input) and each.uncertainty:
                quantities[name] = Quantity(each.value, each.uncertainty, each.distribution)
        return quantities

    def point(self, parameters: Array) -> Array:
        return np.append(parameters, [each.value for each in self.uncertain.values()])

    def values(self, points: Array) -> dict[str, Array]:
        """Each input and parameter in SI units, (draws,)."""
        values = {}
        for name, given in self.experiment.inputs.items():
            value = given.value if isinstance(given, Input) else given
            values[name] = np.full(len(points), value)
        columns = iter(points.T)
        for (name, each), change in zip(self.experiment.parameters.items(), columns, strict=False):
            factor = 1 + change if each.signed else np.exp(change)
            values[name] = each.guess * factor
        return values | dict(zip(self.uncertain, columns, strict=True))

    def figures(self, points: Array, dt: float, coarsening: int = 1) -> Array:
        """(draws, figures), all finite."""
        scene = self.experiment.scene
        work = len(points) * len(self.batch.cases) * len(scene.nodes) * scene.duration / dt
        parts = np.array_split(points, min(math.ceil(work / NODE_STEPS), len(points)))
        figures = np.vstack([self._simulate(part, dt, coarsening) for part in parts])
        for observable, part in zip(self.batch.observables, self.batch.split(figures), strict=True):
            if not np.isfinite(part).all():
                lack = "does not ring down"
                if observable.measurand.depth:
                    lack = "never reaches its depth"
                raise NoFigure(
                    f"At dt = {coarsening * dt:.3g} s case {observable.case} {lack}, so it has no "
                    f"{observable.name}. Check the guesses, `scene.duration` and `scene.dt`."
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
        """The stated dt, or a power of two from Gershgorin's bound on the fastest rate."""
        spec, envelope = self.experiment.scene, self.runner.card.envelope
        scene = self.batch.scene(self.values(self.point(parameters)[None]))
        stiffness = scene.tethers.stiffness.copy()
        damping = scene.tethers.damping.copy()
        np.add.at(stiffness, scene.springs.pairs, 2 * scene.springs.stiffness[:, None])
        np.add.at(damping, scene.springs.pairs, 2 * scene.springs.damping[:, None])
        rate = max((stiffness / scene.mass).max() ** 0.5, (damping / scene.mass).max())
        rate = max(rate, SLOWEST_RADIANS / spec.duration)
        natural = 2.0 ** math.floor(math.log2(RESOLUTION / rate))
        dt = min(spec.dt or natural, (envelope.max_dt or math.inf) / STRIDE)
        if dt < (envelope.min_dt or 0):
            raise NoFigure(
                f"u_num needs steps of {dt:.3g} to {STRIDE * dt:.3g} s, which the card's envelope "
                "does not allow."
            )
        if spec.duration / dt > MOST_STEPS:
            raise NoFigure(
                f"A run would take {spec.duration / dt:.3g} steps, past the limit of "
                f"{MOST_STEPS:,}. Shorten `scene.duration` or give a larger `scene.dt`."
            )
        return dt

    def _simulate(self, points: Array, dt: float, coarsening: int) -> Array:
        try:
            scene = self.batch.scene(self.values(points), len(points))
        except InputError as error:
            raise NoFigure(
                f"The inputs and parameters reach an impossible scene: {error}."
            ) from None
        run = self.batch.run(scene, dt, coarsening)
        return self.batch.read(run, self.runner(run))
