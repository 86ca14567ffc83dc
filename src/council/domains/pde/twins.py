"""Correct solvers of the card's own equation, which every seat must pass."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.controls import Twin
from council.contract.solver import Solver
from council.contract.wrapper import Wrapper
from council.domains.pde.card import Orders, PdeCard
from council.domains.pde.probes import converges
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.solver import PdeSolver
from council.domains.pde.solvers import collocation

# The orders in space and in time, and how far the grid is stretched.
UNSTEADY = list(itertools.product((2, 4), (1, 2, 3), (0.0, 0.25)))
STEADY = [*itertools.product((2, 4), (None,), (0.0, 0.1, -0.1, 0.2, -0.2, -0.3)), (6, None, 0.0)]
# What a twin shares with the card: the problems, and nothing that the solver claims.
POSING = {"box", "parameters", "equations", "boundaries", "ranges", "seed", "effort"}


def textbook_twins(card: PdeCard, every: bool = True) -> Iterator[Twin]:
    """They are few enough for any budget. An equation can defeat one, so each is vetted first."""
    for space, time, stretch in STEADY if card.steady else UNSTEADY:
        name = f"differences of order {space}"
        if stretch:
            name += f" on a grid stretched by {stretch:g}"
        if time:
            name += f", steps of order {time}"
        solver = generated(card, space, time, stretch)
        yield Twin("scheme", name, solver.card, partial(_itself, solver), vetted=converges)


def _itself(solver: Solver, parent: object) -> Solver:
    return solver


def generated(card: PdeCard, space: int, time: int | None, stretch: float = 0.0) -> PdeSolver:
    own = PdeCard(
        **card.model_dump(include=POSING),
        python=collocation.__name__,
        options={"space": space, "time": time or 1, "stretch": stretch},
        order=Orders(space=space, time=time),
    )
    return PdeSolver(collocation.solve, own)


def stand_in(card: PdeCard) -> Solver:
    return generated(card, 2, None if card.steady else 2)


def stranger(card: PdeCard) -> Solver:
    return generated(card, 2 if card.space_order == 4 else 4, None if card.steady else 3, 0.25)


def wrapped_twins(card: PdeCard) -> Iterator[Twin]:
    """The parent with its points in another order, and with each of its steps halved."""
    disguises = {"its points in reverse order": Wrapper(after=_reversed)}
    if not card.steady:
        disguises["two steps for one"] = Wrapper(_halved)
    for name, wrapper in disguises.items():
        yield Twin("disguised", name, card, partial(wrapper.around, card=card))


def _reversed(asked: PdeRun, given: PdeRun, solution: PdeSolution) -> PdeSolution:
    fields = {}
    for field, (points, values, weights) in solution.fields.items():
        turned = None if weights is None else np.flip(weights)
        fields[field] = Samples(np.flip(points, axis=1), np.flip(values), turned)
    return replace(solution, fields=fields)


def _halved(run: PdeRun) -> PdeRun:
    return replace(run, dt=run.dt / 2, steps=2 * run.steps)
