"""The three ways to reach an integrator."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from council.contract.solver import Solver
from council.domains.ode.card import OdeCard
from council.domains.ode.run import OdeRun
from council.domains.ode.solver import OdeSolver
from council.domains.ode.system import System
from council.transports.python import open_python


def open_solver(card: OdeCard, launcher: Sequence[str]) -> OdeSolver:
    if card.python is not None:
        return OdeSolver(open_python(card.python, "solve(problem, times)").solve, card)
    if card.library is not None:
        from council.domains.ode.library import OdeLibrary

        return OdeSolver(OdeLibrary(Path.cwd() / card.library).solve, card)
    from council.domains.ode.command import OdeCommand
    from council.transports.command import Program

    program = Program(card, launcher)
    return OdeSolver(OdeCommand(program).solve, card, program.close)


def for_users(solver: Solver) -> Solver:
    return solver


def read_run(values: dict[str, Any]) -> OdeRun:
    for kinds in ("systems", "trees"):  # a kind is known once its module is imported
        import_module(f"{__package__}.{kinds}")
    read: dict[str, Any] = {
        "system": System.from_json(values["system"]),
        "y0": np.array(values["y0"]),
        "times": np.array(values["times"]),
    }
    return OdeRun(**values | read, may_fail=True)
