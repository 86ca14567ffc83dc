"""The outputs between an adaptive solver's steps: of the declared order, and without jumps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import controlled, rounding, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.seats.manufactured.conditions import TreeCase
from council.domains.ode.seats.manufactured.order import END, PAIR
from council.domains.ode.systems import Pair

# Conventions. Correct interpolants were seen to jump by 1e-7 tolerances, and faulty ones by 0.1.
JUMP = 1e-3
GAP = ByFormat(2.0**-44, 2.0**-18)  # in time, either side of each call
TOLERANCES = (1e-3, 1e-5)  # loose ones, at which a variable order goes up and down
MOST_PLACES = 2000
_CAUSE = "a wrong interpolant: its coefficients, or the step or the order that it is built from"


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    if card.dense_order and card.one_step_order:
        order = min(card.dense_order, card.one_step_order)
        times = np.linspace(0, 1, 14)
        case = TreeCase.adaptive(card, order, times, "Between the steps, order")
        scene = f"the rooted trees up to order {order}, between the steps"
        yield case.trial(effort, "dense-order", scene, _CAUSE)
    else:
        reason = "The card declares no `dense_order` of a one-step method."
        yield Trial.not_applicable("dense-order", reason)
    if not card.adaptive:
        yield Trial.not_applicable("continuity", "The card declares fixed steps.")
        return
    tolerances = TOLERANCES[:1] if effort == "short" else TOLERANCES
    end = END if effort == "short" else 4 * END
    for tolerance in tolerances:
        yield _continuity(card, max(tolerance, tightest(card)), end)


def _continuity(card: OdeCard, tolerance: float, end: float) -> Trial:
    """Steps end at calls of f. So ask for outputs just before and after each, if that is free."""
    pair = Pair()
    bare, dotted = (
        controlled(card, pair, pair.start(), np.linspace(0, end, count), tolerance, record=True)
        for count in (2, 8)
    )

    def same_steps(solutions: Sequence[OdeSolution]) -> Check | Trial:
        calls = np.unique(solutions[0].log[:, 0])
        if not (len(calls) and np.isin(calls, solutions[1].log[:, 0]).all()):
            reason = "The outputs change its steps, so it has no interpolant to look at alone."
            return Check(outcome="not-applicable", message=reason)
        gap = GAP.of(card.numbers)
        inside = calls[(calls > 4 * gap) & (calls < end - 4 * gap)]
        places = inside[np.diff(inside, prepend=0) > 4 * gap][:MOST_PLACES]
        if not len(places):
            return Check(outcome="not-applicable", message="It took a single step.")
        times = np.concatenate([[0], np.add.outer(places, [-gap, gap]).ravel(), [end]])
        close = replace(bare, times=times, record=False)
        return Trial("continuity", PAIR, [close], lambda seen: _jump(card, close, seen[0]), _CAUSE)

    return Trial("continuity", PAIR, [bare, dotted], same_steps, _CAUSE)


def _jump(card: OdeCard, run: OdeRun, solution: OdeSolution) -> Check:
    strays = solution.y - Pair().exact(run.times)
    jumps = np.abs(strays[2:-1:2] - strays[1:-1:2]).max(axis=1)
    worst = int(jumps.argmax())
    limit = JUMP + rounding(card, 16) / run.rtol
    what = f"At t = {run.times[1 + 2 * worst]:.4g} the interpolant jumps by {{}}"
    measured, signal = jumps[worst] / run.rtol, solution.motion / run.rtol
    return Check.against(measured, limit, "tolerances", "convention", what, signal=signal)
