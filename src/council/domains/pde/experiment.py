"""An experiment as problems for a PDE code: the card's equations, with the experiment's data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, ClassVar

import numpy as np

from council.contract.arrays import Array
from council.domains.pde.card import PdeCard
from council.domains.pde.problem import INITIAL, SOURCE, Datum, Problem
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.study import longest_step
from council.domains.pde.waves import Waves
from council.errors import InputError
from council.seats.validation.batch import (
    COARSEST,
    MOST_STEPS,
    Batch,
    Observable,
    Posed,
    Setting,
    Settings,
)
from council.seats.validation.formula import evaluate
from council.seats.validation.models import CLOCK, PdeSpec

# All conventions.
DRAWS = 16  # whose fields are held at once
DEGREE = 2  # of the polynomial that is fitted round a measured point
CELLS_A_RADIAN = 2  # so that the default step falls with the cells, at four steps a cell


@dataclass(frozen=True, eq=False, kw_only=True)
class Measured(Problem):
    """Its data are the experiment's formulas. Its waves are level, and give none of them."""

    spec: PdeSpec
    setting: Setting  # of one draw

    def alpha(self, side: str) -> float:
        wall = self.spec.boundary[side]
        return _number(wall.alpha, self.setting) if wall.kind == "robin" else 0.0

    def true(self, part: str, field: str) -> Datum:
        formulas = {INITIAL: self.spec.initial, SOURCE: self.spec.source}
        formulas |= {side: wall.value for side, wall in self.spec.boundary.items()}
        return partial(self._datum, formulas[part].get(field, 0.0))

    def _datum(self, formula: float | str, points: Array) -> Array:
        values = self.setting.at(points[-1])
        values.update(zip((*self.box, CLOCK), points, strict=True))
        return evaluate(formula, values, np.ones((1, points.shape[1])))[0]

    def to_json(self) -> dict[str, Any]:
        return self.spec.model_dump()


def _number(formula: float | str, setting: Setting) -> float:
    return float(evaluate(formula, setting.constants, np.ones(1))[0])


RunKey = tuple[str, int, float]  # the case, the draw and the time


class PdeBatch(Batch):
    FAMILY: ClassVar = "coefficient"
    MOST_DOUBLINGS: ClassVar = 2  # each draw takes runs of its own

    spec: PdeSpec
    card: PdeCard

    @property
    def order(self) -> int:
        return min(self.card.space_order, self.card.time_order or self.card.space_order)

    def require_fit(self) -> None:
        spec, card = self.spec, self.card
        if list(spec.box) != list(card.box):
            raise InputError(f"give `pde.box` the card's axes: {', '.join(card.box)}")
        sides = [axis + sign for axis in card.box for sign in "-+"]
        if set(spec.boundary) != set(sides):
            raise InputError(f"give `pde.boundary` the sides {', '.join(sides)}")
        for axis in card.box:
            if [spec.boundary[axis + sign].kind for sign in "-+"].count("periodic") == 1:
                raise InputError(f"make both sides of {axis} periodic, or neither")
        fields = {*spec.initial, *spec.source}.union(*(w.value for w in spec.boundary.values()))
        for field in sorted(fields - card.equations.keys()):
            raise InputError(f"{field} is no field of the card; give {', '.join(card.equations)}")
        ranged = {name for name, (low, high) in card.spans.items() if low < high}
        if not ranged <= spec.coefficients.keys() <= card.parameters.keys():
            listed = ", ".join(card.parameters) or "none"
            raise InputError(f"give `pde.coefficients` the card's parameters: {listed}")
        if spec.cells < COARSEST * card.min_cells:
            fewest = COARSEST * card.min_cells
            raise InputError(f"u_num needs two coarser grids; give `pde.cells` of {fewest} or more")
        if not card.steady:
            self.require_duration()

    @property
    def obstacle(self) -> str:
        for side, wall in self.spec.boundary.items():
            on_axis = side == "r-" and self.card.has_axis and self.spec.box["r"][0] == 0
            if wall.kind not in (("axis",) if on_axis else self.card.kinds(side[:-1])):
                return f"It needs the kind {wall.kind} at {side}, which the card lacks there."
        return ""

    def draws_at_once(self, dt: float) -> float:
        return DRAWS

    def fastest_rate(self, settings: Settings) -> float:
        if self.card.steady:
            return 0.0
        return self.spec.cells / CELLS_A_RADIAN / self.duration

    def pose(self, settings: Settings, dt: float, coarsening: int = 1) -> Posed:
        """The cells coarsen with the step. A code gives its last state, so each time is a run."""
        runs: dict[RunKey, PdeRun] = {}
        for case, setting in settings.items():
            own = [each for each in self.observables if each.case == case]
            times = sorted({time for each in own for time in each.when(self.schedules[case])})
            for draw in range(setting.draws):
                problem = self._problem(setting.one(draw))
                for time in times:
                    runs[case, draw, time] = self._run(problem, time, dt, coarsening)
        return Posed(list(runs.values()), partial(self._read, settings, list(runs)))

    def _problem(self, setting: Setting) -> Measured:
        spec, card = self.spec, self.card
        parameters = {name: low for name, (low, _) in card.spans.items()}
        parameters |= {name: _number(each, setting) for name, each in spec.coefficients.items()}
        if not all(map(math.isfinite, parameters.values())):
            raise InputError("a coefficient is NaN or infinity")
        ranges = {field: card.ranges.get(field, (-1.0, 1.0)) for field in card.equations}
        nothing = np.zeros(1), np.zeros((1, len(spec.box) + 1)), np.zeros(1)
        return Measured(
            texts=card.equations,
            box=spec.box,
            parameters=parameters,
            ranges=ranges,
            walls={side: wall.kind for side, wall in spec.boundary.items()},
            robin=0.0,
            waves={field: Waves(sum(span) / 2, *nothing) for field, span in ranges.items()},
            spec=spec,
            setting=setting,
        )

    def _run(self, problem: Measured, time: float, dt: float, coarsening: int) -> PdeRun:
        def cells(factor: int) -> tuple[int, ...]:
            return (self.spec.cells // factor,) * len(self.spec.box)

        if self.card.steady:
            return PdeRun(problem, cells(coarsening), 0.0, 0)
        if not time:
            return PdeRun(problem, cells(coarsening), dt, 0)
        stable = longest_step(self.card, problem, cells(coarsening))
        steps = replace(problem.setting, duration=time).steps(dt) // coarsening
        steps = max(steps, math.ceil(time / stable))
        if steps > MOST_STEPS:
            raise InputError(f"the card's `max_dt` would need over {MOST_STEPS:,} steps")
        return PdeRun(problem, cells(coarsening), time / steps, steps)

    def _read(
        self,
        settings: Settings,
        keys: Sequence[RunKey],
        solutions: Sequence[PdeSolution],
        observables: Sequence[Observable],
    ) -> Array:
        solved = dict(zip(keys, solutions, strict=True))
        figures = []
        for observable in observables:
            setting = settings[observable.case]
            outputs = partial(self._fields, solved, observable, setting.draws)
            figures.append(self.figure(observable, setting, outputs, np.empty(0)))
        return np.hstack(figures)

    def _fields(
        self, solved: dict[RunKey, PdeSolution], observable: Observable, draws: int, times: Array
    ) -> dict[str, Array]:
        """Each at the measurand's point, (draws, times)."""
        point = np.array(observable.measurand.point)
        lengths = np.array([high - low for low, high in self.spec.box.values()])
        fields = {field: np.empty((draws, len(times))) for field in self.card.equations}
        for draw, (column, time) in product(range(draws), enumerate(times)):
            for field, samples in solved[observable.case, draw, time].fields.items():
                fields[field][draw, column] = value_at(samples, point, lengths)
        return fields


def value_at(samples: Samples, point: Array, lengths: Array) -> float:
    """From a polynomial through the nearest samples, which may lie on any mesh."""
    offsets = (samples.points - point[:, None]) / lengths[:, None]
    distances = np.linalg.norm(offsets, axis=0)
    nearest = distances.argsort(kind="stable")[: (DEGREE + 2) ** len(point)]
    local = offsets[:, nearest] / distances[nearest].max()
    powers = [each for each in product(range(DEGREE + 1), repeat=len(point)) if sum(each) <= DEGREE]
    basis = np.column_stack([np.prod(local.T**each, axis=1) for each in np.array(powers)])
    return float(np.linalg.lstsq(basis, samples.values[nearest])[0][0])


BATCH = PdeBatch
