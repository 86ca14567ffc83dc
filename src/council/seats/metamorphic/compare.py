"""Judge two runs that a relation says must agree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.contract.card import Card
from council.contract.check import Check, Curve, Figure, Origin, decisive
from council.contract.envelope import allows_step
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.contract.signal import Array
from council.contract.solver import Trajectory
from council.seats.shared.refinement import plottable

States = tuple[Array, Array]  # positions and velocities
_UNITS = (("positions", "m"), ("velocities", "m/s"))
FINER = 32  # times shorter than the step, where a solver is taken to have no substeps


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
        def judge(trajectories: Sequence[Trajectory]) -> Check | Trial:
            check = self.judge(card, *trajectories)
            if check.outcome == "fail" and self._may_be_substeps(card, *trajectories):
                return self._refined(card, check, scene, cause)
            return check

        return Trial(self.id, scene, (self.base, self.image), judge, cause)

    def _may_be_substeps(self, card: Card, base: Trajectory, image: Trajectory) -> bool:
        """Whether the steps differ, and the runs by no more than a first-order scheme's error."""
        dt, other = self.base.dt, self.image.dt
        if dt == other or not allows_step(card, min(dt, other) / FINER):
            return False
        motion = np.ptp(base.positions, axis=0).max()
        return self._gap(base, image) <= card.operating_point.frequency * dt * motion

    def _refined(self, card: Card, failed: Check, scene: str, cause: str) -> Trial:
        """A solver that divides long steps meets a relation in time only at short ones."""
        base, image = (
            replace(run, dt=run.dt / FINER, steps=run.steps * FINER, stride=run.stride * FINER)
            for run in (self.base, self.image)
        )
        fine = replace(
            self, how=f"{self.how}, in steps too short to divide", base=base, image=image
        )

        def judge(trajectories: Sequence[Trajectory]) -> Check:
            check = fine.judge(card, *trajectories[2:])
            before, after = self._gap(*trajectories[:2]), self._gap(*trajectories[2:])
            # A fault that merely shrinks with the step, perhaps into the rounding, still counts.
            return check if check.outcome == "pass" and after <= before / FINER / 2 else failed

        return Trial(self.id, scene, (self.base, self.image, base, image), judge, cause)

    def _gap(self, base: Trajectory, image: Trajectory) -> float:
        return float(np.abs(self.back(image)[0] - base.positions).max())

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
