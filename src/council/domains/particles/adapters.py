"""The three ways to reach a solver of point masses."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.particles.wire import scene_from_json
from council.contract.seat import Run
from council.contract.solver import Solver
from council.domains.particles.solver import ParticleSolver
from council.transports.python import open_python


def open_solver(card: ParticleCard, launcher: Sequence[str]) -> ParticleSolver:
    if card.python is not None:
        adapter = open_python(card.python, "simulate(scene, dt, steps)", ["simulate_batch"])
        return ParticleSolver(adapter, card)
    if card.library is not None:
        from council.domains.particles.library import Library

        return ParticleSolver(Library(Path.cwd() / card.library), card)
    from council.domains.particles.command import Command
    from council.transports.command import Program

    program = Program(card, launcher)
    command = Command(program, has_velocities=card.velocities != "none")
    return ParticleSolver(command, card, program.close)


def for_users(solver: Solver) -> ParticleSolver:
    """With the methods `simulate` and `simulate_batch`."""

    def simulate(scene: Scene, dt: float, steps: int, /, **options: object) -> Trajectory:
        return solver.solve(Run(scene, dt, steps, alone=True))

    def simulate_batch(
        scenes: Sequence[Scene], dt: float, steps: int, stride: int, /, **options: object
    ) -> Trajectory:
        runs = [Run(scene, dt, steps, stride) for scene in scenes]
        return Trajectory.stack(solver.solve_batch(runs))

    adapter = SimpleNamespace(simulate=simulate)
    if solver.batches:
        adapter.simulate_batch = simulate_batch
    return ParticleSolver(adapter, solver.card, solver.close, synchronous=True)


def read_run(values: dict[str, Any]) -> Run:
    return Run(scene_from_json(values["scene"]), values["dt"], values["steps"], alone=True)
