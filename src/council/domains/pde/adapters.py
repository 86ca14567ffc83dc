"""The three ways to reach a PDE code."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from council.contract.solver import Solver
from council.domains.pde.card import PdeCard
from council.domains.pde.problem import Problem
from council.domains.pde.run import PdeRun
from council.domains.pde.solver import PdeSolver
from council.transports.python import open_python


def open_solver(card: PdeCard, launcher: Sequence[str]) -> PdeSolver:
    if card.python is not None:
        return PdeSolver(open_python(card.python, "solve(problem, cells, dt, steps)").solve, card)
    if card.library is not None:
        from council.domains.pde.library import PdeLibrary

        return PdeSolver(PdeLibrary(Path.cwd() / card.library).solve, card)
    from council.domains.pde.command import PdeCommand
    from council.transports.command import Program

    program = Program(card, launcher)
    return PdeSolver(PdeCommand(program).solve, card, program.close)


def for_users(solver: Solver) -> Solver:
    return solver


def read_run(values: dict[str, Any]) -> PdeRun:
    problem = Problem.from_json(values["problem"])
    return PdeRun(problem, tuple(values["cells"]), values["dt"], values["steps"], may_fail=True)
