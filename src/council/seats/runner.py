"""Runs for the seats that iterate, and so cannot plan all their scenes ahead."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from council.contract.card import Card
from council.contract.scene import Scene
from council.contract.seat import Run
from council.contract.solver import Trajectory
from council.errors import SolverError, Unsupported

Simulate = Callable[[Sequence[Scene], float, int, int], Trajectory]  # as `Solver.simulate_batch`


class NoFigure(Exception):
    """The runs support no figure. The message is a sentence that says why."""


@dataclass(frozen=True)
class Runner:
    card: Card
    simulate: Simulate

    def __call__(self, run: Run) -> Trajectory:
        """The motion, if it is finite, unclamped and inside the card's envelope."""
        try:
            with np.errstate(all="ignore"):
                motion = self.simulate([run.scene], run.dt, run.steps, run.stride).split()[0]
        except Unsupported as error:
            raise NoFigure(f"The solver refused the scene: {error}") from None
        except SolverError as error:
            raise NoFigure(f"The solver broke on the scene: {error}") from None
        x, v = motion
        if not (np.isfinite(x).all() and np.isfinite(v).all()):
            raise NoFigure(f"The solver returned NaN or infinity at dt = {run.dt:.3g} s.")
        if motion.clamp_hits:
            raise NoFigure(f"The solver's clamp was hit {motion.clamp_hits} times.")
        if how := excess(self.card, run, motion):
            raise NoFigure(f"The motion left the declared envelope at dt = {run.dt:.3g} s: {how}.")
        return motion


def excess(card: Card, run: Run, motion: Trajectory) -> str:
    """How a run leaves the card's envelope, as a phrase; empty where it stays inside."""
    envelope, tethers, (x, v) = card.envelope, run.scene.tethers, motion
    sizes = {"position": np.abs(x).max(), "speed": np.sqrt((v * v).sum(-1).max()), "max_dt": run.dt}
    if envelope.displacement:
        stretch = x - tethers.anchor(run.dt * run.stride * np.arange(len(x)))
        sizes["displacement"] = np.abs(stretch[:, tethers.stiffness > 0]).max(initial=0)
    for name, size in sizes.items():
        if (limit := getattr(envelope, name)) and size > limit * (1 + 1e-9):
            return f"{size:.3g} where the envelope's {name} is {limit:.3g}"
    if run.dt < (envelope.min_dt or 0) * (1 - 1e-9):
        return f"{run.dt:.3g} where the envelope's min_dt is {envelope.min_dt:.3g}"
    return ""
