"""A solver that claims stability must follow a stiff problem, at the cost of a mild one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import controlled, estimate_power, stepped
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.seats.manufactured.transposed import jacobian_trial
from council.domains.ode.systems import ProtheroRobinson

# All conventions. Singles cannot hold the slow mode beside a faster one than this.
STIFFNESS = ByFormat(1e6, 1e3)
MILD = 10.0
END, STEPS = 2.0, 32
NEWTON = ByFormat(1e-8, 1e-3)  # the rounding of f is the stiffness times a last place
ERROR = 0.25  # a stable method of order 1 errs by about a step, 0.06
TOLERANCES = 1000
COST = 30  # correct solvers were seen to pay 4 times the mild cost, and faulty ones 240 times
MOST_CALLS = 30_000


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    if not card.stability:
        yield Trial.not_applicable("stiff", "The card claims no `stability`.")
        return
    system = ProtheroRobinson(STIFFNESS.of(card.numbers))
    if card.adaptive:
        tolerance = 1e-4 if estimate_power(card) > 2 else 1e-3  # some fifty steps
        run = controlled(card, system, system.start(), np.linspace(0, END, 5), tolerance)
        stiff = replace(run, most_calls=MOST_CALLS, may_fail=True)
        runs = [replace(stiff, system=ProtheroRobinson(MILD)), stiff]
    else:
        newton, times = NEWTON.of(card.numbers), np.linspace(0, END, STEPS + 1)
        runs = [
            stepped(card, system, system.start(), times, rtol=newton, atol=newton, may_fail=True)
        ]
    scene = f"Prothero and Robinson's system, of stiffness {system.stiffness:.0g}"
    cause = "an iteration that is not Newton's, a wrong Jacobian, or a method that is not stable"
    yield jacobian_trial(effort, "stiff", scene, runs, partial(_judge, runs[-1]), cause)


def _judge(run: OdeRun, solutions: Sequence[OdeSolution]) -> Check:
    check = _followed(run, solutions)
    if check.outcome != "fail" or solutions[-1].jacobians:
        return check
    named = (
        " It never asked for the Jacobian. An explicit method or a fixed-point iteration, "
        "with no Newton's method, cannot be stable here."
    )
    return check.model_copy(update={"message": check.message + named})


def _followed(run: OdeRun, solutions: Sequence[OdeSolution]) -> Check:
    mild, seen = solutions[0], solutions[-1]
    opening = "The card claims stability, but on a stiff system"
    if run.adaptive and mild.held_step:
        message = f"The solver was stopped even on a mild system: {mild.failure}."
        return Check.doubt("stopped", message)
    if not seen.finite:
        what = f"it broke: {seen.failure}" if seen.failure else "it blew up"
        if seen.calls > run.most_calls:
            what = f"it was stopped: {seen.failure}"
        return Check(outcome="fail", message=f"{opening} {what}.")
    if run.adaptive and seen.calls > COST * mild.calls:
        what = f"{opening} it needs {{}} the calls of f that it needs on a mild one"
        ratio = seen.calls / max(mild.calls, 1)
        return Check.against(ratio, COST, "times", "convention", what, signal=math.inf)
    error = run.error_of(seen)
    limit = min(TOLERANCES * run.rtol, ERROR) if run.adaptive else ERROR
    what = f"On a stiff system {run.where} it strays by {{}}"
    return Check.against(error, limit, "", "convention", what, signal=seen.motion)
