"""The error against a known solution: does it vanish, and at what order?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import rounding
from council.domains.ode.run import OdeSolution
from council.domains.ode.singles import with_singles_hint
from council.domains.ode.study import OdeStudy
from council.domains.ode.system import Solved
from council.domains.ode.systems import Pair, Riccati
from council.seats.shared.slopes import CLEAR, against_order, finest_slope

END = 2.1  # no power of two, so that the steps are not exact in binary
PAIR = "a forced nonlinear pair"
START_SLACK = 0.5  # a convention. A start that loses an order falls short by 1
_WRONG_LIMIT = "f is scaled, or read at the wrong time or state, or the weights do not sum to 1"


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    pair = Pair()
    study = OdeStudy.of(card, effort, pair, pair.start(), END)
    yield study.trial("limit", PAIR, partial(_limit, pair), _WRONG_LIMIT)
    if effort != "short":
        lone = OdeStudy.of(card, "short", Riccati(), Riccati().start(), END)
        yield lone.trial("limit", "one component", partial(_limit, Riccati()), _WRONG_LIMIT)
    if card.adaptive:
        reason = "An adaptive solver chooses its own steps."
        yield Trial.not_applicable("order", reason)
        yield Trial.not_applicable("start", reason)
        return
    cause = "a lost order, or a lower one than the card declares"
    yield Trial("order", PAIR, study.runs, partial(_order, study, pair), cause)
    if card.hidden_state:
        cause = "a multistep method that is started by a method of too low an order"
        yield Trial("start", PAIR, study.runs, partial(_start, study, pair), cause)
    else:
        yield Trial.not_applicable("start", "A one-step method needs no starting values.")


def _limit(system: Solved, study: OdeStudy, solutions: Sequence[OdeSolution]) -> Check:
    errors = study.rows(solutions) - system.exact(study.times)
    return study.vanishes(errors, "it ends up {} from the exact solution", solutions[-1].motion)


def _order(study: OdeStudy, system: Solved, solutions: Sequence[OdeSolution]) -> Check:
    errors = study.rows(solutions) - system.exact(study.times)
    sizes = np.abs(errors).max(axis=(1, 2))
    slope = finest_slope(sizes, study.bounds)
    if slope is None:
        return _lost_in_rounding(study, sizes[-1], solutions).showing(study.figure(errors))
    window = study.runs[slope.level].step, study.runs[slope.level - 1].step
    check = against_order(slope, study.card.order or 1, "The error")
    return check.showing(study.figure(errors, window))


def _start(study: OdeStudy, system: Solved, solutions: Sequence[OdeSolution]) -> Check:
    """The starting values must be as good as the order, since their errors never go away."""
    order = study.card.order or 1
    count = max(order - 1, 1)
    sizes = []
    for run, solution in zip(study.runs, solutions, strict=True):
        first = slice(count + 1)
        sizes.append(np.abs(solution.y[first] - system.exact(run.times[first])).max())
    slope = finest_slope(np.array(sizes), np.full(len(sizes), rounding(study.card, count)))
    if slope is None:
        return _lost_in_rounding(study, sizes[-1], solutions)
    check = against_order(slope, order, "The error of the starting steps", START_SLACK)
    if slope.order < START_SLACK:  # it does not fall at all, as rounding would not
        return with_singles_hint(check, study.card, solutions[-1].y[1:], sizes[-1])
    return check


def _lost_in_rounding(study: OdeStudy, error: float, solutions: Sequence[OdeSolution]) -> Check:
    sentence = "The error is down to rounding, {}, before a slope can be read"
    limit = CLEAR * study.bounds[-1]
    return Check.against(error, limit, "", "convention", sentence, signal=solutions[-1].motion)
