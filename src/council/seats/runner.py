"""Runs for the seats that iterate, and so cannot plan all their scenes ahead."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from council.errors import SolverError, Unsupported

Simulate = Callable[[Any], Any]  # a solver's `solve`


class NoFigure(Exception):
    """The runs support no figure. The message is a sentence that says why."""


@dataclass(frozen=True)
class Runner:
    card: Any  # of any domain, as are the runs
    simulate: Simulate

    def __call__(self, run: Any) -> Any:
        """The motion, if it is finite, unclamped and inside the card's envelope."""
        try:
            with np.errstate(all="ignore"):
                motion = self.simulate(run)
        except Unsupported as error:
            raise NoFigure(f"The solver refused the scene: {error}") from None
        except SolverError as error:
            raise NoFigure(f"The solver broke on the scene: {error}") from None
        if not motion.finite:
            raise NoFigure(f"The solver returned NaN or infinity {run.where}.")
        if getattr(motion, "clamp_hits", 0):  # only point masses have a clamp
            raise NoFigure(f"The solver's clamp was hit {motion.clamp_hits} times.")
        how = run.excess(self.card, motion)
        if how:
            raise NoFigure(f"The motion left the declared envelope {run.where}: {how}.")
        return motion
