"""The launcher, for what runs a solver outside the workflow."""

from __future__ import annotations

import sys
import tempfile
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from council.contract.card import Card
from council.contract.parts import adapters
from council.contract.solver import Solver
from council.launcher.launch import launch
from council.transports.build import build
from council.transports.isolated import IsolatedSolver

T = TypeVar("T")


def launched(card: Card, work: Callable[[], T], cache: Path | None = None) -> T:
    """What `work` returns in a private project, where the card's solver is built."""
    with tempfile.TemporaryDirectory(prefix="council-built-") as built:
        _build(card, Path(built))
        with launch(work, built=Path(built), cache=cache) as done:
            return done.value


def launched_solver(card: Card) -> Solver:
    """A solver whose process goes through the launcher, though the caller's does not."""
    built = tempfile.TemporaryDirectory(prefix="council-built-")
    _build(card, Path(built.name))
    launcher = [sys.executable, "-Pm", "council.launcher", str(Path.cwd()), built.name]
    solver = IsolatedSolver(card, launcher)
    weakref.finalize(solver, built.cleanup)
    return adapters(card).for_users(solver)


def _build(card: Card, folder: Path) -> None:
    if card.build:
        with launch(partial(build, card)) as done:
            done.view.keep_written(folder)
