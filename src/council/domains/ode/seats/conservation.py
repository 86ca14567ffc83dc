"""Seat 6: what the equation keeps, the solver must keep: invariants, rest, area and boundedness."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Effort, Seat, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import channels, either, rounding, stepped
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.singles import with_singles_hint
from council.domains.ode.study import OdeStudy
from council.domains.ode.system import Linear
from council.domains.ode.systems import Lorenz96, Pendulum, Reactions

STEPS = 32
# The rest are conventions.
ITERATION_TOLERANCES = 10  # by which an iteration may move a linear invariant
NUDGE = ByFormat(1e-4, 1e-2)  # for central differences: its square and rounding over it are small
AREA = ByFormat(1e-6, 2e-3)  # correct methods were seen at 1e-8, and RK4 is at 2e-4
FARTHEST = ByFormat(1e8, 1e3)  # |z|, out to which stability is tested
NEWTON = ByFormat(1e-7, 1e-3)  # the rounding of f is |z| times a last place
GROWTH = ByFormat(1e-5, 1e-2)  # in one step
MULTISTEP_STEPS, MULTISTEP_GROWTH = 160, 10.0  # a start may overshoot, but must not grow on
LEFT_OVER = ByFormat(1e-3, 5e-2)  # by an L-stable method at the farthest z


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    yield _linear_invariant(card)
    yield _rest(card)
    yield _energy(card, effort)
    yield _symplectic(card)
    yield from _stability(card)


def _times(card: OdeCard) -> Array:
    return np.linspace(0, 1, 5 if card.adaptive else STEPS + 1)


def _allowance(card: OdeCard, run: OdeRun) -> float:
    return rounding(card, run.steps) + ITERATION_TOLERANCES * run.rtol


def _linear_invariant(card: OdeCard) -> Trial:
    run = either(card, Reactions(), np.array([1.0, 0.9, 0.3, 0.2]), _times(card))

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        (seen,) = solutions
        drift = float(np.abs((seen.y - run.y0) @ Reactions.WEIGHTS).max())
        limit = _allowance(card, run) * Reactions.WEIGHTS.max()
        what = "The total mass, which any sum of stages keeps, drifts by {}"
        check = Check.against(drift, limit, "", "convention", what, signal=seen.motion)
        return with_singles_hint(check, card, seen.y[1:], drift / Reactions.WEIGHTS.max())

    cause = "components that get different weights, or a term that does not come from f"
    return Trial("linear-invariant", "four reacting species", [run], judge, cause)


def _rest(card: OdeCard) -> Trial:
    ring, still = Lorenz96(4), np.ones(4)
    runs = [either(card, ring, y0, _times(card)) for y0 in (still + np.eye(4)[0], still)]

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        disturbed, seen = solutions
        drift = float(np.abs(seen.y - still).max())
        what = "From a state where f is zero, it moves by {}"
        limit = rounding(card, STEPS)
        return Check.against(drift, limit, "", "convention", what, signal=disturbed.motion)

    cause = "weights of past states that do not sum to 1, or an error estimate of zero mishandled"
    return Trial("rest", "a ring at its equilibrium", runs, judge, cause)


def _energy(card: OdeCard, effort: Effort) -> Trial:
    y0 = np.array([1.2, 0.6])
    study = OdeStudy.of(card, effort, Pendulum(), y0, end=2.7)

    def judge(study: OdeStudy, solutions: Sequence[OdeSolution]) -> Check:
        drifts = Pendulum.energy(study.rows(solutions)) - Pendulum.energy(y0)
        return study.vanishes(drifts, "the energy drifts by {}", solutions[-1].motion)

    return study.trial("energy", "a pendulum", judge, "a term that does not come from f")


def _symplectic(card: OdeCard) -> Trial:
    if not card.symplectic:
        return Trial.not_applicable("symplectic", "The card does not declare `symplectic`.")
    nudge, centre, times = NUDGE.of(card.numbers), np.array([0.4, 0.7]), np.array([0, 0.5])
    starts = centre + nudge * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    runs = [stepped(card, Pendulum(), y0, times) for y0 in starts]

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        ends = np.array([solution.y[-1] for solution in solutions])
        area = np.linalg.det((ends[:2] - ends[2:]) / (2 * nudge))
        limit = AREA.of(card.numbers) + card.tolerance / nudge
        what = "The card declares `symplectic`, and one step of 0.5 changes areas by a share of {}"
        return Check.against(
            abs(area - 1), limit, "", "convention", what, signal=solutions[0].motion
        )

    cause = "a method that is not symplectic, or an iteration that stops too soon"
    return Trial("symplectic", "a pendulum", runs, judge, cause)


def _stability(card: OdeCard) -> Iterator[Trial]:
    """On y' = λy at h = 1, so that z = λ. Each z is a block of two components."""
    reason = "The card does not claim it for a method with fixed steps."
    farthest = FARTHEST.of(card.numbers)
    if card.adaptive or card.stability not in ("A", "L"):
        yield Trial.not_applicable("a-stability", reason)
    else:
        axis = 1j * np.array([0.1, 0.3, 0.6, 1.0, 1.5, 2.2, 3.5, 6, 10])
        beyond = np.outer(np.geomspace(30, farthest, 4), [1j, -1, -0.6 + 0.8j]).ravel()
        for points in (np.append(axis, [-1.3, -3.1, -10]), beyond):
            yield _bounded(card, points)
    if card.adaptive or card.stability != "L":
        yield Trial.not_applicable("l-stability", reason)
    else:
        yield _damped(card, farthest)


def _test_equation(card: OdeCard, points: Array, steps: int) -> OdeRun:
    matrix: Array = np.kron(np.diag(points.real), np.eye(2)).astype(float)
    matrix += np.kron(np.diag(points.imag), [[0, -1], [1, 0]])
    y0, newton = np.tile([0.6, 0.8], len(points)), NEWTON.of(card.numbers)
    times = np.arange(steps + 1.0)
    return stepped(card, Linear(matrix), y0, times, rtol=newton, atol=newton, may_fail=True)


def _sizes(solution: OdeSolution) -> Array:
    """Of each block at the end. Each starts at 1."""
    return np.hypot(*solution.y[-1].reshape(-1, 2).T)


def _broken(claim: str, solution: OdeSolution) -> Check:
    what = f"broke: {solution.failure}" if solution.failure else "blew up"
    return Check(outcome="fail", message=f"The card claims {claim}, but on y' = λy it {what}.")


def _bounded(card: OdeCard, points: Array) -> Trial:
    steps, limit = 1, 1 + GROWTH.of(card.numbers)
    if card.hidden_state:
        steps, limit = MULTISTEP_STEPS, MULTISTEP_GROWTH
    run = _test_equation(card, points, steps)

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        (seen,) = solutions
        if not seen.finite:
            return _broken("A-stability", seen)
        sizes = _sizes(seen)
        z = points[sizes.argmax()]
        span = f"{steps} steps" if steps > 1 else "one step"
        what = f"The card claims A-stability. At hλ = {z:z.3g}, |y| goes from 1 to {{}} in {span}"
        live = np.inf if seen.motion else 0
        return Check.against(sizes.max(), limit, "", "convention", what, signal=live)

    cause = "a method that is not A-stable, or an iteration that is not Newton's"
    return Trial("a-stability", "y' = λy in the left half-plane", [run], judge, cause)


def _damped(card: OdeCard, farthest: float) -> Trial:
    run = _test_equation(card, np.array([-farthest + 0j]), 16 if card.hidden_state else 1)

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        (seen,) = solutions
        if not seen.finite:
            return _broken("L-stability", seen)
        what = f"The card claims L-stability. At hλ = {-farthest:.0g}, a share of {{}} is left"
        limit = LEFT_OVER.of(card.numbers)
        return Check.against(_sizes(seen)[0], limit, "", "convention", what, signal=1)

    cause = "a method that is not L-stable, such as the trapezoidal rule"
    return Trial("l-stability", "y' = λy far out on the negative axis", [run], judge, cause)


SEAT = Seat(
    name="conservation",
    question="Does it keep what the equation keeps, and stay as stable as it claims?",
    blind_spot="A wrong pace along the right path.",
    plan=plan,
    families=("drag", "component-bias"),
    channels=channels(),
    domain="ode",
)
