"""Step control at a sudden change: a bad step must be rejected, and must leave nothing behind.

An error estimate of NaN is not tried, since SciPy's LSODA, a twin, accepts such a step: on
y' = 0.03 - √y from y = 1 to t = 4, at tolerances of 1e-3, it returns NaN and reports success.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import LOOSEST, controlled, promised, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.seats.manufactured.conditions import AGE, exactness, iterates, stray_call
from council.domains.ode.system import Joined, Opposed, Solved
from council.domains.ode.systems import Burst, Front
from council.domains.ode.trees import Trees

# All conventions. Across a front an estimate holds only roughly. Correct solvers err there by some
# hundreds of tolerances, and those that reject no step by a million.
TOLERANCES = 10_000
TOLERANCE_RANGE = (1e-7, 1e-5)  # the tightest and the loosest that is asked for
MOST_ERROR = 0.03  # that no tolerance excuses
BURST_HEIGHT = 500  # tolerances, so that a step which cannot see a burst loses little by it
BURST_LENGTHS = (0.008, 0.0095, 0.011, 0.013, 0.015)
BURST_CALLS = 200_000
REJECTING_TOLERANCE = 1e-4  # loose, so that the steps after a rejection are long

FRONTS = Front(0.73, 0, 1.0), Front(1.21, 2, -1.0), Front(1.57, 1, -1.0)
_SCENE = "a rate that turns round within 0.002"
_CAUSE = (
    "steps that are never rejected, a wrong stage time, "
    "or an error estimate that overlooks a component or a sign"
)
_CANCELS = "an error norm in which signs cancel, such as abs(mean(e)) for mean(abs(e))"


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    if not card.adaptive:
        for id in ("fronts", "rejected-steps"):
            yield Trial.not_applicable(id, "The card declares fixed steps.")
        return
    tolerance = float(np.clip(tightest(card), *TOLERANCE_RANGE))
    times = np.array([0.0, 2.0])
    runs = [controlled(card, each, each.start(), times, tolerance, record=True) for each in FRONTS]
    yield Trial("fronts", _SCENE, runs, partial(_fronts, card, runs), _CAUSE)
    yield _opposed_trial(card, runs)
    yield _rejections_trial(card)


def _accuracy(
    card: OdeCard, runs: Sequence[OdeRun], solutions: Sequence[OdeSolution], error: float, what: str
) -> Check:
    tolerance = runs[0].rtol
    limit = min(TOLERANCES * promised(card, runs[0]), MOST_ERROR)
    motion = max(solution.motion for solution in solutions)
    return Check.against(
        error / tolerance,
        limit / tolerance,
        "tolerances",
        "convention",
        what,
        signal=motion / tolerance,
    )


def _fronts(
    card: OdeCard, runs: Sequence[OdeRun], solutions: Sequence[OdeSolution]
) -> Check | Trial:
    """A turn escapes an estimate by chance, or where it lies outside the step's stages.

    So a failure stands only if the solver also steps through a burst, which it sees from any stage.
    """
    errors = list(map(OdeRun.error_of, runs, solutions))
    check = _accuracy(
        card, runs, solutions, max(errors), "Where a rate turns round suddenly, the error is {}"
    )
    if check.outcome != "fail":
        return check
    worst = int(np.argmax(errors))
    bursts = [_posing(runs[worst], *each) for each in _bursts(FRONTS[worst], runs[worst].rtol)]
    # The stages of one step need not be in order, so each front allows for one return.
    went_on = sum(map(_returns, FRONTS, solutions)) <= len(FRONTS)
    clock = Trees(1, AGE)
    times = np.array([0.0, 1.0])
    timing = controlled(card, clock, clock.start(), times, LOOSEST, record=True, may_fail=True)

    def judge(again: Sequence[OdeSolution]) -> Check:
        timed, *in_bursts, _ = again
        second = _in_bursts(card, bursts, in_bursts, check)
        if second.outcome == "pass":
            return second
        # The times of the calls show a rejection only where the stage times are right.
        stray = stray_call(clock, timed)
        named = ""
        if stray and not iterates(card, timed):
            named = f" On y' = 1, a stage time is wrong. {stray}"
        elif went_on and not stray:
            named = " At each of these turns it went on from its first try."
        return check.model_copy(update={"message": check.message + named})

    return Trial("fronts", _SCENE, [timing, *bursts, runs[worst]], judge, _CAUSE)


def _opposed_trial(card: OdeCard, singles: Sequence[OdeRun]) -> Trial:
    """Each front beside its negative. A norm that adds signed errors sees nothing there.

    Steps that grow unchecked can pass over a burst too. So a failure also stands if every pair
    escapes, though most fronts are followed alone.
    """
    scene = "two rates that turn round in opposite ways"
    what = "Where two rates turn round in equal and opposite ways, the error is {}"
    pairs = []
    for front, single in zip(FRONTS, singles, strict=True):
        both = Opposed(front)
        pairs.append(controlled(card, both, both.start(), single.times, single.rtol))
    run = pairs[0]

    def accuracy(run: OdeRun, seen: OdeSolution) -> Check:
        return _accuracy(card, [run], [seen], run.error_of(seen), what)

    def first(solutions: Sequence[OdeSolution]) -> Check | Trial:
        *alone, seen = solutions
        check = accuracy(run, seen)
        if check.outcome != "fail":
            return check
        followed = [each.outcome == "pass" for each in map(accuracy, singles, alone)]
        if followed[0]:
            message = f"{check.message} It follows one such turn alone."
            check = check.model_copy(update={"message": message, "cause": _CANCELS})
        bursts = [_posing(run, Opposed(burst), end) for burst, end in _bursts(FRONTS[0], run.rtol)]

        def second(again: Sequence[OdeSolution]) -> Check:
            others = map(accuracy, pairs[1:], again[len(bursts) :])
            if all(each.outcome == "fail" for each in others) and np.mean(followed) > 1 / 2:
                return check
            retried = _in_bursts(card, bursts, again[: len(bursts)], check)
            return retried if retried.outcome == "pass" else check

        return Trial("fronts", scene, [*bursts, *pairs[1:], run], second, _CAUSE)

    return Trial("fronts", scene, [*singles, run], first, _CAUSE)


def _bursts(front: Front, tolerance: float) -> list[tuple[Burst, float]]:
    """A burst in place of the front, with each time at which a run through it ends."""
    burst = Burst(front.at, front.component, front.sign * BURST_HEIGHT * tolerance)
    return [(burst, front.at + length) for length in BURST_LENGTHS]


def _posing(run: OdeRun, burst: Solved, end: float) -> OdeRun:
    times = np.array([0, end])
    return replace(
        run, system=burst, y0=burst.start(), times=times, most_calls=BURST_CALLS, record=False
    )


def _in_bursts(
    card: OdeCard, bursts: Sequence[OdeRun], solutions: Sequence[OdeSolution], missed: Check
) -> Check:
    what = (
        f"One sudden turn escapes its estimate, by {missed.measured:.2g} tolerances, as can "
        "happen to any. In bursts that no stage can miss, the usual error is {}"
    )
    # Now and then a long step meets a burst so that its estimate is small by chance.
    usual = float(np.median(list(map(OdeRun.error_of, bursts, solutions))))
    return _accuracy(card, bursts, solutions, usual, what)


def _returns(front: Front, solution: OdeSolution) -> int:
    """How often a call of f before the front follows one after it."""
    past = solution.log[:, 0] > front.at
    return int((past[:-1] & ~past[1:]).sum())


def _rejections_trial(card: OdeCard) -> Trial:
    """Rates of 1 and of t are integrated exactly at any steps, so also beside a front."""
    if card.one_step_order is None:
        return Trial.not_applicable("rejected-steps", "It tests a one-step method of one order.")
    trees, front = Trees(min(card.one_step_order, card.dense_order or 2, 2), AGE), FRONTS[0]
    quadratures = [place for place, tree in enumerate(trees.trees) if not tree.children]
    equation = "y' = t" if trees.order > 1 else "y' = 1"
    both = Joined(trees, front, len(trees.trees))
    times, start = np.array([0.0, 1.0]), np.append(trees.start(), front.start())
    runs = [
        controlled(card, trees, trees.start(), times, LOOSEST),
        controlled(card, both, start, times, REJECTING_TOLERANCE),
    ]

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        exact = trees.exact(times)[:, quadratures]
        calm, rough = (np.abs(each.y[:, quadratures] - exact).max() for each in solutions)
        if calm > exactness(card):
            reason = f"It is not exact on {equation} even where no step need be rejected."
            return Check(outcome="not-applicable", message=reason)
        what = f"It is exact on {equation}. Where steps must be rejected, that is off by {{}}"
        motion = solutions[1].motion
        return Check.against(rough, exactness(card), "", "convention", what, signal=motion)

    cause = "a slope, a state or a time from a rejected step is used again"
    return Trial(
        "rejected-steps", f"{equation}, beside a rate that turns round", runs, judge, cause
    )
