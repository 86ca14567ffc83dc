"""The first thing asked of a solver: whether its adapter works, and what simple scenes show.

From outside, a fault of the adapter and a fault of the solver look the same. So the probes'
findings name both, and never block a seat.
"""

from __future__ import annotations

from council.contract.check import Check
from council.contract.examine import examine
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run
from council.contract.solver import Solver
from council.domains.particles.selftest.claims import resolution, speed_clamp
from council.domains.particles.selftest.cost import step_cost
from council.domains.particles.selftest.interface import require_interface
from council.domains.particles.selftest.probes import (
    coast,
    constant_force,
    moving_anchor,
    spring,
    tether,
)
from council.errors import SolverError

PROBES = (resolution, coast, speed_clamp, constant_force, spring, tether, moving_anchor)


def self_test(solver: Solver) -> list[Check]:
    """One check a probe, and then the cost of the step.

    Raises `SolverError` for an adapter that no seat could use.
    """
    require_interface(solver)
    watched = _Watched(solver)
    checks = []
    for probe in PROBES:
        trial = probe(solver.card.resolved)
        [check] = examine([trial], watched)
        if watched.error:
            raise type(watched.error)(f'on the scene "{trial.scene}", {watched.error}')
        if check.outcome == "fail":
            cause = f"in the adapter or the solver, {check.cause}"
            check = check.model_copy(update={"cause": cause})
        checks.append(check)
    return [*checks, step_cost(solver)]


class _Watched(Solver):
    """Keeps the error that `examine` would turn into a check."""

    def __init__(self, inner: Solver) -> None:
        super().__init__(inner.card)
        self._inner = inner
        self.error: SolverError | None = None

    def solve(self, run: Run) -> Trajectory:
        try:
            return self._inner.solve(run)
        except SolverError as error:
            self.error = error
            raise
