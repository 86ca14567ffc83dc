"""Judge two runs that a relation says must agree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from council.contract.card import Card
from council.contract.check import Check, Curve, Figure, Origin, decisive
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.contract.signal import Array
from council.contract.solver import Trajectory
from council.seats.shared.refinement import plottable

States = tuple[Array, Array]  # positions and velocities
_UNITS = (("positions", "m"), ("velocities", "m/s"))


def _as_is(trajectory: Trajectory) -> States:
    return trajectory.positions, trajectory.velocities


@dataclass(frozen=True)
class Relation:
    """`back` takes the image's trajectory to what the base's must be, in its last rows."""

    id: str
    how: str  # completes "..., positions differ by": "Moved by 3 m"
    base: Run
    image: Run
    back: Callable[[Trajectory], States] = _as_is
    gain: tuple[float, float] = (1, 1)  # how much `back` magnifies errors in position and velocity
    slack: tuple[float, float] = (0, 0)  # m and m/s that the relation allows beyond rounding
    offset: bool = False  # `back` subtracts, which itself rounds
    origin: Origin = "derived"  # of the limit, unless the card promises every bit

    def trial(self, card: Card, scene: str, cause: str) -> Trial:
        def judge(trajectories: Sequence[Trajectory]) -> Check:
            return self.judge(card, *trajectories)

        return Trial(self.id, scene, (self.base, self.image), judge, cause)

    def limits(self, card: Card, base: Trajectory, image: Trajectory) -> list[float]:
        """On positions and on velocities."""
        ours, theirs = (
            rounding_bound(card, self.base, base),
            rounding_bound(card, self.image, image),
        )
        return [ours[part] + self.slack[part] + theirs[part] * self.gain[part] for part in (0, 1)]

    def judge(self, card: Card, base: Trajectory, image: Trajectory) -> Check:
        exact = card.promises(self.id)
        limits = [0.0, 0.0] if exact else self.limits(card, base, image)
        checks, gaps = [], []
        for part, mapped in enumerate(self.back(image)):
            expected = base[part][-len(mapped) :]
            gaps.append(np.abs(mapped - expected))
            measured = float(gaps[part].max())
            if exact and self.offset and measured <= 4 * np.spacing(np.abs(image[part]).max()):
                measured = 0.0
            name, unit = _UNITS[part]
            checks.append(
                Check.against(
                    measured,
                    limits[part],
                    unit,
                    "exact" if exact else self.origin,
                    f"{self.how}, {name} differ by {{}}",
                    signal=float(np.abs(expected - expected[0]).max()),
                )
            )
        x, v = checks
        # Moving positions prove the check live; velocities may stay constant.
        check = decisive([x, v]) if v.outcome == "fail" else x
        if exact and check.outcome == "pass":
            return check.model_copy(update={"message": f"{self.how}, every bit is the same."})
        if check.outcome != "fail":
            return check
        part = int(check is v)
        return check.showing(gap_figure(self.image, gaps[part], limits[part], check.unit))


def gap_figure(run: Run, gaps: Array, limit: float, unit: str) -> Figure:
    rows = np.arange(len(gaps))[:: 1 + len(gaps) // 200]
    times = plottable(rows * run.dt * run.stride)
    return Figure(
        caption="The largest difference from what the relation requires, step by step.",
        x_label="time (s)",
        y_label=f"difference ({unit})",
        curves=[
            Curve(label="difference", x=times, y=plottable(gaps[rows].max(axis=(1, 2)))),
            Curve(label="limit", x=[times[0], times[-1]], y=[limit, limit], role="limit"),
        ],
    )
