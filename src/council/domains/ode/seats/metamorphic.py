"""Seat 2: one problem, posed in two ways, must have one answer. No true solution is needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Effort, Seat, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import (
    LOOSEST,
    channels,
    either,
    estimate_power,
    promised,
    rounding,
    stepped,
)
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.system import Affine, Joined, Linear, Retimed
from council.domains.ode.systems import Lorenz96, Pair

SCENE = "a forced nonlinear pair"
STEPS, ADAPTIVE_ROWS = 16, 2  # over one unit of time
SINGLE_SPAN = 3.0  # of y' = −y: long enough for an unchecked step to grow
# Here a comparison of times that is relative, as in `isclose`, takes the start for the end.
FAR_SHIFT = 1e6
SHIFTS = ByFormat((-10.0, -1.0, 1000.0, FAR_SHIFT), (-10.0, -1.0))  # singles are coarse at t = 1000
LONG_RUN = {"short": 64, "standard": 6000, "thorough": 70_000}  # steps

# Conventions. At fixed steps two descriptions give the same numbers, but for rounding and such
# things as a numerical Jacobian, which may take this share of the method's own error.
SHARE_OF_ERROR = 1e-3
# An adaptive solver may choose other steps, so each run has an error of its own.
OWN_ERRORS, TOLERANCES = 10, 30
SPEED = 4  # the most that the pair's rate changes in a unit of time


@dataclass(frozen=True)
class Relations:
    card: OdeCard
    base: OdeRun
    rougher: OdeRun  # its difference from `base` measures the method's own error
    scene: str
    gain: float = 1.0  # from that difference to the error

    @classmethod
    def of(cls, card: OdeCard, base: OdeRun, scene: str) -> Relations:
        if card.adaptive:
            # Loose enough to double the step, or a controller that only doubles it changes nothing.
            power = max(estimate_power(card), (card.order or 0) + 1)
            looser = max(min(2**power * base.rtol, LOOSEST), 3 * base.rtol)
            # An error that follows the tolerance is about half of what this gain makes of it.
            gain = 2 / (looser / base.rtol - 1)
            return cls(card, base, replace(base, rtol=looser, atol=looser), scene, gain)
        return cls(card, base, stepped(card, base.system, base.y0, base.times[::2]), scene)

    def trial(
        self,
        id: str,
        change: str,
        cause: str,
        other: OdeRun,
        back: Callable[[Array], Array] = lambda rows: rows,
    ) -> Trial:
        """`change` opens the sentence, and `back` undoes it on the other run's rows."""

        def judge(solutions: Sequence[OdeSolution]) -> Check:
            rough, base, changed = solutions
            gap = float(np.abs(back(changed.y) - base.y).max())
            own_error = self.gain * float(np.abs(rough.y[-1] - base.y[-1]).max())
            limit = self._limit(other, changed.calls, own_error)
            what = f"{change}, the solution differs by {{}}"
            return Check.against(gap, limit, "", "convention", what, signal=base.motion)

        return Trial(id, self.scene, [self.rougher, self.base, other], judge, cause)

    def _limit(self, other: OdeRun, calls: int, own_error: float) -> float:
        start = abs(other.times[0])
        clock = SPEED * self.card.epsilon * start
        if self.card.adaptive and start >= FAR_SHIFT:
            # Each step rounds the clock by half a last place, and equal steps all round one way.
            # The calls bound the steps. Fixed steps are exact in binary here.
            clock *= calls / 2
        limit = rounding(self.card, 4 * STEPS) + clock
        if self.card.adaptive:
            return limit + OWN_ERRORS * own_error + TOLERANCES * promised(self.card, self.base)
        if start >= FAR_SHIFT:  # a numerical df/dt has an increment that grows with t
            return limit + own_error
        return limit + SHARE_OF_ERROR * own_error

    def clocked(self, start: float, pace: float) -> OdeRun:
        """The base run on a clock that starts at `start`, and runs `pace` times as fast."""
        system = Retimed(self.base.system, -start / pace, 1 / pace, 1 / pace)
        return replace(self.base, system=system, times=start + pace * self.base.times)

    def mapped(self, id: str, change: str, cause: str, matrix: Array, offset: float = 0.0) -> Trial:
        system = Affine(self.base.system, matrix, np.full(len(matrix), offset))
        atol = self.base.atol * np.abs(matrix).max()
        other = replace(self.base, system=system, y0=system.forth(self.base.y0), atol=atol)
        return self.trial(id, change, cause, other, system.back)


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    rows = ADAPTIVE_ROWS if card.adaptive else STEPS
    base = either(card, Pair(), np.array([0.9, 0.5]), np.linspace(0, 1, rows + 1))
    relations = Relations.of(card, base, SCENE)
    yield _repeat(card, base)
    yield from _clocks(relations)
    yield from _variables(relations, effort)
    yield from _signs(card)
    yield from _restarts(relations, effort)


def _repeat(card: OdeCard, base: OdeRun) -> Trial:
    between = either(card, Lorenz96(5), np.linspace(-1, 1, 5), base.times)
    runs = [replace(run, alone=True) for run in (base, between, base)]

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        first, _, again = solutions
        gap = float(np.abs(again.y - first.y).max())
        what = "Asked again after another problem, it answers otherwise by {}"
        return Check.against(gap, 0, "", "exact", what, signal=first.motion)

    return Trial("repeat", SCENE, runs, judge, "state that is kept from one call to the next")


def _clocks(relations: Relations) -> Iterator[Trial]:
    card = relations.card
    cause = (
        "a clock that is assumed to start at zero, or to be positive; "
        "or times that are compared with a relative tolerance, as by `isclose`"
    )
    for start in SHIFTS.of(card.numbers):
        change = f"With the clock started at {start:,.0f} and not at zero"
        yield relations.trial("clock-shift", change, cause, relations.clocked(start, 1))
    cause = "a fixed step, or a threshold in time, where the times given should decide"
    factor = 16 if card.adaptive else 1024  # an adaptive solver may have a first step of its own
    for pace in (factor, 1 / factor):
        change = f"With time in units of {1 / pace:.3g}"
        yield relations.trial("time-units", change, cause, relations.clocked(0, pace))
    if not card.backward:
        yield Trial.not_applicable("backward", "The card does not declare `backward`.")
        return
    cause = "a wrong backward run: a step, a comparison or a stage time that ignores the direction"
    for start in (0, 0.5):
        change = f"Run backward from t = {start:g} on the mirrored problem"
        yield relations.trial("backward", change, cause, relations.clocked(start, -1))


def _variables(relations: Relations, effort: Effort) -> Iterator[Trial]:
    cause = "an index, or a rule that treats one component or one sign apart"
    swap = np.array([[0.0, 1.0], [-1.0, 0.0]])
    yield relations.mapped("relabelling", "With the components exchanged, one negated", cause, swap)
    cause = "a step that is not linear in the stages: a clamp, a threshold or a componentwise rule"
    mixing = np.array([[1.0, 0.5], [-0.25, 0.75]])
    yield relations.mapped("affine", "In mixed and shifted variables", cause, mixing, 0.5)
    yield relations.mapped("affine", "In units 64 times as small", cause, 64 * np.eye(2))
    base, others = relations.base, 6 if effort == "short" else 70
    # They rest, so they leave an adaptive solver's estimate to the pair.
    crowd = Joined(Lorenz96(others), base.system, others)
    y0 = np.append(np.ones(others), base.y0)
    crowded = either(relations.card, crowd, y0, base.times)
    change = f"Beside {others} components that do not touch it"
    cause = "an index or a buffer that does not hold a larger system"
    yield relations.trial("company", change, cause, crowded, lambda rows: rows[:, others:])


def _signs(card: OdeCard) -> Iterator[Trial]:
    """The second component rests, so its error cannot stand in for one whose sign is overlooked.

    Each sign is the base in turn, since a base that errs widely has a wide limit.
    """
    if not card.adaptive:
        return
    cause = "an error norm that overlooks a sign, such as max(e) for max(abs(e))"
    for sign in (1, -1):
        decay = Linear(np.diag([-1.0, 0.0]))
        base = either(card, decay, sign * np.ones(2), np.array([0, SINGLE_SPAN]))
        relations = Relations.of(card, base, "u' = −u, v' = 0")
        yield relations.mapped("relabelling", "With u and v negated", cause, -np.eye(2))


def _restarts(relations: Relations, effort: Effort) -> Iterator[Trial]:
    card = relations.card
    if card.hidden_state or card.adaptive:
        reason = "It carries a history or a step size, so a restart is another run."
        yield Trial.not_applicable("restart", reason)
        return
    for steps in dict.fromkeys([STEPS, LONG_RUN[effort]]):
        times = np.arange(steps + 1) / STEPS
        yield _restart(card, stepped(card, Pair(), Pair().start(), times))


def _restart(card: OdeCard, whole: OdeRun) -> Trial:
    at = whole.steps - STEPS // 2
    cause = "a step that needs more than t and y; if that is meant, declare `hidden_state`"

    def resume(solutions: Sequence[OdeSolution]) -> Trial:
        tail = stepped(card, whole.system, solutions[0].y[at], whole.times[at:])
        return Trial("restart", SCENE, [whole, tail], judge, cause)

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        first, second = solutions
        gap = float(np.abs(second.y - first.y[at:]).max())
        limit = rounding(card, 4 * STEPS) + SPEED * card.epsilon * whole.times[-1]
        what = f"Restarted from its own state after {at:,} steps, it differs by {{}}"
        return Check.against(gap, limit, "", "convention", what, signal=second.motion)

    return Trial("restart", SCENE, [whole], resume, cause)


SEAT = Seat(
    name="metamorphic",
    question="Does one problem, posed in two ways, get one answer?",
    blind_spot="An error that every description shares, such as a wrong coefficient.",
    plan=plan,
    families=("leaked-state", "clock-origin", "component-bias"),
    channels=channels(),
    domain="ode",
)
