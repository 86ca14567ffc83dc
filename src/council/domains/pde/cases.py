"""A step or two of a failing problem, against the waves that are its exact solution.

No problem is shrunk here. The manufactured seat itself names the term or the wall at fault.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from council.contract.cases import Change, Glimpse, Truth
from council.contract.check import Curve, Figure, plottable
from council.domains.pde import measures
from council.domains.pde.card import PdeCard
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.scenes import Scene, draw
from council.domains.pde.study import longest_step
from council.errors import Unsupported
from council.words import amount

# These checks name a term, a wall or a direction. The others show only that something is wrong.
TELLING = (
    "self-test/start",
    "manufactured/limit",
    "manufactured/time",
    "manufactured/space",
    "metamorphic/repeat",
    "manufactured/worst-point",
)

# Every number here is a convention.
CELLS = {1: 64, 2: 16, 3: 8}  # of an opening, along its longest axis; by the number of axes
STEPS = 3  # so that a method with a history has used it
SHORT_STEP = 1e-3  # of the problem's own time: the error is then that of space
LONG_STEP = 0.1  # and here that of time, if the solver can take it
LONGER = 4.0  # times the usual waves


def opening(card: PdeCard, run: PdeRun) -> PdeRun:
    problem = replace(run.problem, drive=1.0, sharp=False)
    if problem.box == card.box:  # waves at rest would favour a solver that does nothing
        moving = draw(card, Scene(problem.walls, turn=0), "opening")
        problem = replace(problem, waves=moving.waves, ranges=moving.ranges)
    cells = np.array(run.cells)
    while cells.max() > CELLS[len(cells)] and (cells // 2).min() >= card.min_cells:
        cells //= 2
    grid = tuple(cells.tolist())
    if card.steady:
        return PdeRun(problem, grid, 0, 0)
    dt = min(LONG_STEP / problem.rate, longest_step(card, problem, grid))
    return PdeRun(problem, grid, dt, STEPS)


def glimpses(card: PdeCard, run: PdeRun, findings: Collection[str]) -> Iterator[Glimpse]:
    if "manufactured/time" in findings:  # the error in space would hide that in time
        yield _in_time(card, run)
    yield _against_waves(card, run)
    short = SHORT_STEP / run.problem.rate
    is_long = run.dt > math.sqrt(LONG_STEP / SHORT_STEP) * short
    brief = replace(run, dt=min(short, run.dt))
    if is_long and any(run.problem.periodic):
        yield _against_waves(card, brief)
    if not all(run.problem.periodic):
        yield _against_waves(card, _smoother(brief))


def _smoother(run: PdeRun) -> PdeRun:
    """On longer waves, a correct scheme's own error hides less. Periodic axes get none."""
    problem = run.problem
    scales = np.append(np.where(problem.periodic, np.inf, LONGER), 1)
    shifts = np.append(problem.lows, 0) * (1 - LONGER)
    return replace(run, problem=problem.with_waves(lambda waves: waves.moved(scales, shifts)))


def _in_time(card: PdeCard, run: PdeRun) -> Glimpse:
    coarser = _coarser(card, run)
    finer = replace(run, dt=run.dt / 2, steps=2 * run.steps)
    return Glimpse(run, finer, _in_time(card, coarser) if coarser else None)


def _against_waves(card: PdeCard, run: PdeRun) -> Glimpse:
    """Between walls, half as many cells resolve waves of twice the length just as well."""
    coarser = _coarser(card, run)
    if coarser is None:
        return Glimpse(run)
    if any(run.problem.periodic):
        return Glimpse(run, cheaper=Glimpse(coarser))
    scales = np.array([*[2.0] * len(run.cells), 4.0])  # diffusion is four times as slow
    shifts = np.append(run.problem.lows, 0) * (1 - scales)
    longer = run.problem.with_waves(lambda waves: waves.moved(scales, shifts))
    return Glimpse(run, cheaper=_against_waves(card, replace(coarser, problem=longer)))


def _coarser(card: PdeCard, run: PdeRun) -> PdeRun | None:
    cells = tuple(count // 2 for count in run.cells)
    return replace(run, cells=cells) if min(cells) >= card.min_cells else None


def truth(card: PdeCard, run: PdeRun) -> Truth:
    problem = run.problem
    if problem.drive != 1 or problem.sharp:
        raise Unsupported("this problem has no known solution")

    def true(solution: PdeSolution) -> PdeSolution:
        errors = measures.errors(card, run, solution).fields
        return solution.changed(
            lambda field, samples: samples.values - errors[field].values * problem.scale(field)
        )

    return true


def trial(card: PdeCard, run: PdeRun) -> None:
    """No few steps tell a fault from a coarse grid."""


def changes(card: PdeCard, run: PdeRun) -> Iterator[Change]:
    yield from ()


def describe(run: PdeRun) -> str:
    return f"the card's equation {run.where}"


def parameters(run: PdeRun) -> dict[str, str]:
    problem = run.problem
    shown = {name: f"{value:.4g}" for name, value in problem.parameters.items()}
    shown["walls"] = ", ".join(f"{side} {kind}" for side, kind in problem.walls.items())
    shown["cells"] = run.grid
    if run.steps:
        shown["steps"] = f"{run.steps:,} of {amount(run.dt)}"
    return shown


def figure(run: PdeRun, solution: PdeSolution, reference: PdeSolution) -> Figure:
    """Along the first axis, through the point of the largest error."""
    errors = {}
    for field, samples in solution.fields.items():
        errors[field] = np.abs(samples.values - reference.fields[field].values)
    field = max(errors, key=lambda name: errors[name].max() / run.problem.scale(name))
    points, values, _ = solution.fields[field]
    worst = errors[field].argmax()
    line = np.flatnonzero((points[1:] == points[1:, [worst]]).all(axis=0))
    line = line[points[0, line].argsort()]
    along = plottable(points[0, line])
    exact = plottable(reference.fields[field].values[line])
    largest = amount(errors[field].max())
    return Figure(
        caption=f"{field} beside the exact one. They differ by up to {largest}.",
        x_label=next(iter(run.problem.box)),
        y_label=field,
        curves=[
            Curve(label="the solver", x=along, y=plottable(values[line])),
            Curve(label="exact", x=along, y=exact, role="reference"),
        ],
    )


def film(card: PdeCard, run: PdeRun) -> None:
    """A solver gives only its last time."""


def motion(run: PdeRun, solution: PdeSolution, reference: PdeSolution) -> None:
    """There is no film."""
