"""From a card to a solver that this process calls."""

from __future__ import annotations

from functools import cache
from importlib import import_module, resources
from pathlib import Path
from weakref import WeakKeyDictionary

import yaml
from yamlcore import CoreLoader

from council.contract.card import Card
from council.contract.seat import Run
from council.contract.solver import Solver, Trajectory
from council.errors import InputError
from council.launcher.notes import unwatched
from council.transports.python import open_python

_REFERENCES: WeakKeyDictionary[Run, Trajectory] = WeakKeyDictionary()


def bundled_card(name: str) -> Card:
    cards = {
        entry.name.removesuffix(".yaml"): entry
        for entry in (resources.files("council.solvers") / "cards").iterdir()
    }
    if name not in cards:
        raise InputError(f"no bundled solver is called {name!r}; choose from {sorted(cards)}")
    return Card.model_validate(yaml.load(cards[name].read_text("utf-8"), CoreLoader))


def open_solver(card: Card) -> Solver:
    """The card's paths are relative to the working directory."""
    root = Path.cwd()
    if card.library is not None:
        from council.transports.library import Library

        return Solver(Library(root / card.library), card)
    if card.python is None:
        from council.transports.command import Command

        return Solver(Command(card), card)
    if card.python.startswith("council.") and not card.python.endswith(".py"):
        return Solver(_bundled_adapter(card.python), card)
    return Solver(open_python(card.python, root), card)


def reference(run: Run) -> Trajectory:
    """The answer of the bundled engine that `run` names, computed once for each run."""
    if run not in _REFERENCES:
        answer = _engine(run.engine).simulate(run.scene, run.dt, run.steps)
        _REFERENCES[run] = answer.every(run.stride)
    return _REFERENCES[run]


@cache
def _engine(name: str) -> Solver:
    with unwatched():  # the keys of the jobs that use it hold its code and its libraries
        return open_solver(bundled_card(name))


def _bundled_adapter(name: str) -> object:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{name} needs the module {error.name}, which is not installed; "
            "the optional engines come with the council's extra `engines`"
        ) from None
