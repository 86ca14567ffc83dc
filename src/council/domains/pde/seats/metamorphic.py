"""Seat 2: one problem, posed in two ways, must have one answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.seat import Effort, Seat, Trial
from council.domains.pde import measures
from council.domains.pde.answer import OUTSIDE
from council.domains.pde.card import PdeCard
from council.domains.pde.expressions import names
from council.domains.pde.problem import INITIAL, Bias, Datum, Problem
from council.domains.pde.relation import GridRelation, Runs, Solutions, one_grid, round_off
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.scenes import Scene, draw, scenes
from council.domains.pde.study import PdeStudy, breakdown, channels
from council.domains.pde.symmetries import Symmetry, is_linear, symmetries

CAUSES = {
    "reflection": "a stencil, a wall or a sign that treats the two directions apart",
    "axis-permutation": "an index, a spacing or a wall that treats the axes apart",
    "translation": "an index at the periodic seam, or a cell that is treated apart",
    "unit-rescale": "a length, a time or a size that is built in",
    "linearity": "a limiter, a threshold, or a term that does not belong",
    "restart": "a step that needs more than the fields, or a clock of its own",
}
COINCIDENT = 8  # points that may share one place, as at the corners of discontinuous elements
_DIFFERS = "the solution differs by {} of half its range"


def plan(card: PdeCard, effort: Effort) -> Iterator[Trial]:
    """A claim is tried on every scene. Any other relation may need whole studies, so gets one."""
    tried: set[tuple[str, str]] = set()
    trials = []
    for number, scene in enumerate(scenes(card)):
        study = PdeStudy.of(card, "short", draw(card, scene, "metamorphic"), scene.turn)
        if number == 0:
            yield _repeat(study, scene)
        for relation in _relations(study, scene):
            if relation.id in card.exact or (relation.id, relation.what) not in tried:
                trials.append(relation.trial())
                tried.add((relation.id, relation.what))
        if "restart" in card.exact and not card.steady and not _reads_clock(study.problem):
            trials.append(_restart(study, scene))
    for id in CAUSES:
        own = [trial for trial in trials if trial.id == id]
        yield from own or [Trial.not_applicable(id, _why_not(card, id))]


def _why_not(card: PdeCard, id: str) -> str:
    if id == "restart":
        return "It needs `restart` under `exact`, and an unsteady equation that does not hold t."
    return "No such symmetry was found for this equation, within the card's walls and ranges."


def _relations(study: PdeStudy, scene: Scene) -> Iterator[GridRelation]:
    card = study.card
    for symmetry in symmetries(card, study.problem, scene.turn):
        yield GridRelation(
            id=symmetry.id,
            scene=scene.name,
            cause=CAUSES[symmetry.id],
            what=f"{symmetry.text}, {_DIFFERS}",
            study=study,
            runs=partial(_with_image, symmetry),
            gap=partial(_image_gap, symmetry),
            defect=None if symmetry.id in card.exact else partial(_image_defect, card, symmetry),
            claim=symmetry.id,
        )
    if is_linear(study.problem):
        other = draw(card, scene, "a second solution").waves
        yield GridRelation(
            id="linearity",
            scene=scene.name,
            cause=CAUSES["linearity"],
            what=f"posed as the mean of two problems, {_DIFFERS}",
            study=study,
            runs=partial(_with_mean, replace(study.problem, waves=other)),
            gap=lambda runs, solutions: measures.largest(_nonlinearity(card, runs, solutions)),
            defect=None if "linearity" in card.exact else partial(_mean_defect, card),
            claim="linearity",
        )


def _with_image(symmetry: Symmetry, run: PdeRun) -> list[PdeRun]:
    return [run, symmetry.run(run)]


def _image_gap(symmetry: Symmetry, runs: Runs, solutions: Solutions) -> float:
    problem, image = runs[0].problem, symmetry.undone(solutions[1])
    gaps = []
    for field, samples in solutions[0].fields.items():
        distances, values = _nearest(problem, image.fields[field], samples.points)
        apart = np.where(distances < OUTSIDE, np.abs(values - samples.values[:, None]), np.inf)
        gaps.append(apart.min(axis=1).max() / problem.scale(field))
    return float(np.max(gaps))


def _nearest(problem: Problem, samples: Samples, points: Array) -> tuple[Array, Array]:
    """For each point, the distances and the values of the samples that are nearest to it."""
    from scipy.spatial import KDTree

    own, wanted = (_wrapped(problem, each).T for each in (samples.points, points))
    count = min(COINCIDENT, len(own))
    distances, places = KDTree(own).query(wanted, k=list(range(1, count + 1)))
    return distances, samples.values[places]


def _wrapped(problem: Problem, points: Array) -> Array:
    """In the unit box, with both ends of a periodic axis as its low one."""
    shares = measures.shares(problem, points)
    shares[problem.periodic] = (shares[problem.periodic] + OUTSIDE) % 1 - OUTSIDE
    return shares


def _image_defect(card: PdeCard, symmetry: Symmetry, runs: Runs, solutions: Solutions) -> Array:
    """The points may differ, so each solution is first taken less the waves at its own."""
    problem = runs[0].problem

    def moments(solution: PdeSolution) -> Array:
        fields = {}
        for field, samples in measures.errors(card, runs[0], solution).fields.items():
            shares = _wrapped(problem, samples.points)
            points = problem.lows[:, None] + problem.lengths[:, None] * shares
            fields[field] = samples._replace(points=points)
        return measures.moments(problem, PdeSolution(fields))

    return moments(solutions[0]) - moments(symmetry.undone(solutions[1]))


def _with_mean(other: Problem, run: PdeRun) -> list[PdeRun]:
    waves = {field: (each + other.waves[field]) * 0.5 for field, each in run.problem.waves.items()}
    return [run, replace(run, problem=other), replace(run, problem=replace(other, waves=waves))]


def _nonlinearity(card: PdeCard, runs: Runs, solutions: Solutions) -> PdeSolution:
    first, second, mean = map(partial(measures.errors, card), runs, solutions)
    if not first.arrays[0].shape == second.arrays[0].shape == mean.arrays[0].shape:
        return mean.changed(lambda field, samples: np.full_like(samples.values, np.inf))
    return mean.changed(
        lambda field, own: (
            own.values - (first.fields[field].values + second.fields[field].values) / 2
        )
    )


def _mean_defect(card: PdeCard, runs: Runs, solutions: Solutions) -> Array:
    gaps = map(partial(measures.errors, card), runs, solutions)
    first, second, mean = (measures.moments(runs[0].problem, each) for each in gaps)
    return mean - (first + second) / 2


def _repeat(study: PdeStudy, scene: Scene) -> Trial:
    card, base = study.card, one_grid(study)
    between = PdeStudy.of(card, "short", draw(card, scene, "between"), scene.turn)
    runs = [replace(run, alone=True) for run in (base, one_grid(between), between.runs[1], base)]

    def judge(solutions: Solutions) -> Check:
        broken = breakdown(runs, solutions)
        if broken:
            return broken
        gap = _distance(base.problem, solutions[0], solutions[-1])
        motion = measures.motion(card, base, solutions[0])
        what = "Asked again after other problems, it answers otherwise by {} of half the range"
        return Check.against(gap, round_off(study, base), "", "convention", what, signal=motion)

    return Trial("repeat", scene.name, runs, judge, "state that is kept from one call to the next")


def _distance(problem: Problem, first: PdeSolution, second: PdeSolution) -> float:
    gaps = []
    for field, samples in first.fields.items():
        others = second.fields[field].values
        if others.shape != samples.values.shape:
            return np.inf
        gaps.append(np.abs(others - samples.values).max() / problem.scale(field))
    return float(np.max(gaps))


def _reads_clock(problem: Problem) -> bool:
    return any("t" in names(equation.node) for equation in problem.equations.values())


def _restart(study: PdeStudy, scene: Scene) -> Trial:
    whole = one_grid(study)
    head, problem = replace(whole, steps=whole.steps // 2), whole.problem

    def resume(solutions: Solutions) -> Check | Trial:
        broken = breakdown([head, whole], solutions)
        if broken:
            return broken
        shifts = np.append(0 * problem.lows, -head.end)
        later = problem.with_waves(lambda waves: waves.moved(np.ones(len(shifts)), shifts))
        for field, samples in solutions[0].fields.items():
            later = later.biased(Bias(INITIAL, field, partial(_resumed, problem, samples)))
        tail = replace(whole, problem=later, steps=whole.steps - head.steps)
        return Trial("restart", scene.name, [tail, whole], partial(judge, tail), CAUSES["restart"])

    def judge(tail: PdeRun, solutions: Solutions) -> Check:
        motion = measures.motion(study.card, whole, solutions[1])
        what = f"Restarted from its own values after {head.steps} steps, {_DIFFERS}"
        gap, limit = _distance(problem, *solutions), round_off(study, whole)
        check = Check.against(gap, limit, "", "convention", what, signal=motion)
        return breakdown([tail], solutions[:1]) or check

    return Trial("restart", scene.name, [head, whole], resume, CAUSES["restart"])


def _resumed(problem: Problem, samples: Samples, datum: Datum, points: Array) -> Array:
    return _nearest(problem, samples, points[:-1])[1][:, 0] - datum(points)


SEAT = Seat(
    name="metamorphic",
    question="Does it share the symmetries of its equation, and answer alike when asked again?",
    blind_spot="An error that every description shares, such as a wrong coefficient.",
    plan=plan,
    families=("leaked-state",),
    channels=channels(),
    domain="pde",
)
