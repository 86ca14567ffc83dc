"""Step control on a smooth problem: the error follows the tolerance, and the cost the order."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from council.contract.check import Check, Curve, Figure, decisive, plottable
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.pace import only_halves_or_doubles
from council.domains.ode.planning import LOOSEST, controlled, estimate_power, promised, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.seats.manufactured.order import END, PAIR
from council.domains.ode.study import TIGHTENING
from council.domains.ode.systems import Pair

# All conventions. A step may err by a tolerance, and takes a call or more. So the limit on a smooth
# problem is a tolerance for each call, and this many more for an estimate that is too hopeful.
SPARE_TOLERANCES = 200
MOST_TOLERANCES = 10_000
# The calls may grow this many times as fast, in logarithms, as the estimate's order implies.
# SciPy's Radau has 1.25, since its estimate is of order 3.
COST_GROWTH = 1.4
# A controller that only halves or doubles may sit at half the step that it could take, and may have
# every other try rejected. So its calls may be this many times more, over a wider span.
HALVING_WASTE = 4
_COST_CAUSE = "a wrong embedded estimate, or a stage that has lost its order"
_HINT = "If its embedded method is meant to be of a low order, declare that as `estimate_order`."


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    if not card.adaptive:
        for id in ("tolerance", "cost"):
            yield Trial.not_applicable(id, "The card declares fixed steps.")
        return
    pair, times = Pair(), np.linspace(0, END, 6)
    tolerances = [tightest(card) * TIGHTENING**power for power in (3, 2, 1, 0)]
    runs = [controlled(card, pair, pair.start(), times, t) for t in tolerances if t <= LOOSEST]
    cause = "an error estimate that is too small, a wrong interpolant, or a wrong method"
    yield Trial("tolerance", PAIR, runs, partial(_tolerance, card, runs), cause)
    yield _cost_trial(card)


def _tolerance(card: OdeCard, runs: Sequence[OdeRun], solutions: Sequence[OdeSolution]) -> Check:
    checks, errors = [], []
    for run, solution in zip(runs, solutions, strict=True):
        errors.append(run.error_of(solution))
        allowed = min(SPARE_TOLERANCES + solution.calls, MOST_TOLERANCES)
        limit = allowed * promised(card, run) / run.rtol
        what = f"At a tolerance of {run.rtol:.2g} the error is {{}}"
        # The tightest run shows that the check is live.
        signal = solution.motion / run.rtol if run is runs[-1] else math.inf
        measured = errors[-1] / run.rtol
        check = Check.against(measured, limit, "tolerances", "convention", what, signal=signal)
        checks.append(check.showing(rtol=run.rtol))
    tolerances = [run.rtol for run in runs]
    figure = Figure(
        caption="The largest error at each tolerance.",
        x_label="tolerance",
        y_label="error",
        scale="log",
        curves=[
            Curve(label="error", x=tolerances, y=plottable(np.array(errors))),
            Curve(label="the tolerance", x=tolerances, y=tolerances, role="reference"),
        ],
    )
    worst = decisive(checks[::-1])
    if worst.outcome == "inconclusive" and solutions[-1].motion > runs[-1].rtol:
        reason = "Its order or its numbers allow no tolerance that is tight enough to judge."
        return Check(outcome="not-applicable", message=reason)
    return worst.showing(figure, **worst.details)  # type: ignore[arg-type]


def _cost_trial(card: OdeCard) -> Trial:
    if card.one_step_order is None:
        return Trial.not_applicable("cost", "It has no one order that its cost must follow.")
    pair, times, tight = Pair(), np.array([0, END]), tightest(card)
    fine = controlled(card, pair, pair.start(), times, tight, may_fail=True, record=True)
    loose, loosest = (
        controlled(card, pair, pair.start(), times, tolerance, may_fail=True)
        for tolerance in (tight * TIGHTENING, min(tight * TIGHTENING**2, LOOSEST))
    )

    def judge(solutions: Sequence[OdeSolution]) -> Check | Trial:
        check = _cost(card, [loose, fine], COST_GROWTH, solutions)
        if check.outcome != "fail" or not all(each.finite for each in solutions):
            return check
        if loosest.rtol < loose.rtol or not only_halves_or_doubles(solutions[-1].log[:, 0]):
            return check
        slack = estimate_power(card) * math.log(HALVING_WASTE, loosest.rtol / tight)
        wider = partial(_cost, card, [loosest, fine], max(COST_GROWTH, 1 + slack))
        return Trial("cost", PAIR, [loosest, fine], wider, _COST_CAUSE)

    return Trial("cost", PAIR, [loose, fine], judge, _COST_CAUSE)


def _cost(
    card: OdeCard, runs: Sequence[OdeRun], limit: float, solutions: Sequence[OdeSolution]
) -> Check:
    """`runs` are a loose one and a tight one."""
    loose, fine = solutions
    # A step that the tighter tolerance does not shorten was not chosen by the estimate.
    capped = loose.held_step and (
        fine.finite or math.isclose(loose.held_step, fine.held_step or 0, rel_tol=0.01)
    )
    if capped:
        return Check.doubt("stopped", f"The solver was stopped: {loose.failure}.")
    for run, solution in zip(runs, solutions, strict=True):
        if solution.calls > run.most_calls:
            message = f"The solver was stopped: {solution.failure}. {_HINT}"
            return Check(outcome="fail", message=message).showing(**run.details)
        if not (solution.finite and solution.calls):
            return Check(outcome="inconclusive", message=f"No answer came {run.where}.")
    due = estimate_power(card)
    exponent = math.log(fine.calls / loose.calls, runs[0].rtol / runs[1].rtol)
    what = (
        f"From a tolerance of {runs[0].rtol:.2g} to {runs[1].rtol:.2g} the calls of f go from "
        f"{loose.calls:,} to {fine.calls:,}. Their exponent, times {due}, is {{}}"
    )
    live = math.inf if fine.motion else 0
    check = Check.against(due * exponent, limit, "", "convention", what, signal=live)
    if check.outcome != "fail":
        return check
    named = (
        f"Its cost grows as if the error estimate fell as h^{1 / exponent:.1f}, "
        f"where h^{due} is due."
    )
    return check.model_copy(update={"message": f"{named} {check.message} {_HINT}"})
