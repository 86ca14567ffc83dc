"""Does the adapter keep the interface, and can the card's problems be posed at all?"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from council.contract.check import Check
from council.contract.examine import examine
from council.contract.seat import Trial
from council.contract.solver import Solver
from council.domains.pde import measures
from council.domains.pde.relation import one_grid
from council.domains.pde.run import PdeSolution
from council.domains.pde.scenes import Scene, draw, scenes
from council.domains.pde.study import PdeStudy
from council.errors import SolverError, Unsupported

# A convention, as a share of half the range. A projection onto elements, or a field that starts
# half a step early, lies well within it.
START = 0.1


def self_test(solver: Solver) -> list[Check]:
    card = solver.card
    every = scenes(card)
    studies = [PdeStudy.of(card, "short", draw(card, each, "self-test")) for each in every]
    run = one_grid(studies[0])
    try:
        with suppress(Unsupported):  # a refusal is an answer, and the checks will say so
            solver.solve(replace(run, steps=min(run.steps, 1), may_fail=False))
    except SolverError as error:
        raise type(error)(f"on {run.grid} cells, in {every[0].name}, {error}") from None
    return examine([_start(studies[0], every[0])], solver)


def _start(study: PdeStudy, scene: Scene) -> Trial:
    if study.card.steady:
        return Trial.not_applicable("start", "The equation is steady.")
    run = replace(one_grid(study), steps=0, may_fail=False)

    def judge(solutions: Sequence[PdeSolution]) -> Check:
        error = measures.mean_size(run.problem, measures.errors(study.card, run, solutions[0]))
        what = "After no step, it is off its initial data by {} of half the range"
        return Check.against(error, START, "", "convention", what, signal=1)

    cause = "values that belong to other points, or a step where none is asked"
    return Trial("start", scene.name, [run], judge, cause)
