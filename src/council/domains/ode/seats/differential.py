"""Seat 7: on problems with no closed form, the solver must converge to two foreign engines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Effort, Seat, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import channels, controlled, promised, stepped, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.study import OdeStudy
from council.domains.ode.system import System
from council.domains.ode.systems import Lorenz96, VanDerPol

RING = {"short": 7, "standard": 40, "thorough": 300}  # components
REFERENCE_TOLERANCE = 1e-12
REFERENCE_CALLS = 1_000_000
# Conventions, for the stiff oscillator. It creeps along its slow branch, from x = 2 to about 1.6.
DAMPING = ByFormat(1000.0, 30.0)
STIFF_STEPS, STIFF_ERROR = 64, 0.02  # a stable method of order 1 errs by 0.002
STIFF_TOLERANCE, STIFF_TOLERANCES = 1e-5, 1000


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    oscillator, y0 = VanDerPol(damping=0.8, drive=1.5), np.array([1.1, -0.4])
    yield _converges(card, effort, "a driven van der Pol oscillator", oscillator, y0, 2.6)
    size = RING[effort]
    y0 = np.random.default_rng(96).uniform(-1, 1.5, size)
    yield _converges(card, "short", f"Lorenz's ring of {size} components", Lorenz96(size), y0, 0.9)
    yield _stiff(card)


def _foreign(run: OdeRun, engine: str, times: Array) -> OdeRun:
    tight = {"rtol": REFERENCE_TOLERANCE, "atol": REFERENCE_TOLERANCE, "may_fail": False}
    return replace(run, engine=engine, times=times, most_calls=REFERENCE_CALLS, **tight)  # type: ignore[arg-type]


def _converges(
    card: OdeCard, effort: Effort, scene: str, system: System, y0: Array, end: float
) -> Trial:
    study = OdeStudy.of(card, effort, system, y0, end)
    foreign = [_foreign(study.runs[0], engine, study.times) for engine in card.REFERENCES]

    def judge(study: OdeStudy, solutions: Sequence[OdeSolution]) -> Check:
        first, second, *own = solutions
        errors = study.rows(own) - first.y
        between_engines = float(np.abs(first.y - second.y).max())
        what = "it differs from SciPy's DOP853 and LSODA by {}"
        return study.vanishes(errors, what, own[-1].motion, between_engines)

    cause = "f is scaled, or read at the wrong time or state, or some components are mishandled"
    return study.trial("scipy", scene, judge, cause, beside=foreign)


def _stiff(card: OdeCard) -> Trial:
    if not card.stability:
        return Trial.not_applicable("scipy-stiff", "The card claims no `stability`.")
    damping = DAMPING.of(card.numbers)
    system, end = VanDerPol(damping, drive=0), damping / 2
    y0 = np.array([2, -2 / (3 * damping)])  # on the slow branch
    if card.adaptive:
        tolerance = max(STIFF_TOLERANCE, tightest(card))
        run = controlled(card, system, y0, np.linspace(0, 1, 5), tolerance)
        run = replace(run, times=end * run.times)
        limit = min(STIFF_TOLERANCES * promised(card, run), STIFF_ERROR)
    else:
        newton = max(1e-9, 100 * card.epsilon)
        run = stepped(
            card, system, y0, np.linspace(0, end, STIFF_STEPS + 1), rtol=newton, atol=newton
        )
        limit = STIFF_ERROR

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        theirs, own = solutions
        gap = float(np.abs(own.y - theirs.y).max())
        what = f"On a stiff oscillator {run.where} it differs from LSODA by {{}}"
        return Check.against(gap, limit, "", "convention", what, signal=own.motion)

    cause = "an iteration that is not Newton's, or a Jacobian that is wrong or never renewed"
    scene = f"van der Pol's oscillator with a damping of {damping:g}"
    return Trial("scipy-stiff", scene, [_foreign(run, "ode-lsoda", run.times), run], judge, cause)


SEAT = Seat(
    name="differential",
    question="Does it converge to the same solution as foreign integrators?",
    blind_spot="A lost order, and a mistake that both sides share.",
    plan=plan,
    families=("rate", "drag", "late-clock", "component-bias"),
    channels=channels("scipy", "odepack"),
    domain="ode",
)
