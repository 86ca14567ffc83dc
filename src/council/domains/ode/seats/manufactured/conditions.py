"""The order conditions, read off the system of rooted trees."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import NDArray

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.floats import ByFormat
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import LOOSEST, controlled, stepped, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.seats.manufactured.transposed import jacobian_trial
from council.domains.ode.singles import singles_hint
from council.domains.ode.trees import Tree, Trees

# Conventions. Correct methods in doubles miss a condition by 1e-13 at most, and a coefficient that
# is typed to seven digits misses it by 1e-8 or more.
EXACT = ByFormat(1e-10, 2e-5)
TYPED = 1e-5  # a smaller miss looks like a coefficient with too few digits
ITERATION_TOLERANCES = 10  # that an iteration may leave, over all steps
FINITE_DIFFERENCES = 5  # so many states at one time show a numerical Jacobian
AGE = 0.25  # of the trees at the start of an adaptive run: some solvers size a first step by y0
FIRST_CALLS = 3  # that may look ahead, to size the first step

_CAUSE = "a wrong coefficient, stage time or stage, or a lower order than the card declares"
_OUTPUT_CAUSE = "a wrong interpolant, or a wrong last step before an output"
_EITHER_CAUSE = f"{_CAUSE}; or else a wrong interpolant"
_MISPLACED_CAUSE = "a driver that does not end its last step at the output time"


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    if card.one_step_order is None:
        reason = "Rooted trees test a one-step method of one order."
        yield Trial.not_applicable("order-conditions", reason)
        return
    order = card.one_step_order
    scene = f"the rooted trees up to order {order}"
    if card.adaptive:
        cases = [TreeCase.adaptive(card, order, np.array([0.0, 1.0]))]
    else:
        cases = [TreeCase.fixed(card, order, steps) for steps in (1, 3)]
    for case in cases:
        yield case.trial(effort, "order-conditions", scene, _CAUSE)


def exactness(card: OdeCard) -> float:
    return EXACT.of(card.numbers) + ITERATION_TOLERANCES * card.tolerance


@dataclass(frozen=True)
class TreeCase:
    card: OdeCard
    system: Trees
    run: OdeRun
    subject: str = "Order"

    @classmethod
    def fixed(cls, card: OdeCard, order: int, steps: int) -> TreeCase:
        system = Trees(order)
        times = np.linspace(0, 1, steps + 1)
        return cls(card, system, stepped(card, system, system.start(), times, record=True))

    @classmethod
    def adaptive(cls, card: OdeCard, order: int, times: Array, subject: str = "Order") -> TreeCase:
        """Long steps show a wrong coefficient best, so the first tolerance is loose."""
        system = Trees(order, AGE)
        loose = controlled(card, system, system.start(), times, LOOSEST, record=True)
        return cls(card, system, loose, subject)

    def trial(self, effort: Effort, id: str, scene: str, cause: str) -> Trial:
        """An adaptive solver that misses, and may iterate, gets a run at a tight tolerance too."""

        def first(solutions: Sequence[OdeSolution]) -> Check | Trial:
            check = self.judge(solutions)
            if check.outcome != "fail":
                return check
            either = _EITHER_CAUSE if self._interpolates(solutions[0]) else cause
            if self.card.adaptive and iterates(self.card, solutions[0]):
                start, tolerance = self.system.start(), tightest(self.card)
                tight = controlled(self.card, self.system, start, self.run.times, tolerance)
                return jacobian_trial(effort, id, scene, [self.run, tight], self.judge, either)
            # That run changes only the words, and a planted fault may be stopped in it.
            locates = self.card.adaptive and effort != "short"
            if locates and not (check.cause or solutions[0].jacobians):
                runs = [self._farther(solutions[0]), self.run]
                return Trial(id, scene, runs, partial(self._located, check), either)
            return jacobian_trial(effort, id, scene, [self.run], self.judge, either)

        return Trial(id, scene, [self.run], first, cause)

    def _interpolates(self, seen: OdeSolution) -> bool:
        """Whether an output may have come from an interpolant."""
        return self.card.adaptive and bool(self.card.dense_order or _oversteps(self.run, seen))

    def _farther(self, seen: OdeSolution) -> OdeRun:
        """A run that goes on, and so hands f the state after the step that reached the end."""
        times = np.array([0, 2 * np.nanmax(seen.log[:, 0], initial=self.run.times[-1])])
        more = {"record": True, "may_fail": True}
        return controlled(self.card, self.system, self.run.y0, times, LOOSEST, **more)

    def _located(self, failure: Check, solutions: Sequence[OdeSolution]) -> Check:
        """Say whether the steps are at fault, or only the outputs."""
        farther, seen = solutions
        late = farther.log[farther.log[:, 0] >= self.run.times[-1]]
        if not self._is_exact(late[:, 0], late[:, 1:]).any():
            return failure
        words = [
            failure.message,
            "Its steps meet the conditions, as the states that it hands to f show. "
            "So the fault is in the outputs.",
        ]
        kept = self._order_kept(seen)
        if kept and not self.card.dense_order and _oversteps(self.run, seen):
            words.append(
                f"If they are interpolated at order {kept}, declare `dense_order: {kept}`."
            )
        return failure.model_copy(update={"message": " ".join(words), "cause": _OUTPUT_CAUSE})

    def _is_exact(self, times: Array, states: Array) -> NDArray[np.bool_]:
        """For each state, whether it is the solution at that time."""
        exact = self.system.exact(times)
        limits = exactness(self.card) * np.maximum(np.abs(exact), 1)
        return np.asarray((np.abs(states - exact) <= limits).all(axis=1))

    def _order_kept(self, seen: OdeSolution) -> int:
        """Up to which the outputs meet every condition."""
        misses, limits = self._misses([seen])
        return self.system.trees[int(np.argmin(misses <= limits))].order - 1

    def _misplaced(self, seen: OdeSolution) -> str:
        """Component 0 has y' = 1, so it shows to which time the last row belongs."""
        row, end = seen.y[-1:], self.run.times[-1]
        own_time = row[:, 0] - self.system.age
        if self.system.order == 1 or not abs(own_time[0] - end) > TYPED:
            return ""
        if not self._is_exact(own_time, row)[0]:
            return ""
        return f"The row for t = {end:g} is the exact solution at t = {own_time[0]:.6g}."

    def judge(self, solutions: Sequence[OdeSolution]) -> Check:
        seen = solutions[0]
        misses, limits = self._misses(solutions)
        beyond = [place for place, miss in enumerate(misses) if not miss <= limits[place]]
        if not beyond:
            worst = int(np.argmax(misses / limits))
            order = self._due_order(seen)
            what = f"{self.subject} {order} holds: its conditions are met to {{}}"
            return Check.against(
                misses[worst], limits[worst], "", "convention", what, signal=seen.motion
            )
        trees = self.system.trees
        lowest = [place for place in beyond if trees[place].order == trees[beyond[0]].order]
        worst = max(lowest, key=lambda place: misses[place])
        failed = [trees[place] for place in lowest]
        misplaced = self._misplaced(seen)
        explanation = self._explanation(failed, trees[worst], misses[worst], seen)
        hint = singles_hint(self.card, seen.y[1:], misses.max())
        return Check(
            outcome="fail",
            measured=misses[worst],
            limit=limits[worst],
            limit_origin="convention",
            message=misplaced or f"{explanation} {hint}".strip(),
            cause=_MISPLACED_CAUSE if misplaced else "",
        )

    def _misses(self, solutions: Sequence[OdeSolution]) -> tuple[Array, Array]:
        """For each tree, its error and its limit."""
        trees, exact = self.system.trees, self.system.exact(self.run.times)
        misses = np.abs(solutions[0].y - exact).max(axis=0)
        limits = np.full(len(trees), exactness(self.card))
        if len(solutions) > 1:
            # An iteration stops at the tolerance. Only a rate that reads no state is met at once.
            reads_state = np.array([bool(tree.children) for tree in trees])
            tight = np.abs(solutions[1].y - exact).max(axis=0)
            misses[reads_state] = tight[reads_state]
            limits[reads_state] += ITERATION_TOLERANCES * tightest(self.card)
        due = self._due_order(solutions[0])
        misses[[tree.order > due for tree in trees]] = 0
        return misses, limits

    def _due_order(self, seen: OdeSolution) -> int:
        """A solver that steps past the end gives its last row from the interpolant."""
        if self.card.dense_order and _oversteps(self.run, seen):
            return min(self.system.order, self.card.dense_order)
        return self.system.order

    def _explanation(self, failed: list[Tree], worst: Tree, miss: float, seen: OdeSolution) -> str:
        where = ""
        if all(tree.reads_clock for tree in failed):
            where = " only where f reads t"
        words = [f"{self.subject} {worst.order} fails{where}:"]
        if self.card.adaptive or self.run.steps > 1:  # only one whole step shows the miss itself
            words.append(f"the condition {worst.condition} is missed, for an error of {miss:.2g}.")
        else:
            words.append(f"the condition {worst.condition} is missed by {miss:.2g}.")
        if miss < TYPED and not self.card.adaptive:
            digits = round(-math.log10(miss))
            words.append(f"That is as if a coefficient were right to about {digits} digits.")
        elif miss < TYPED and worst.order <= 2:
            words.append("That is as if a coefficient were right only in its first digits.")
        if not (seen.jacobians or self.card.stability):  # an iteration's first guess would mislead
            words.append(self._stray_stage(seen))
        return " ".join(filter(None, words))

    def _stray_stage(self, seen: OdeSolution) -> str:
        if self.card.adaptive:
            return stray_call(self.system, seen)
        call = _first_stray(self.system, seen)
        if call is None or self.run.steps > 1:
            return ""
        time, weights = seen.log[call, 0], seen.log[call, 1] - self.system.age
        return (
            f"Stage {call + 1} is at {_stage_time(time)}, "
            f"but its weights sum to {_fraction(weights)}."
        )


def _first_stray(system: Trees, seen: OdeSolution) -> int | None:
    """Component 0 has y' = 1, so at each call it shows what that stage's weights sum to."""
    times, sums = seen.log[:, 0], seen.log[:, 1] - system.age
    stray = np.flatnonzero(np.abs(times - sums) > TYPED)
    return int(stray[0]) if len(stray) else None


def stray_call(system: Trees, seen: OdeSolution) -> str:
    """A sentence on the first call of f whose time is not that of its state, if there is one."""
    call = _first_stray(system, seen)
    if call is None:
        return ""
    time, reached = seen.log[call, 0], seen.log[call, 1] - system.age
    digits = 4
    while f"{time:.{digits}g}" == f"{reached:.{digits}g}":
        digits += 1
    return (
        f"Call {call + 1} of f is at t = {time:.{digits}g}, but the weights of that stage "
        f"bring the state to t = {reached:.{digits}g}."
    )


def iterates(card: OdeCard, seen: OdeSolution) -> bool:
    """Whether it may solve equations by iteration. Only a Rosenbrock method asks for df/dt."""
    if seen.dfdts:
        return False
    states_at_one_time = np.unique(np.unique(seen.log, axis=0)[:, 0], return_counts=True)[1]
    differences = states_at_one_time.max(initial=0) >= FINITE_DIFFERENCES
    return bool(seen.jacobians or card.stability or differences)


def _oversteps(run: OdeRun, seen: OdeSolution) -> bool:
    return bool((seen.log[FIRST_CALLS:, 0] > run.times[-1] * (1 + TYPED)).any())


def _stage_time(share: float) -> str:
    names = {"0": "t", "1": "t + h"}
    return names.get(_fraction(share), f"t + {_fraction(share)} h")


def _fraction(value: float) -> str:
    if not math.isfinite(value):
        return str(value)
    near = Fraction(value).limit_denominator(100)
    return str(near) if abs(near - value) < TYPED / 100 else f"{value:.6g}"
