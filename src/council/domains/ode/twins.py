"""Correct integrators that every seat must pass."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from council.contract.controls import Twin
from council.contract.solver import Solver
from council.contract.wrapper import Wrapper
from council.domains.ode.card import OdeCard
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.solver import OdeSolver
from council.domains.ode.solvers import scipy_ivp, textbook
from council.domains.ode.system import Affine, Retimed
from council.transports.load import bundled_card

SCIPY = ("ode-rk23", "ode-rk45", "ode-dop853", "ode-radau", "ode-bdf", "ode-lsoda")
# Those that also run in singles.
SINGLES = (
    *("euler", "rk2", "rk3", "rk4", "cash-karp", "implicit euler", "trapezoid", "gauss4"),
    *("ros2", "adams3", "bdf2", "bogacki-shampine 3(2)", "cash-karp 5(4)"),
)
WRAPPED = 4


def textbook_twins(card: OdeCard, every: bool = True) -> list[Twin]:
    """They depend on no card, and are few enough for any budget."""
    return _all_twins()


@cache
def _all_twins() -> list[Twin]:
    solvers = {name: _textbook(name, "float64") for name in textbook.methods()}
    twins = [_twin("scheme", name, solver) for name, solver in solvers.items()]
    for name in SINGLES:
        twins.append(_twin("coarse-format", f"{name} in float32", _textbook(name, "float32")))
    for name in SCIPY:
        solver = OdeSolver(scipy_ivp.solve, bundled_card(name))
        twins.append(_twin("scheme", f"SciPy's {solver.card.options['method']}", solver))
    return twins


def _twin(family: str, name: str, solver: OdeSolver) -> Twin:
    return Twin(family, name, solver.card, lambda parent: solver)


def _textbook(name: str, numbers: str) -> OdeSolver:
    keys = {"python": textbook.__name__, "options": {"method": name, "numbers": numbers}}
    claims = textbook.methods()[name].claims | {"numbers": numbers, "backward": True}
    return OdeSolver(textbook.solve, OdeCard.model_validate(keys | claims))


def stand_in(card: OdeCard) -> Solver:
    """The twin that shares the most of the card's claims, and then the nearest order."""

    def distance(twin: Twin) -> tuple[int, ...]:
        keys = ("adaptive", "numbers", "hidden_state", "symplectic", "stability")
        unlike = [getattr(twin.card, key) != getattr(card, key) for key in keys]
        assert isinstance(twin.card, OdeCard)
        dense = bool(twin.card.dense_order) != bool(card.dense_order)
        return *unlike, dense, abs((twin.card.order or 0) - (card.order or 0))

    return min(_all_twins(), key=distance).make(None)


def stranger(card: OdeCard) -> Solver:
    return _textbook("rk3" if card.order == 4 else "rk4", "float64")


def wrapped_twins(card: OdeCard) -> Iterator[Twin]:
    """The parent with its components relabelled and negated, and its clock at another pace."""
    for number in range(WRAPPED):
        wrapper = Wrapper(partial(_disguised, number), _revealed)
        make = partial(wrapper.around, card=card)
        yield Twin("mirrored", f"relabelled, on another clock {number}", card, make)


def _disguised(number: int, run: OdeRun) -> OdeRun:
    size, pace = len(run.y0), 2.0 ** (1 if number % 2 else -1)
    signs = np.where((np.arange(size) + number) % 3, -1.0, 1.0)
    matrix = np.roll(np.diag(signs), number + 1, axis=0)
    system = Affine(Retimed(run.system, 0, pace, pace), matrix, np.zeros(size))
    return replace(run, system=system, y0=system.forth(run.y0), times=run.times / pace)


def _revealed(asked: OdeRun, given: OdeRun, solution: OdeSolution) -> OdeSolution:
    system = given.system
    assert isinstance(system, Affine) and isinstance(system.inner, Retimed)
    times, states = solution.log[:, 0], solution.log[:, 1:]
    log = np.column_stack([system.inner.pace * times, system.back(states)])
    return replace(solution, y=system.back(solution.y), log=log)
