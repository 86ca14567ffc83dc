"""The textbook integrators by name, each with what it may truly claim."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from council.contract.arrays import Array
from council.domains.ode.solvers import drivers, steps, tableaux
from council.domains.ode.solvers.steps import Step
from council.domains.ode.solvers.tableaux import Tableau

SHARES = (0.0, 1.0, 0.62, 0.24)  # of each one-parameter family


class Method(NamedTuple):
    solve: Callable[..., Array]  # from the problem, the times and a number format
    claims: dict[str, Any]  # keys of a card


def solve(problem: Any, times: Array, method: str, numbers: str = "float64") -> Array:
    return methods()[method].solve(problem, times, numbers)


@cache
def methods() -> dict[str, Method]:
    return _explicit() | _implicit() | _rosenbrock() | _multistep() | _adaptive()


def _explicit_step(tableau: Tableau) -> Step:
    return partial(steps.explicit_step, tableau)


def _implicit_step(tableau: Tableau) -> Step:
    return partial(steps.implicit_step, tableau)


def _fixed(step: Step, order: int, **claims: Any) -> Method:
    return Method(partial(drivers.fixed, step), {"order": order} | claims)


def _explicit() -> dict[str, Method]:
    found = {
        "euler": tableaux.EULER,
        "fehlberg": tableaux.FEHLBERG,
        "cash-karp": tableaux.CASH_KARP,
    }
    for order in (2, 3, 4):
        for share in SHARES:
            name = f"rk{order} ({share:g})" if share else f"rk{order}"
            found[name] = tableaux.explicit_family(order, share)
    return {name: _fixed(_explicit_step(each), each.order) for name, each in found.items()}


def _implicit() -> dict[str, Method]:
    def method(tableau: Tableau, **claims: Any) -> Method:
        return _fixed(_implicit_step(tableau), tableau.order, **claims)

    return {
        "implicit euler": method(tableaux.radau(1), stability="L"),
        "theta (0.7)": method(tableaux.theta(0.7), stability="A"),
        "trapezoid": method(tableaux.theta(0.5), stability="A"),
        "sdirk2": method(tableaux.SDIRK2, stability="L"),
        "radau3": method(tableaux.radau(2), stability="L"),
        "radau5": method(tableaux.radau(3), stability="L"),
        "implicit midpoint": method(tableaux.gauss(1), stability="A", symplectic=True),
        "gauss4": method(tableaux.gauss(2), stability="A", symplectic=True),
    }


def _rosenbrock() -> dict[str, Method]:
    return {
        "linearised euler": _fixed(partial(steps.linearised_step, 1.0), 1, stability="L"),
        "linearised trapezoid": _fixed(partial(steps.linearised_step, 0.5), 2, stability="A"),
        "ros2": _fixed(partial(steps.rosenbrock_step, 1 + math.sqrt(0.5)), 2, stability="L"),
    }


def _multistep() -> dict[str, Method]:
    found = {}
    start = _explicit_step(tableaux.explicit_family(4, 0))
    for order in drivers.ADAMS_BASHFORTH:
        claims: dict[str, Any] = {"order": order, "hidden_state": True}
        found[f"adams{order}"] = Method(partial(drivers.adams, order, start), claims)
    start = _implicit_step(tableaux.radau(2))
    for order in drivers.BDF:
        claims = {"order": order, "hidden_state": True, "stability": "L" if order == 2 else "stiff"}
        found[f"bdf{order}"] = Method(partial(drivers.bdf, order, start), claims)
    return found


def _adaptive() -> dict[str, Method]:
    def method(attempt: drivers.Attempt, power: int, order: int, **claims: Any) -> Method:
        own = {"order": order, "adaptive": True, "estimate_order": power - 1}
        return Method(partial(drivers.controlled, attempt, power), own | claims)

    def embedded(tableau: Tableau) -> drivers.Attempt:
        return partial(drivers.embedded, tableau)

    rk4, radau = _explicit_step(tableaux.explicit_family(4, 0)), _implicit_step(tableaux.radau(2))
    return {
        "heun-euler 2(1)": method(embedded(tableaux.HEUN_EULER), 2, 2),
        "bogacki-shampine 3(2)": method(embedded(tableaux.BOGACKI_SHAMPINE), 3, 3),
        "fehlberg 4(5)": method(embedded(tableaux.FEHLBERG), 5, 4),
        "cash-karp 5(4)": method(embedded(tableaux.CASH_KARP), 5, 5),
        "rk4, step doubling": method(partial(drivers.doubled, rk4), 5, 4),
        "radau3, step doubling": method(partial(drivers.doubled, radau), 4, 3, stability="stiff"),
    }
