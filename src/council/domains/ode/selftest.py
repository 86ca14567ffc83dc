"""The first thing asked of an integrator: whether its adapter works. No probe here votes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check
from council.contract.examine import examine
from council.contract.seat import Trial
from council.contract.solver import Solver
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import controlled, either, rounding, stepped
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.singles import singles_hint
from council.domains.ode.systems import Pair
from council.domains.ode.trees import Trees
from council.errors import SolverError, Unsupported, WrongStart

TIMES = np.linspace(0, 1, 9)
# Both are conventions.
FIRST_TOLERANCE = 1e-3  # loose, since the first run only tries the interface
ITERATION_TOLERANCES = 10  # that an iteration may leave


def self_test(solver: Solver) -> list[Check]:
    _require_interface(solver)
    checks = examine([_constant_rate(solver.card)], solver)
    for number, check in enumerate(checks):
        if check.outcome == "fail":
            cause = f"in the adapter or the solver, {check.cause}"
            checks[number] = check.model_copy(update={"cause": cause})
    return checks


def _require_interface(solver: Solver) -> None:
    card, pair = solver.card, Pair()
    if card.adaptive:
        run = controlled(card, pair, pair.start(), TIMES, FIRST_TOLERANCE)
    else:
        run = stepped(card, pair, pair.start(), TIMES)
    try:
        if card.adaptive and _step_collapses(solver, run):
            return  # the adapter works, and the seats can lead to the faulty line
        solution = solver.solve(run)
    except Unsupported:
        return  # a refusal is an answer, and the checks that meet it will say so
    except SolverError as error:
        raise type(error)(f"on a forced nonlinear pair, {error}") from None
    gap = float(np.abs(solution.y[0] - run.y0).max())
    if not gap <= rounding(card, 1) + run.atol:
        remedy = singles_hint(card, solution.y, gap).rstrip(".")
        remedy = remedy or (
            "Record the state before the first step. If you do, look for an update in place, "
            "such as `z -= ...`, of an array that was never copied from that row"
        )
        raise WrongStart(
            f"row 0 must be problem.y0, but it is {solution.y[0].tolist()} for {run.y0.tolist()}. "
            + remedy
        )


def _step_collapses(solver: Solver, run: OdeRun) -> bool:
    """Whether it calls f without end, and no built-in largest step explains that."""
    solution = solver.solve(replace(run, may_fail=True))
    return solution.calls > run.most_calls and solution.held_step is None


def _constant_rate(card: OdeCard) -> Trial:
    clock = Trees(order=1, age=1.0)
    run = either(card, clock, clock.start(), TIMES)

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        (seen,) = solutions
        errors = (seen.y - clock.exact(TIMES))[:, 0]
        worst = int(np.abs(errors).argmax())
        what = f"On y' = 1, the row for t = {TIMES[worst]:g} is off by {{}}"
        limit = rounding(card, len(TIMES)) + ITERATION_TOLERANCES * run.rtol
        return Check.against(abs(errors[worst]), limit, "", "convention", what, signal=1)

    cause = "rows that belong to other times, or weights that do not sum to 1"
    return Trial("constant-rate", "y' = 1", [run], judge, cause)
