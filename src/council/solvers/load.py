"""From a card to a solver that runs in this process."""

from __future__ import annotations

from importlib import import_module, resources
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import yaml

from council.contract.card import Card
from council.contract.solver import Solver
from council.errors import InputError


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


def _import(source: str) -> Any:
    if not source.endswith(".py"):
        return import_module(source)
    spec = spec_from_file_location(Path(source).stem, source)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
