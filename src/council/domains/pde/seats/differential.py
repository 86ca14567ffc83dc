"""Seat 7: on problems with no closed form, the solver must converge to a spectral reference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.seat import Effort, Seat, Trial
from council.domains.pde import measures, plots, spectral
from council.domains.pde.card import PdeCard
from council.domains.pde.problem import Problem
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.scenes import Scene, alike, draw, floating, open_sides, scenes
from council.domains.pde.study import PdeStudy, breakdown, channels, is_narrow

# All conventions. The reference runs twice, and the gap between the two is its uncertainty.
REFERENCE_CELLS = {1: (40, 56), 2: (16, 22), 3: (8, 10)}  # on each axis, by the number of axes
REFERENCE_STEPS = (10, 16)
DURATION = 0.5  # in the problem's own time, which keeps a free wave short of a shock
STEADY_DRIVE = 0.5  # without any source, a steady solution would not feel its coefficients
UNCERTAIN = 0.01  # of half the range: a reference that is no surer than this is not used

_ID = "spectral"
_SOURCES = {0.0: "no source", STEADY_DRIVE: "half the source", 1.0: "the whole source"}


def plan(card: PdeCard, effort: Effort) -> Iterator[Trial]:
    trials = list(_trials(card, effort))
    reason = (
        "The reference needs a `dt` in every equation or in none, and between walls, "
        "derivatives of the second order."
    )
    yield from trials or [Trial.not_applicable(_ID, reason)]


def _trials(card: PdeCard, effort: Effort) -> Iterator[Trial]:
    if len({equation.evolves for equation in card.system.values()}) > 1:
        return
    chosen = scenes(card)[:1]
    smooth = Scene(alike(card, "periodic"), turn=1)
    if "periodic" in smooth.walls.values() and not card.steady:
        chosen.insert(0, smooth)
    count = 0
    for scene in chosen:
        problem = draw(card, scene, "differential").at_rest()
        # With walls, other equations would need their user's own choice of conditions.
        if open_sides(problem) and card.derivatives != 2:
            continue
        free = replace(problem, drive=_drive(problem))
        study = PdeStudy.of(card, effort, free, scene.turn, DURATION)
        if count == 0 or effort != "short":
            yield _converges(study.keen(effort), scene, settled=effort == "short")
        count += 1


def _drive(problem: Problem) -> float:
    if not problem.steady:
        return 0
    # Between Neumann walls alone, only the whole source balances their fluxes.
    return 1 if floating(problem.equations, problem.walls) else STEADY_DRIVE


def _converges(study: PdeStudy, scene: Scene, settled: bool) -> Trial:
    card, finest = study.card, study.runs[-1]
    foreign = []
    for cells, steps in zip(REFERENCE_CELLS[len(card.box)], REFERENCE_STEPS, strict=True):
        run = replace(finest, engine=card.REFERENCES[0], cells=(cells,) * len(card.box))
        foreign.append(run if card.steady else replace(run, dt=finest.end / steps, steps=steps))

    def judge(solutions: Sequence[PdeSolution]) -> Check | Trial:
        rough, fine, *own = solutions
        broken = breakdown(study.runs[1:], own[1:])
        if broken:
            return broken
        if not (rough.finite and fine.finite):
            reason = f"The reference cannot solve this equation: {fine.failure or rough.failure}"
            return Check(outcome="not-applicable", message=reason)

        def gaps(run: PdeRun, seen: PdeSolution, which: int) -> PdeSolution:
            truth = partial(_interpolant, foreign[which], solutions[which])
            return measures.errors(card, run, seen, lambda field: partial(truth, field))

        levels = [gaps(run, seen, 1) for run, seen in zip(study.runs, own, strict=True)]
        rows = np.array([measures.moments(study.problem, each) for each in levels])
        roughly = measures.moments(study.problem, gaps(finest, own[-1], 0))
        uncertainty = 2 * float(np.abs(roughly - rows[-1]).max())
        if not uncertainty < UNCERTAIN:
            reason = f"Here the reference is unsure by {uncertainty:.2g} of half the range."
            return Check(outcome="not-applicable", message=reason)
        what = "it differs from a spectral solution by {} of half the range"
        check = study.vanishes(rows, what, measures.motion(card, finest, own[-1]), uncertainty)
        if check.outcome == "pass":
            return check
        if not settled and is_narrow(check) and study.finer:
            return _converges(study.finer, scene, settled=True)
        return check.showing(plots.over_the_box(finest, levels[-1]), **finest.details)

    source = _SOURCES[study.problem.drive]
    cause = "a wrong coefficient, sign or spacing, in a term or at a wall"
    return Trial(_ID, f"{scene.name}; {source}", [*foreign, *study.runs], judge, cause)


def _interpolant(run: PdeRun, solution: PdeSolution, field: str, points: Array) -> Array:
    problem = run.problem
    values = solution.fields[field].values[None]
    shares = measures.shares(problem, points[:-1])
    for cells, periodic, row in zip(run.cells, problem.periodic, shares, strict=True):
        line, index = np.unique(row, return_inverse=True)
        weights = spectral.matrix(cells, periodic, line)[index]
        values = (weights[:, None] @ values.reshape(len(values), weights.shape[1], -1))[:, 0]
    return values[:, 0]


SEAT = Seat(
    name="differential",
    question="Left to itself, does it converge to the same solution as a spectral method?",
    blind_spot="A lost order, the source, and an equation on the card that is itself wrong.",
    plan=plan,
    families=("coefficient", "spacing"),
    channels=channels("spectral collocation"),
    domain="pde",
)
