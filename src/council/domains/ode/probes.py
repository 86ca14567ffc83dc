"""The labeller's problems. They are frozen: a change here changes what counts as a fault.

At fixed steps, an item is faulty where it lies ten rounding bounds from its parent. An adaptive
solver may choose its steps freely. So there an item is faulty where its true error is ten times its
parent's, or it calls f four times as often.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import MARGIN, Comparison, Difference, Probe, Promise
from council.contract.solver import Solver
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import LOOSEST, controlled, rounding, stepped, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.system import Solved
from council.domains.ode.systems import LimitCycle

STEPS = 24
WASTE = 4  # a convention. From ten times, a mutant is stopped, and counts as crashed
STIFFNESS = 2000.0


@dataclass(frozen=True, eq=False)
class Chain(Solved):
    """Each component follows the one before, at its own rate, and a pulse drives the first."""

    rates: Array
    sharpness: float  # of the pulse, at t = 0.9

    def _chosen(self, t: Array | float, derivative: int) -> Array:
        """The exact motion, or its first or second derivative."""
        phases = np.add.outer(1.5 * np.asarray(t), self._offsets)
        motion = 1.5**derivative * np.cos(phases + derivative * math.pi / 2) / 2
        turn = np.tanh(self.sharpness * (np.asarray(t) - 0.9))
        bend = np.logaddexp(2 * self.sharpness * (np.asarray(t) - 0.9), 0) / self.sharpness
        motion[..., -1] += (bend, 1 + turn, self.sharpness * (1 - turn**2))[derivative] / 2
        return motion

    def exact(self, t: Array) -> Array:
        return self._chosen(t, 0)

    def f(self, t: float, y: Array) -> Array:
        """As from `_chosen`, but in scalars where it can be, since each mutant calls it often."""
        phases = 1.5 * t + self._offsets
        behind, rate = y - 0.5 * np.cos(phases), -0.75 * np.sin(phases)
        turn = self.sharpness * (t - 0.9)
        bend = (abs(turn) + turn + math.log1p(math.exp(-2 * abs(turn)))) / self.sharpness
        behind[-1] -= bend / 2
        rate[-1] += (1 + math.tanh(turn)) / 2
        return self._matrix @ behind + rate

    @cached_property
    def _offsets(self) -> Array:
        return np.arange(len(self.rates), dtype=float)

    @cached_property
    def _matrix(self) -> Array:
        return np.diag(self.rates[1:] / 2, -1) - np.diag(self.rates)

    def jacobian(self, t: float, y: Array) -> Array:
        return self._matrix.copy()

    def dfdt(self, t: float, y: Array) -> Array:
        return self._chosen(t, 2) - self.jacobian(t, y) @ self._chosen(t, 1)


@dataclass(frozen=True, eq=False)
class Powers(Solved):
    """(1 + t)^k up to a degree: each as a quadrature, and each from the power before."""

    degree: int

    def exact(self, t: Array) -> Array:
        return np.tile(np.power.outer(1 + t, np.arange(1, self.degree + 1)), 2)

    def f(self, t: float, y: Array) -> Array:
        k = np.arange(1, self.degree + 1)
        return np.append(k * (1 + t) ** (k - 1), k * np.append(1, y[self.degree : -1]))

    def jacobian(self, t: float, y: Array) -> Array:
        return np.diag(np.append(np.zeros(self.degree), np.arange(2, self.degree + 1)), -1)

    def dfdt(self, t: float, y: Array) -> Array:
        k = np.arange(1, self.degree + 1)
        return np.append(k * (k - 1) * (1 + t) ** (k - 2.0), 0 * k)


def probes(card: OdeCard) -> Iterator[Probe]:
    cycle = LimitCycle(growth=0.6, spin=1.7, chirp=0.8, radius=0.55)
    smooth = Chain(np.linspace(0.5, 1.5, 5), sharpness=1.0)
    cases: list[tuple[Solved, float, float]] = [(cycle, -0.7, 0.8), (smooth, 1.3, 2.9)]
    if card.backward:
        cases.append((cycle, 0.6, -0.4))
    if card.stability:
        cases.append((Chain(np.array([1.0, STIFFNESS / 30, STIFFNESS]), sharpness=1.0), 0, 1.5))
    if card.adaptive:
        cases.append((Chain(np.array([0.3, 0.2]), sharpness=300.0), 0, 1.5))
    for system, start, end in cases:
        run = _run(card, system, start, end)
        against = _by_error if card.adaptive else _by_distance
        yield Probe((run,), partial(against, card, run))


def _run(card: OdeCard, system: Solved, start: float, end: float) -> OdeRun:
    if not card.adaptive:
        return stepped(card, system, system.start(start), np.linspace(start, end, STEPS + 1))
    times = start + (end - start) * np.linspace(0, 1, 8) ** 1.3
    return controlled(card, system, system.start(start), times, tightest(card))


def _by_distance(card: OdeCard, run: OdeRun, parents: Sequence[OdeSolution]) -> Comparison:
    def compare(solutions: Sequence[OdeSolution]) -> Difference:
        gap = float(np.abs(solutions[0].y - parents[0].y).max())
        return Difference(gap, gap > MARGIN * rounding(card, run.steps))

    return compare


def _by_error(card: OdeCard, run: OdeRun, parents: Sequence[OdeSolution]) -> Comparison:
    (parent,) = parents
    allowed = MARGIN * max(run.error_of(parent), run.rtol)

    def compare(solutions: Sequence[OdeSolution]) -> Difference:
        (seen,) = solutions
        wrong = run.error_of(seen) > allowed
        wasteful = seen.calls > WASTE * parent.calls
        return Difference(float(np.abs(seen.y - parent.y).max()), bool(wrong or wasteful))

    return compare


def promises(card: OdeCard) -> Iterator[Promise]:
    """Step control can hide a lost order, so an adaptive solver must stay exact on polynomials."""
    if not (card.adaptive and card.one_step_order):
        return
    system = Powers(min(card.one_step_order, card.dense_order or card.one_step_order))
    run = controlled(card, system, system.start(), np.array([0, 0.3, 0.5]), LOOSEST)
    yield Promise(partial(_is_exact, system, replace(run, alone=True)))


def _is_exact(system: Solved, run: OdeRun, solver: Solver) -> bool:
    error = np.abs(solver.solve(run).y / system.exact(run.times) - 1).max()
    return bool(error <= MARGIN * rounding(solver.card, run.steps))
