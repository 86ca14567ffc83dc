"""Seat 6: what the equation keeps, the solver must keep: constants, totals and bounds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, decisive
from council.contract.seat import Effort, Seat, Trial
from council.domains.pde import measures, plots
from council.domains.pde.card import PdeCard
from council.domains.pde.expressions import Jet, evaluate
from council.domains.pde.problem import Problem
from council.domains.pde.relation import GridRelation, Runs, Solutions, one_grid, round_off
from council.domains.pde.run import PdeRun, Samples
from council.domains.pde.scenes import Scene, alike, draw, responses, scattered, scenes
from council.domains.pde.study import PdeStudy, breakdown, channels, longest_step
from council.words import count

# All conventions.
FREE_DURATION = 0.5  # in the problem's own time, which keeps a free wave short of a shock
CONSTANT = 0.7  # of the way through a field's range: off the middle, which is a first guess
GAUSS_POINTS = 32  # along each axis, to integrate the equation over the box
VANISHES = 1e-7  # of the equation's own size: an integral or a value that counts as zero
RADIAL_POWERS = (0, 1, 2)  # of r in the volume: plane, cylinder and sphere
BOUNDED_STEPS = (1, 4, 16)

_LEAK = "fluxes that do not cancel, a wall that leaks, or weights that are not the cells' volumes"


def plan(card: PdeCard, effort: Effort) -> Iterator[Trial]:
    for scene in scenes(card):
        yield _constant(card, scene).trial()
    totals = [relation.trial() for relation in _totals(card)]
    reason = (
        "It needs a `dt` in every equation, and one of the form dt(u) + div(flux) "
        "in a box that the card's walls can close."
    )
    yield from totals or [Trial.not_applicable("conservation", reason)]
    if not card.bounded:
        yield Trial.not_applicable("bounds", "The card does not claim `bounded`.")
    elif card.steady:
        yield Trial.not_applicable("bounds", "The equation is steady.")
    else:
        for turn in range(2):
            yield _bounds(card, Scene(alike(card, "periodic", "dirichlet"), turn))


def _constant(card: PdeCard, scene: Scene) -> GridRelation:
    """One that needs a source to stay constant is kept only in the limit, as by a split scheme."""
    moving = draw(card, scene, "constant")
    waves = {}
    for field, (low, high) in moving.ranges.items():
        waves[field] = replace(moving.waves[field] * 0, level=low + CONSTANT * (high - low))
    constant = replace(moving, waves=waves)
    unforced = True
    for field, equation in constant.equations.items():
        source = np.abs(constant.on_waves(equation.node, scattered(constant))).max()
        unforced &= bool(source <= VANISHES * responses(moving, field)[0])

    def gap(runs: Runs, solutions: Solutions) -> float:
        return measures.largest(measures.errors(card, runs[1], solutions[1]))

    def defect(runs: Runs, solutions: Solutions) -> Array:
        return measures.moments(constant, measures.errors(card, runs[1], solutions[1]))

    return GridRelation(
        id="constant",
        scene=scene.name,
        cause="a stencil whose weights do not sum to zero, a wrong wall, or a stray term",
        what="a constant state moves by {} of half the range",
        study=PdeStudy.of(card, "short", moving, scene.turn),
        runs=lambda run: [run, replace(run, problem=constant)],
        gap=gap,
        defect=None if unforced else defect,
    )


def _totals(card: PdeCard) -> Iterator[GridRelation]:
    if card.steady or not all(equation.evolves for equation in card.system.values()):
        return
    closed: list[Scene] = []
    for kinds in (("periodic", "neumann"), ("neumann", "periodic")):
        walls = alike(card, *kinds)
        is_closed = set(walls.values()) <= {"periodic", "neumann", "axis"}
        if is_closed and walls not in [scene.walls for scene in closed]:
            closed.append(Scene(walls, len(closed)))
    for scene in closed:
        problem = draw(card, scene, "totals", closed=True)
        free = replace(problem.at_rest(), drive=0)
        study = PdeStudy.of(card, "short", free, scene.turn, FREE_DURATION)
        start_of = {run: replace(run, steps=0) for run in study.runs}
        for field in card.equations:
            power = _conserved_volume(free, field)
            if power is None:
                continue
            claimed = "conservation" in card.exact
            drift = partial(_drift, field, None if claimed else power)
            yield GridRelation(
                id="conservation",
                scene=f"{scene.name}; no source",
                cause=_LEAK,
                what=f"the mean of {field}, which is conserved, moves by {{}} of half its range",
                study=study,
                runs=partial(_with_start, start_of),
                gap=partial(_size, drift),
                defect=None if claimed else drift,
                claim="conservation" if power == 0 else "",
            )


def _with_start(start_of: dict[PdeRun, PdeRun], run: PdeRun) -> list[PdeRun]:
    return [run, start_of[run]]


def _size(drift: partial[Array], runs: Runs, solutions: Solutions) -> float:
    return float(np.abs(drift(runs, solutions)[0]))


def _conserved_volume(problem: Problem, field: str) -> int | None:
    """The power of r with which the field's total is constant, if there is one."""
    equation, rate = problem.equations[field], Jet(field, ("t",))
    if [jet for jet in equation.jets if "t" in jet.by] != [rate]:
        return None
    nodes, weights = np.polynomial.legendre.leggauss(GAUSS_POINTS)
    lines = [low + (high - low) * (nodes + 1) / 2 for low, high in problem.box.values()]
    points = np.array(list(itertools.product(*lines, [0.0]))).T
    volumes = reduce(np.multiply.outer, [weights] * len(lines)).ravel()
    values = problem.symbols(equation.node, points)
    rest = evaluate(equation.node, values)
    capacity = evaluate(equation.node, values | {rate: values[rate] + 1}) - rest
    if np.ptp(capacity) > VANISHES * np.abs(capacity).max():
        return None
    for power in RADIAL_POWERS if "r" in problem.box else (0,):
        measure = volumes * values.get("r", 1) ** power
        if abs(measure @ rest) <= VANISHES * (measure @ np.abs(rest)):
            return power
    return None


def _drift(field: str, power: int | None, runs: Runs, solutions: Solutions) -> Array:
    """Without the solver's own weights, a claim takes equal ones. Otherwise they are worked out."""
    problem = runs[0].problem
    means = []
    for solution in solutions:
        samples = solution.fields[field]
        weights = samples.weights
        if weights is None and power is not None:
            weights = _volumes(problem, samples, power)
        means.append(np.average(samples.values, weights=weights))
    return np.array([means[0] - means[1]]) / problem.scale(field)


def _volumes(problem: Problem, samples: Samples, power: int) -> Array:
    """Around each point of a grid that is a product of lines. NaN for any other."""
    volumes, crossings = np.ones(len(samples.values)), 1
    for place, row in enumerate(measures.shares(problem, samples.points)):
        line, index = np.unique(row.round(9), return_inverse=True)
        low, high = 0.0, 1.0
        if problem.periodic[place]:
            low, high = (line[0] + line[-1] - 1) / 2, (line[0] + line[-1] + 1) / 2
        edges = np.concatenate([[low], (line[1:] + line[:-1]) / 2, [high]])
        volumes *= np.diff(edges)[index]
        crossings *= len(line)
        if list(problem.box)[place] == "r":
            volumes *= samples.points[place] ** power
    return volumes if crossings == len(volumes) else volumes * math.nan


def _bounds(card: PdeCard, scene: Scene) -> Trial:
    problem = draw(card, scene, "bounds", closed=True)
    sharp = replace(problem.at_rest(), drive=0, sharp=True)
    study = PdeStudy.of(card, "short", sharp, scene.turn)
    run = one_grid(study)
    dt = longest_step(card, sharp, run.cells) if card.max_dt else run.dt
    runs = [replace(run, dt=dt, steps=steps) for steps in BOUNDED_STEPS]

    def judge(solutions: Solutions) -> Check:
        broken = breakdown(runs, solutions)
        if broken:
            return broken
        checks = []
        for run, solution in zip(runs, solutions, strict=True):
            beyond = solution.changed(partial(_beyond, sharp))
            what = (
                f"After {count(run.steps, 'step')} from a square wave {run.where}, "
                "it passes the extremes of its start by {} of half the range"
            )
            motion, limit = measures.motion(card, run, solution), round_off(study, run)
            check = Check.against(
                measures.largest(beyond), limit, "", "convention", what, signal=motion
            )
            if check.outcome == "fail":
                check = check.showing(plots.over_the_box(run, beyond), **run.details)
            checks.append(check)
        return decisive(checks)

    cause = "a flux that is not monotone, a wrong limiter, or a `max_dt` that is too long for it"
    return Trial("bounds", f"{scene.name}; a square wave", runs, judge, cause)


def _beyond(problem: Problem, field: str, samples: Samples) -> Array:
    waves = problem.waves[field]
    height = np.abs(waves.amplitudes).sum()
    inside = samples.values.clip(waves.level - height, waves.level + height)
    return (samples.values - inside) / problem.scale(field)


SEAT = Seat(
    name="conservation",
    question="Does it keep the constants, totals and bounds that its equation keeps?",
    blind_spot="An error that conserves, such as a wrong coefficient in a flux.",
    plan=plan,
    families=("stray-source",),
    channels=channels(),
    domain="pde",
)
