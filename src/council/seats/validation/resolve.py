"""The sizes of fault that the experiments can resolve, from their uncertainties alone.

It takes each figure's slope in each quantity of the model, and the figure's own limit. No vote and
no judge has a part in it, so a seat that fails to see what it claims is found out.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from council.contract import domain
from council.contract.controls import Fault
from council.seats.runner import NoFigure, Runner
from council.seats.validation.batch import rms
from council.seats.validation.replay import Replay, replays
from council.seats.validation.result import (
    CLAIM_MARGIN,
    LARGEST_CLAIM,
    Compared,
    Comparison,
    Resolved,
    check_id,
)

SLOPE_STEP = 0.01  # relative; a convention: above the rounding of singles, and still nearly linear
DIGITS = 2  # to which a claim is rounded up


class Response(NamedTuple):
    """Of one figure to one quantity. Sizes are shares of the quantity."""

    check: str
    resolved: float  # the size that moves the figure by `CLAIM_MARGIN` limits
    breaking: float  # the size that moves it by all that its requirement allows


def resolve(results: Sequence[Compared], runner: Runner) -> list[Resolved]:
    """One for each quantity that the experiments hold."""
    experiments = replays(results, runner.card)
    if not experiments:
        return []
    faults = domain.load(runner.card.domain, "boundary").faults(runner.card)
    responses: dict[Fault, list[Response]] = {}
    for replay in experiments:
        features = (None, *replay.setup.model.features)
        own = [f for f in faults if f.family == replay.batch.FAMILY and f.feature in features]
        for fault, response in _responses(replay, own, runner):
            responses.setdefault(fault, []).append(response)
    return [_resolved(fault, found) for fault, found in responses.items()]


def _responses(
    replay: Replay, faults: Sequence[Fault], runner: Runner
) -> Iterator[tuple[Fault, Response]]:
    posed = replay.posed
    plain = [runner(run) for run in posed.runs]
    nudged = {fault: _nudged(fault, posed.runs, runner) for fault in faults}
    for comparison, observable in replay.observables:
        check = check_id(replay.result.name, comparison.case, comparison.measurand)
        figure = posed.read(plain, [observable])
        limit = replay.limit(comparison, observable, plain)
        rounding = replay.batch.rounding(posed, plain, observable)
        for fault, solutions in nudged.items():
            change = 0.0
            if solutions:
                change = rms(posed.read(solutions, [observable]) - figure)
            run_over_rise = SLOPE_STEP / (change - rounding) if change > rounding else math.inf
            resolved = CLAIM_MARGIN * limit * run_over_rise
            breaking = _allowed(comparison) * run_over_rise
            yield fault, Response(check, resolved, breaking)


def _nudged(fault: Fault, runs: Sequence[object], runner: Runner) -> list[object]:
    """The solutions with that quantity a little larger, or else smaller. Empty if neither runs."""
    for step in (SLOPE_STEP, -SLOPE_STEP):
        change = fault.make(runner.card, step)
        given = [change.before(run) for run in runs]
        try:
            return [change.after(a, b, runner(b)) for a, b in zip(runs, given, strict=True)]
        except NoFigure:  # as at the edge of the card's envelope
            continue
    return []


def _allowed(comparison: Comparison) -> float:
    """A figure that is already shown not to conform gives no pass for a fault to hide under."""
    rule = comparison.conformity
    if rule is None or rule.decision == "not conform":
        return math.inf
    return rule.limit


def _resolved(fault: Fault, responses: list[Response]) -> Resolved:
    sharpest = min(responses, key=lambda each: each.resolved)
    strictest = min(responses, key=lambda each: each.breaking)
    claimed = sharpest.resolved <= LARGEST_CLAIM
    matters = strictest.breaking <= LARGEST_CLAIM
    return Resolved(
        family=fault.family,
        name=fault.name,
        text=fault.text,
        size=_rounded_up(sharpest.resolved) if claimed else None,
        by=sharpest.check if claimed else "",
        needed=strictest.breaking if matters else None,
        needed_by=strictest.check if matters else "",
        too_coarse=matters and strictest.breaking < sharpest.resolved,
    )


def _rounded_up(size: float) -> float:
    last_digit = 10.0 ** (math.floor(math.log10(size)) + 1 - DIGITS)
    return float(f"{math.ceil(size / last_digit) * last_digit:.{DIGITS}g}")
