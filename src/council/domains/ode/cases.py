"""The simplest equations that show an integrator's fault, each judged against SciPy's solution."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.cases import Change, Glimpse, Truth
from council.contract.check import Check, Curve, Figure, plottable
from council.contract.seat import Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import (
    LOOSEST,
    controlled,
    either,
    estimate_power,
    promised,
    rounding,
    tightest,
)
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.system import System
from council.transports import load
from council.words import amount, count

# A missed condition or a broken relation names a part of the method. Mere inaccuracy does not.
TELLING = (
    "self-test/constant-rate",
    "manufactured/order-conditions",
    "manufactured/dense-order",
    "manufactured/start",
    "manufactured/rejected-steps",
    "manufactured/stiff",
    "metamorphic/repeat",
    "metamorphic/clock-shift",
    "metamorphic/backward",
    "manufactured/order",
)

# Every number here is a convention.
STEPS = 8  # of an opening: the fewest that a multistep method is given
LONGEST = 0.5  # its span of time
REFINEMENTS = (1, 2, 4)
ORDER_SHORT_BY = 0.6  # a lost order is short by 1
TOLERANCES = 1000  # that an adaptive solver may be off
GLIMPSE_STEPS = 2  # of a one-step method
GLIMPSE_BITS = 13  # a glimpse's step makes a right method's error about 2⁻¹³ of the change
GLIMPSE_TIMES = (0, 0.04, 0.1)  # of an opening: an adaptive solver needs a step or two for them
GLIMPSE_STEP = 0.01  # that it should take where its cost is at fault
GLIMPSE_CALLS = 300  # of f, and as many again for each column of a Jacobian
REFERENCE_TOLERANCE = 1e-13
REFERENCE_CALLS = 50_000  # a problem that needs more is no small case
LISTED = 6  # components


class _Equation(NamedTuple):
    text: str
    clock: float  # the weight of cos(2t + 1), none of whose derivatives vanishes at t = 0
    linear: float  # of y
    square: float  # of y²
    y0: tuple[float, ...] = (0.8,)


# From the simplest on. The last has each component driven by the other.
EQUATIONS = (
    _Equation("y' = −y", 0, -1, 0),
    _Equation("y' = cos(2t + 1)", 1, 0, 0),
    _Equation("y' = −y²", 0, 0, -1),
    _Equation("y' = cos(2t + 1) − y", 1, -1, 0),
    _Equation("y' = cos(2t + 1) − y²", 1, 0, -1),
    _Equation("u' = cos(2t + 1) − v², v' = cos(2t + 1) − u²", 1, 0, -1, (0.8, -0.5)),
)


@dataclass(frozen=True, eq=False)
class Schoolbook(System):
    number: int  # among `EQUATIONS`

    def f(self, t: float, y: Array) -> Array:
        terms, other = EQUATIONS[self.number], y[::-1]
        return terms.clock * np.cos(2 * t + 1) + (terms.linear + terms.square * other) * other

    def jacobian(self, t: float, y: Array) -> Array:
        terms = EQUATIONS[self.number]
        return np.diag(terms.linear + 2 * terms.square * y)[::-1].copy()

    def dfdt(self, t: float, y: Array) -> Array:
        return np.full(len(y), -2 * EQUATIONS[self.number].clock * np.sin(2 * t + 1))


def opening(card: OdeCard, run: OdeRun) -> OdeRun:
    """No longer than the system's fastest motion, so that errors follow their order."""
    start = float(run.times[0])
    whole = float(run.times[-1]) - start
    fastest = np.abs(run.system.jacobian(start, run.y0)).sum(axis=1).max()
    span = min(abs(whole), LONGEST, 1 / (fastest or 1))
    return _over(card, run, math.copysign(span, whole), STEPS)


def _over(card: OdeCard, run: OdeRun, span: float, steps: int) -> OdeRun:
    times = run.times[0] + np.linspace(0, span, steps + 1)
    return either(card, run.system, run.y0, times, alone=True)


def truth(card: OdeCard, run: OdeRun) -> Truth:
    true = load.reference(_on_scipy(card, run))
    return lambda solution: true


def _on_scipy(card: OdeCard, run: OdeRun) -> OdeRun:
    return replace(
        run,
        engine="ode-dop853",
        rtol=REFERENCE_TOLERANCE,
        atol=REFERENCE_TOLERANCE,
        most_calls=REFERENCE_CALLS,
        may_fail=False,
    )


def glimpses(card: OdeCard, run: OdeRun, findings: Collection[str]) -> Iterator[Glimpse]:
    span = float(run.times[-1] - run.times[0])
    if card.adaptive and "manufactured/cost" in findings:
        # Its cure takes longer steps, and so errs more. Only finishing can tell the two apart.
        tolerance = max(GLIMPSE_STEP ** estimate_power(card), tightest(card))
        yield _brief_control(card, run.system, run.y0, run.times[0], span, tolerance)
        return
    if card.adaptive:
        yield _brief_control(card, run.system, run.y0, run.times[0], span, LOOSEST)
        if not isinstance(run.system, Schoolbook):  # its opening may be too tame to need a method
            y0 = np.array(EQUATIONS[-1].y0)
            yield _brief_control(card, Schoolbook(len(EQUATIONS) - 1), y0, 0, LONGEST, LOOSEST)
        return
    step = span * min(2 ** (-GLIMPSE_BITS / (card.order or 1)), 1 / STEPS)
    steps = STEPS if card.hidden_state else GLIMPSE_STEPS
    yield Glimpse(_over(card, run, step * steps, steps))


def _brief_control(
    card: OdeCard, system: System, y0: Array, start: float, span: float, tolerance: float
) -> Glimpse:
    """A solver that crawls is stopped, so that an edit which finishes stands out."""
    times = start + span * np.array(GLIMPSE_TIMES)
    most_calls = GLIMPSE_CALLS * (1 + len(y0))
    return Glimpse(controlled(card, system, y0, times, tolerance, most_calls=most_calls))


def trial(card: OdeCard, run: OdeRun) -> Trial:
    span = float(run.times[-1] - run.times[0])
    refinements = REFINEMENTS[:1] if card.adaptive else REFINEMENTS
    own = [_over(card, run, span, STEPS * finer) for finer in refinements]

    def judge(answers: Sequence[OdeSolution]) -> Check:
        true, *seen = answers
        size = max(float(np.abs(true.y).max()), 1)
        errors = []
        for each, finer in zip(seen, refinements, strict=True):
            errors.append(float(np.abs(each.y[::finer] - true.y).max()))
        sentence = f"Over a span of {amount(span)}, the solution is off by {amount(errors[0])}"
        limit = size * rounding(card, own[-1].steps)
        if card.adaptive:
            limit += size * TOLERANCES * promised(card, own[0])
            sentence += f" {own[0].where}."
        else:
            order, finer = card.order or 1, refinements[-1]
            limit += errors[0] / finer ** (order - ORDER_SHORT_BY)
            sentence += (
                f" in {STEPS} steps, and by {amount(errors[-1])} in {STEPS * finer}. "
                f"At order {order} that would be about {amount(errors[0] / finer**order)}."
            )
        return Check(
            outcome="pass" if errors[-1] <= limit else "fail",
            measured=errors[-1],
            limit=limit,
            limit_origin="convention",
            message=sentence,
        )

    return Trial("case", describe(run), [_on_scipy(card, own[0]), *own], judge)


def changes(card: OdeCard, run: OdeRun) -> Iterator[Change]:
    start = float(run.times[0])
    span = math.copysign(LONGEST, run.times[-1] - start)
    simpler = run.system.number if isinstance(run.system, Schoolbook) else len(EQUATIONS)
    for number, equation in enumerate(EQUATIONS[:simpler]):
        changed = replace(run, system=Schoolbook(number), y0=np.array(equation.y0))
        yield Change(_over(card, changed, span, STEPS), f"on {equation.text}")
    if start:
        yield Change(replace(run, times=run.times - start), "with a start at t = 0")
    if span < 0:
        yield Change(replace(run, times=2 * start - run.times), "when time runs forward")


def describe(run: OdeRun) -> str:
    text = f"a system of {count(len(run.y0), 'component')}"
    if isinstance(run.system, Schoolbook):
        text = EQUATIONS[run.system.number].text
    if run.times[0]:
        text += f", from t = {amount(run.times[0])}"
    if run.times[-1] < run.times[0]:
        text += ", backward in time"
    return text


def parameters(run: OdeRun) -> dict[str, str]:
    start = ", ".join(f"{value:.4g}" for value in run.y0[:LISTED])
    if len(run.y0) > LISTED:
        start += f" and {len(run.y0) - LISTED} more"
    return {
        "y0": start,
        "times": f"{len(run.times):,} from {run.times[0]:.6g} to {run.times[-1]:.6g}",
        "rtol, atol": f"{run.rtol:.3g}, {run.atol:.3g}",
    }


def figure(run: OdeRun, solution: OdeSolution, reference: OdeSolution) -> Figure:
    errors = solution.y - reference.y
    component = int(np.abs(np.nan_to_num(errors)).max(axis=0).argmax())
    times = plottable(run.times)
    seen, true = plottable(solution.y[:, component]), plottable(reference.y[:, component])
    largest = amount(float(np.abs(errors[:, component]).max()))
    return Figure(
        caption=f"y[{component}] beside the true one. They differ by up to {largest}.",
        x_label="t",
        y_label=f"y[{component}]",
        curves=[
            Curve(label="the solver", x=times, y=seen),
            Curve(label="SciPy's DOP853", x=times, y=true, role="reference"),
        ],
    )


def film(card: OdeCard, run: OdeRun) -> None:
    """A plot shows an equation's solution better."""


def motion(run: OdeRun, solution: OdeSolution, reference: OdeSolution) -> None:
    """There is no film."""
