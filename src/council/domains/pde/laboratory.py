"""One PDE code as a laboratory: it measures the same waves as generated solvers of its equation."""

from __future__ import annotations

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import JsonValue

from council.contract.arrays import Array
from council.contract.measurements import REPLICATES, Measurand, Measurements, Reading
from council.contract.record import Record
from council.contract.solver import Solver
from council.domains.pde import measures
from council.domains.pde.card import PdeCard
from council.domains.pde.relation import one_grid
from council.domains.pde.run import PdeRun
from council.domains.pde.scenes import Scene, draw, scenes
from council.domains.pde.study import PdeStudy
from council.errors import SolverError, Unsupported
from council.transports.load import bundled_card, open_solver

ENGINES = ("pde-fd2", "pde-fd4", "pde-fd6", "pde-fd2-stretched", "pde-fd4-stretched")
UNIT = "share of the range"
QUANTITIES = [
    Measurand(name="mean in the low half", unit=UNIT, plotted=True),
    Measurand(name="mean in the high half", unit=UNIT, plotted=True),
    Measurand(name="mean", unit=UNIT),
    Measurand(name="root mean square", unit=UNIT),
]
SCENES = 3
PERTURBATION = 0.1  # of each replicate's amplitudes, either way
REFERENCE_POINTS = 24  # along each axis
_DECIDING = {"box", "parameters", "equations", "boundaries", "ranges", "seed"}
_GRIDDING = {"max_dt", "equal_cells", "min_cells"}


class PdeDesign(Record):
    keys: dict[str, JsonValue]  # of the card, as far as they decide the runs


def design(card: PdeCard) -> PdeDesign:
    return PdeDesign(keys=card.model_dump(mode="json", include=_DECIDING | _GRIDDING))


def measure_peers(design: dict[str, Any], engines: list[str]) -> list[Measurements]:
    return [measure(design, name, open_solver(bundled_card(name))) for name in engines]


def measure(design: dict[str, Any], name: str, solver: Solver) -> Measurements:
    card = PdeCard(**design["keys"], python="", order=1)
    runs = {}
    for number, scene in zip(range(SCENES), itertools.cycle(scenes(card))):
        runs[f"problem {number + 1}"] = _run(card, scene, number)
    readings, skipped = {}, {}
    for number, (label, run) in enumerate(runs.items()):
        try:
            readings[label] = _reading(run, number, solver)
        except (Unsupported, SolverError) as error:
            skipped[label] = str(error)
    first = runs["problem 1"]
    return Measurements(
        engine=name,
        lineage=solver.card.descent,
        dt=first.dt,
        conditions=f"on {first.grid} cells, in the field {next(iter(card.equations))}",
        quantities=QUANTITIES,
        scenes={} if skipped else readings,
        skipped=skipped,
    )


def _run(card: PdeCard, scene: Scene, number: int) -> PdeRun:
    study = PdeStudy.of(card, "short", draw(card, scene, f"laboratory {number}"))
    return replace(one_grid(study), may_fail=False)


def _reading(nominal: PdeRun, number: int, solver: Solver) -> Reading:
    """Each error is taken at the solver's own points, so that its quadrature adds nothing."""
    problem, random = nominal.problem, np.random.default_rng(number)
    field = next(iter(problem.texts))
    middles = (np.arange(REFERENCE_POINTS) + 0.5) / REFERENCE_POINTS
    lines = [low + (high - low) * middles for low, high in problem.box.values()]
    even = np.array(list(itertools.product(*lines, [nominal.end]))).T
    true, errors = [], []
    for gain in 1 + random.uniform(-PERTURBATION, PERTURBATION, REPLICATES):
        waves = {}
        for name, each in problem.waves.items():
            waves[name] = replace(each, amplitudes=gain * each.amplitudes)
        run = replace(nominal, problem=replace(problem, waves=waves))
        with np.errstate(all="ignore"):
            solution = solver.solve(run)
            gaps = measures.errors(solver.card, run, solution)
        if not measures.largest(gaps) < 1:
            raise Unsupported("its error was as large as the solution")
        points, values, _ = solution.fields[field]
        exact = values - gaps.fields[field].values * problem.scale(field)
        errors.append(_quantities(run, points, values) - _quantities(run, points, exact))
        true.append(_quantities(run, even[:-1], waves[field].at(even)))
    names = [quantity.name for quantity in QUANTITIES]
    return Reading(
        reference=dict(zip(names, np.mean(true, axis=0).tolist(), strict=True)),
        errors=dict(zip(names, np.transpose(errors).tolist(), strict=True)),
    )


def _quantities(run: PdeRun, points: Array, values: Array) -> Array:
    """Of the first field. The halves are those of the first axis."""
    low, high = next(iter(run.problem.ranges.values()))
    levels = (values - low) / (high - low)
    in_low = measures.shares(run.problem, points)[0] < 0.5
    spread = np.sqrt(np.mean(levels**2))
    return np.array([levels[in_low].mean(), levels[~in_low].mean(), levels.mean(), spread])
