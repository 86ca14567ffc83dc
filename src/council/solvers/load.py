"""From a card to a solver that runs in this process."""

from __future__ import annotations

from functools import cache
from importlib import import_module, resources
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import yaml

from council.contract.card import Card
from council.contract.seat import Run
from council.contract.solver import Solver, Trajectory
from council.errors import InputError

_REFERENCES: WeakKeyDictionary[Run, Trajectory] = WeakKeyDictionary()


def bundled_card(name: str) -> Card:
    cards = {
        entry.name.removesuffix(".yaml"): entry
        for entry in (resources.files("council.solvers") / "cards").iterdir()
    }
    if name not in cards:
        raise InputError(f"no bundled solver is called {name!r}; choose from {sorted(cards)}")
    return Card.model_validate(yaml.safe_load(cards[name].read_text(encoding="utf-8")))


def open_solver(card: Card) -> Solver:
    assert card.python is not None
    return Solver(_import(card.python), card)


def reference(run: Run) -> Trajectory:
    """The answer of the bundled engine that `run` names, computed once for each run."""
    if run not in _REFERENCES:
        answer = _engine(run.engine).simulate(run.scene, run.dt, run.steps)
        _REFERENCES[run] = answer.every(run.stride)
    return _REFERENCES[run]


@cache
def _engine(name: str) -> Solver:
    return open_solver(bundled_card(name))


def _import(source: str) -> Any:
    if not source.endswith(".py"):
        return import_module(source)
    spec = spec_from_file_location(Path(source).stem, source)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
