"""The user's config."""

from council.contract.solver import Solver
from council.solvers.load import bundled_card, open_solver


def load_solver(name: str) -> Solver:
    return open_solver(bundled_card(name))
