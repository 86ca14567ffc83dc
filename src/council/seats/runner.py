"""Runs for the seats that iterate, and so cannot plan all their scenes ahead."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from council.contract.particles.card import ParticleCard
from council.contract.particles.envelope import excess
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run
from council.errors import SolverError, Unsupported

Simulate = Callable[[Run], Trajectory]  # a solver's `solve`


class NoFigure(Exception):
    """The runs support no figure. The message is a sentence that says why."""


@dataclass(frozen=True)
class Runner:
    card: ParticleCard
    simulate: Simulate

    def __call__(self, run: Run) -> Trajectory:
        """The motion, if it is finite, unclamped and inside the card's envelope."""
        try:
            with np.errstate(all="ignore"):
                motion = self.simulate(run)
        except Unsupported as error:
            raise NoFigure(f"The solver refused the scene: {error}") from None
        except SolverError as error:
            raise NoFigure(f"The solver broke on the scene: {error}") from None
        if not motion.finite:
            raise NoFigure(f"The solver returned NaN or infinity at dt = {run.dt:.3g} s.")
        if motion.clamp_hits:
            raise NoFigure(f"The solver's clamp was hit {motion.clamp_hits} times.")
        how = excess(self.card, run, motion)
        if how:
            raise NoFigure(f"The motion left the declared envelope at dt = {run.dt:.3g} s: {how}.")
        return motion
