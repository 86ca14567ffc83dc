"""From a card to a solver that this process calls."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import yaml
from yamlcore import CoreLoader

from council.contract import parts
from council.contract.card import Card, read_card
from council.contract.run import BaseRun, Solution
from council.contract.solver import Solver
from council.errors import InputError
from council.launcher.notes import unwatched
from council.modules import PACKAGE

_REFERENCES: WeakKeyDictionary[BaseRun, Solution] = WeakKeyDictionary()


def card_file(name: str) -> Path:
    """Of a bundled solver."""
    with unwatched():
        files = [*PACKAGE.glob("solvers/cards/*.yaml"), *PACKAGE.glob("domains/*/cards/*.yaml")]
    cards = {file.stem: file for file in files}
    if name not in cards:
        raise InputError(f"no bundled solver is called {name!r}; choose from {sorted(cards)}")
    return cards[name]


def bundled_card(name: str) -> Any:
    return read_card(yaml.load(card_file(name).read_text("utf-8"), CoreLoader))


def open_solver(card: Card, launcher: Sequence[str] = ()) -> Solver:
    """The card's paths are relative to the working directory."""
    return parts.adapters(card).open_solver(card, launcher)


def reference(run: BaseRun) -> Any:
    """The answer of the bundled engine that `run` names, computed once for each run."""
    if run not in _REFERENCES:
        _REFERENCES[run] = _engine(run.engine).solve(run)
    return _REFERENCES[run]


@cache
def _engine(name: str) -> Solver:
    with unwatched():  # the keys of the jobs that use it hold its code and its libraries
        return open_solver(bundled_card(name))
