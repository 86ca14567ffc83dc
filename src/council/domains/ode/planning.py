"""The runs that suit a card: steps for a fixed-step method, and tolerances for an adaptive one."""

from __future__ import annotations

from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.floats import ByFormat
from council.contract.seat import Channels
from council.domains.ode.card import OdeCard
from council.domains.ode.run import OdeRun
from council.domains.ode.system import System

# The rest are conventions. A fixed-step method gets this as its rtol and atol, for any iteration.
NEWTON = ByFormat(1e-12, 1e-6)
# No difference below this is a finding: an iteration may stop on terms of its own.
NEGLIGIBLE = ByFormat(1e-9, 1e-6)
TIGHTEST = ByFormat(1e-9, 1e-5)  # that an adaptive solver is asked for
LOOSEST = 1e-2
DECADES_AN_ORDER = 2.5  # of tolerance, which is some 300 steps for each unit of time
VARIABLE_ORDER = 4  # stands for the order of a solver that declares none
CALLS_A_STEP = 1000  # that a fixed-step method may make, beside those for a numerical Jacobian
CALLS_AN_ADAPTIVE_STEP = 40  # likewise, for each step that it is expected to take
CALLS_A_COMPONENT = 100  # more in each fixed step, for numerical Jacobians
CALLS_AN_ADAPTIVE_COMPONENT = 4  # likewise, where one Jacobian serves many steps
SPARE_CALLS = 5000
ROUNDINGS_A_STEP = 2  # each of half a last place, on values of about 2


def channels(*lineage: str) -> Channels:
    return Channels(
        lineage=lineage,
        tuning=("public fault reports", "textbook integrators", "mutants of RK4 and of DOPRI5"),
        substrate=("float64",),
        author=("council (model-written)",),
    )


def estimate_power(card: OdeCard) -> int:
    """The power of the step with which an adaptive solver's error estimate falls."""
    if card.estimate_order:
        return card.estimate_order + 1
    return max(card.order or VARIABLE_ORDER, 2)


def tightest(card: OdeCard) -> float:
    """The tolerance that an adaptive solver can afford, in its order and its numbers."""
    affordable = 10 ** (-DECADES_AN_ORDER * estimate_power(card))
    return max(TIGHTEST.of(card.numbers), affordable, 100 * card.tolerance)


def promised(card: OdeCard, run: OdeRun) -> float:
    """The run's tolerance, widened where an interpolant of a low order gives the outputs."""
    if card.dense_order and card.order:
        return run.rtol ** min(1, (card.dense_order + 1) / card.order)
    return run.rtol


def rounding(card: OdeCard, steps: int) -> float:
    """What rounding and iteration can add up to in so many steps, on a solution of size 1."""
    each = ROUNDINGS_A_STEP * card.epsilon + card.tolerance
    return NEGLIGIBLE.of(card.numbers) + steps * each


def stepped(card: OdeCard, system: System, y0: Array, times: Array, **more: Any) -> OdeRun:
    """One step between each two times."""
    steps, newton = len(times) - 1, NEWTON.of(card.numbers)
    most_calls = steps * (CALLS_A_STEP + CALLS_A_COMPONENT * len(y0))
    usual: dict[str, Any] = {
        "rtol": newton,
        "atol": newton,
        "steps": steps,
        "most_calls": most_calls,
    }
    return OdeRun(system=system, y0=np.array(y0, dtype=float), times=times, **usual | more)


def controlled(
    card: OdeCard, system: System, y0: Array, times: Array, tolerance: float, **more: Any
) -> OdeRun:
    """Steps of the solver's own choice. A system's motion takes about a third of a unit of time."""
    span = abs(times[-1] - times[0])
    steps = len(times) + round(3 * span * tolerance ** (-1 / estimate_power(card)))
    calls_a_step = CALLS_AN_ADAPTIVE_STEP + CALLS_AN_ADAPTIVE_COMPONENT * len(y0)
    most_calls = SPARE_CALLS + steps * calls_a_step
    usual: dict[str, Any] = {
        "rtol": tolerance,
        "atol": tolerance,
        "steps": steps,
        "most_calls": most_calls,
    }
    start = np.array(y0, dtype=float)
    return OdeRun(system=system, y0=start, times=times, adaptive=True, **usual | more)


def either(card: OdeCard, system: System, y0: Array, times: Array, **more: Any) -> OdeRun:
    """At fixed steps, or else at the tightest tolerance."""
    if card.adaptive:
        return controlled(card, system, y0, times, tightest(card), **more)
    return stepped(card, system, y0, times, **more)
