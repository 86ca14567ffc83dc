"""Faults that can be planted in any integrator by wrapping it, and the referee's decoys.

Sizes are relative. The problems have solutions, rates and spans of about 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import FROZEN, Decoy, Fault
from council.contract.wrapper import Wrapper
from council.domains.ode.card import OdeCard
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.system import Misreported, Retimed, System

Make = Callable[[float], Wrapper]  # from a size
GOLDEN = 0.618  # the fractions of its multiples spread evenly from 0 to 1


@dataclass(frozen=True, eq=False)
class Disturbed(System):
    """`gains f - damping y + source`"""

    inner: System
    gains: Array
    damping: float = 0.0
    source: float = 0.0

    def f(self, t: float, y: Array) -> Array:
        return self.gains * self.inner.f(t, y) - self.damping * y + self.source

    def jacobian(self, t: float, y: Array) -> Array:
        return self.gains[:, None] * self.inner.jacobian(t, y) - self.damping * np.eye(len(y))

    def dfdt(self, t: float, y: Array) -> Array:
        return self.gains * self.inner.dfdt(t, y)


def faults(card: OdeCard) -> list[Fault]:
    return [
        Fault(family, name, text, partial(_ignoring_card, make))
        for family, name, text, make in _every(card)
    ]


def _ignoring_card(make: Make, card: OdeCard, size: float) -> Wrapper:
    return make(size)


def _every(card: OdeCard) -> Iterator[tuple[str, str, str, Make]]:
    yield "rate", "f", "f too large by {}", partial(_gained, slice(None))
    yield "rate", "step", "each step too long by {}", _hasty
    yield "drag", "damping", "a stray term of -{} y", partial(_stray, "damping")
    yield "drag", "source", "a stray rate of {}", partial(_stray, "source")
    yield "late-clock", "late", "f reads t late by {}", _late
    yield "late-clock", "slow", "the t that f reads runs slow by {}", _slow
    yield "clock-origin", "start", "{} of the starting time is lost from t", partial(_origin, float)
    text = "t is off by {} where it starts below zero"
    yield "clock-origin", "negative", text, partial(_origin, lambda start: float(start < 0))
    yield "component-bias", "first", "the first rate too large by {}", partial(_gained, slice(1))
    last = slice(-1, None)
    yield "component-bias", "last", "the last rate too large by {}", partial(_gained, last)
    yield "coarse-numbers", "rint", "outputs rounded to {}", partial(_coarse, np.rint)
    yield "coarse-numbers", "floor", "outputs rounded down to {}", partial(_coarse, np.floor)
    yield "coarse-numbers", "start", "the start rounded to {}", _coarse_start
    yield "dead-zone", "flush", "outputs below {} are flushed to zero", _flush
    yield "leaked-state", "end", "{} of the last run's end stays in the start", _leak
    yield "leaked-state", "calls", "a start off by up to {}, by the count of calls", _aging
    if card.stability:
        yield "wrong-jacobian", "gain", "the Jacobian too large by {}", _strong_jacobian
        yield "wrong-jacobian", "transposed", "{} of the Jacobian is transposed", _turned_jacobian


def _posing(change: Callable[[OdeRun], System]) -> Wrapper:
    return Wrapper(lambda run: replace(run, system=change(run)))


def _reading(change: Callable[[Array], Array]) -> Wrapper:
    def after(asked: OdeRun, given: OdeRun, solution: OdeSolution) -> OdeSolution:
        return replace(solution, y=change(solution.y))

    return Wrapper(after=after, reads_only=True)


def _gained(components: slice, size: float) -> Wrapper:
    def change(run: OdeRun) -> System:
        gains = np.ones(len(run.y0))
        gains[components] += size
        return Disturbed(run.system, gains)

    return _posing(change)


def _stray(term: str, size: float) -> Wrapper:
    return _posing(lambda run: Disturbed(run.system, np.ones(len(run.y0)), **{term: size}))


def _hasty(size: float) -> Wrapper:
    return _posing(lambda run: Retimed(run.system, -size * run.times[0], 1 + size, 1 + size))


def _late(size: float) -> Wrapper:
    return _posing(lambda run: Retimed(run.system, origin=-size))


def _slow(size: float) -> Wrapper:
    return _posing(lambda run: Retimed(run.system, size * run.times[0], 1 - size))


def _origin(lost: Callable[[float], float], size: float) -> Wrapper:
    return _posing(lambda run: Retimed(run.system, origin=-size * lost(run.times[0])))


def _coarse(rounded: Callable[[Array], Array], size: float) -> Wrapper:
    return _reading(lambda y: rounded(y / size) * size)


def _coarse_start(size: float) -> Wrapper:
    return Wrapper(lambda run: replace(run, y0=np.trunc(run.y0 / size) * size))


def _flush(size: float) -> Wrapper:
    return _reading(lambda y: np.where(np.abs(y) < size, 0, y))


def _leak(size: float) -> Wrapper:
    last = np.zeros(())

    def after(asked: OdeRun, given: OdeRun, solution: OdeSolution) -> OdeSolution:
        last[...] = np.nan_to_num(solution.y[-1, 0]).clip(-1, 1)
        return solution

    return Wrapper(lambda run: replace(run, y0=run.y0 + size * last), after)


def _aging(size: float) -> Wrapper:
    calls = np.zeros(())

    def before(run: OdeRun) -> OdeRun:
        calls[...] += 1
        return replace(run, y0=run.y0 * (1 - size * (calls * GOLDEN % 1)))

    return Wrapper(before)


def _strong_jacobian(size: float) -> Wrapper:
    return _posing(lambda run: Misreported(run.system, 1 + size, 0))


def _turned_jacobian(size: float) -> Wrapper:
    return _posing(lambda run: Misreported(run.system, 1 - size, size))


def decoys(card: OdeCard) -> dict[str, Decoy]:
    stopped = _posing(lambda run: Retimed(run.system, run.times[0], pace=0))
    short = _posing(lambda run: Retimed(run.system, 0.3 * run.times[0], 0.7, 0.7))
    return {
        FROZEN: Decoy("never leaves the start", _reading(lambda y: y[:1].repeat(len(y), axis=0))),
        "ignores-clock": Decoy("gives f the starting time always", stopped, "late-clock"),
        "ignores-times": Decoy("stops at 70% of each time", short, "rate", "step"),
    }
