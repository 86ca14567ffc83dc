"""The longest step that the card allows, taken many times. The studies are short, and may not."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.pde import measures
from council.domains.pde.run import PdeRun, PdeSolution
from council.domains.pde.scenes import Scene
from council.domains.pde.seats.manufactured.refining import TAME, Course
from council.domains.pde.study import PdeStudy, breakdown, longest_step
from council.domains.pde.waves import Waves

# All conventions. The times are in the problem's own, so that its true motion amplifies little.
STEPS = {"short": 48, "standard": 256, "thorough": 1024}
DURATION, LONGEST_STEP = 4.0, 0.2
ASTRAY = 0.5  # of half the range
RIPPLE = 1e-6  # likewise. Rounding alone would need twice the steps to grow into view
RIPPLE_CELLS = (2, 4)  # the wavelengths at which diffusion and advection go unstable first
SHORTER = 8  # the factor by which a step that goes astray is cut

_CAUSE = "a `max_dt` that is too long, or a scheme that is unstable or wrong at long steps"


def plan(study: PdeStudy, effort: Effort, scene: Scene, first: bool) -> Iterator[Trial]:
    if not study.card.max_dt:
        yield Trial.not_applicable("stability", "The card gives no `max_dt`.")
        return
    if effort == "short" and not first:
        return
    # Diffusion damps on a fine grid what can grow on a coarse one. In 3-D the finest is too dear.
    places = [-2] if effort == "short" or len(study.card.box) == 3 else [-1, -3]
    course, rate = Course("stability", scene.name, _CAUSE, effort), study.problem.rate
    for place in places:
        run = _rippled(study.runs[place])
        dt = min(longest_step(study.card, run.problem, run.cells), LONGEST_STEP / rate)
        run = replace(run, dt=dt, steps=min(STEPS[effort], math.ceil(DURATION / rate / dt)))
        yield course.on([run], partial(_judge, course, study, run))


def _rippled(run: PdeRun) -> PdeRun:
    problem = run.problem
    turns = np.array([[*(np.array(run.cells) // cells), 0] for cells in RIPPLE_CELLS])
    wavenumbers = math.tau * turns / np.append(problem.lengths, 1)
    ripple = Waves(0.0, np.full(len(turns), RIPPLE), wavenumbers, np.ones(len(turns)))
    if "axis" in problem.walls.values():
        ripple = ripple.even(problem.axis_of("r-"), 0)
    waves = {name: own + ripple * problem.scale(name) for name, own in problem.waves.items()}
    return replace(run, problem=replace(problem, waves=waves))


def _judge(
    course: Course, study: PdeStudy, run: PdeRun, solutions: Sequence[PdeSolution]
) -> Check | Trial:
    card = study.card
    broken = breakdown([run], solutions)
    if broken:
        return course.unsound(study, run, broken)
    error = measures.largest(measures.errors(card, run, solutions[0]))
    what = f"After {run.steps} steps {run.where}, which `max_dt` allows, the largest error is {{}}"
    live = math.inf if measures.motion(card, run, solutions[0]) else 0
    check = Check.against(error, ASTRAY, "", "convention", what, signal=live)
    if check.outcome != "fail":
        return check
    shorter = replace(run, dt=run.dt / SHORTER, steps=run.steps * SHORTER)

    def confirm(again: Sequence[PdeSolution]) -> Check:
        left = measures.largest(measures.errors(card, shorter, again[0]))
        if not left < TAME:
            reason = (
                f"Over a long run it gives no close answer at 1/{SHORTER} of the step either, "
                "so the step's part in that cannot be told."
            )
            return Check(outcome="not-applicable", message=reason)
        message = f"{check.message} At 1/{SHORTER} of that step it is {left:.2g}."
        return check.model_copy(update={"message": message})

    return course.on([shorter, run], confirm)
