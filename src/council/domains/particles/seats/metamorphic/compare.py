"""Judge two runs that a relation says must agree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, Origin, decisive, plottable
from council.contract.particles.card import ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic.in_the_limit import Gap
from council.seats.shared.origins import by_convention
from council.seats.shared.substeps import halvings_to, with_substep_hint

States = tuple[Array, Array]  # positions and velocities
_UNITS = (("positions", "m"), ("velocities", "m/s"))
OFFSET_BITS = 4  # convention: the last bits that adding an offset and taking it off may cost
# The relations that a sound solver may miss at a finite step, since it sweeps over nodes, springs
# or axes in turn. A gap in any other shows a threshold or a clock, which a shorter step would hide.
_SWEPT = ("index-permutation", "rotation", "axis-permutation", "reflection", "copies")
# An iteration that starts from the old positions also misses these, but only slightly.
_CARRIED = ("galilean-boost", "free-fall")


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
    padded: bool = False  # the slack is of rounding's size, but holds a chosen factor
    idle: int = 0  # steps of the image whose rounding has no part in the comparison
    at_any_step: bool = False  # every scheme gets its motion exactly, in substeps or not
    dispensable: bool = False  # where the card's numbers cannot show its motion, it does not apply

    def trial(self, card: ParticleCard, scene: str, cause: str) -> Trial:
        relation = self._undivided(card)

        def judge(trajectories: Sequence[Trajectory]) -> Check | Trial:
            check = relation.judge(card, *trajectories)
            if check.outcome == "fail" and relation._may_vanish(card, *trajectories):
                return relation.gap(card, check).retrial(self.id, scene, cause)
            failed_in_time = check.outcome == "fail" and self._rescales_time
            if failed_in_time and self._is_slight(card, *trajectories):
                return with_substep_hint(check, card)
            return check

        return Trial(self.id, scene, (relation.base, relation.image), judge, cause)

    def gap(self, card: ParticleCard, missed: Check) -> Gap:
        reorders = self.id in ("index-permutation", "quiescence", "copies")
        return Gap(card, self.how, (self.base, self.image), self.back, self.gain, missed, reorders)

    def _may_vanish(self, card: ParticleCard, base: Trajectory, image: Trajectory) -> bool:
        """Whether a miss of the rounding bound is to be judged in the limit."""
        if card.promises(self.id):
            return False
        if self.id in _CARRIED:
            return self._is_slight(card, base, image)
        # Engines pull a link back to its length at a rate in seconds.
        rescales_links = self.id == "unit-rescale" and "links" in self.base.features
        # No order of a sweep explains a gap that is wider than the whole motion.
        is_swept = self.id in _SWEPT and self._is_within(1, base, image)
        return is_swept or rescales_links

    @property
    def _rescales_time(self) -> bool:
        return self.base.dt != self.image.dt and not self.at_any_step

    def _is_slight(self, card: ParticleCard, base: Trajectory, image: Trajectory) -> bool:
        """Whether the runs differ by no more than a first-order scheme's error."""
        return self._is_within(card.operating_point.frequency * self.base.dt, base, image)

    def _is_within(self, share: float, base: Trajectory, image: Trajectory) -> bool:
        """Of the lesser motion, since a fault may be what makes the other large."""
        both = self.back(image)[0], base.positions
        gap = np.abs(both[0] - both[1]).max()
        motion = min(np.ptp(positions, axis=0).max() for positions in both)
        return bool(gap <= share * motion)

    def _undivided(self, card: ParticleCard) -> Relation:
        """A solver that divides long steps meets a relation in time only at short ones."""
        if not (card.substep and self._rescales_time):
            return self
        parts = 2 ** halvings_to(max(self.base.dt, self.image.dt), card.substep)
        base, image = (
            replace(run, dt=run.dt / parts, steps=run.steps * parts, stride=run.stride * parts)
            for run in (self.base, self.image)
        )
        return replace(self, base=base, image=image)

    def limits(self, card: ParticleCard, base: Trajectory, image: Trajectory) -> list[float]:
        """On positions and on velocities."""
        ours = rounding_bound(card, self.base, base)
        theirs = rounding_bound(
            card, replace(self.image, steps=self.image.steps - self.idle), image
        )
        return [ours[part] + self.slack[part] + theirs[part] * self.gain[part] for part in (0, 1)]

    def judge(self, card: ParticleCard, base: Trajectory, image: Trajectory) -> Check:
        exact = card.promises(self.id)
        limits = [0.0, 0.0] if exact else self.limits(card, base, image)
        checks, gaps = [], []
        for part, mapped in enumerate(self.back(image)):
            expected = base[part][-len(mapped) :]
            gaps.append(np.abs(mapped - expected))
            measured = float(gaps[part].max())
            if exact and self.offset:
                last_bit = np.spacing(np.abs(image[part]).max())
                if measured <= OFFSET_BITS * last_bit:
                    measured = 0.0
            name, unit = _UNITS[part]
            origin = "exact" if exact else self.origin
            what = f"{self.how}, {name} differ by {{}}"
            motion = float(np.abs(expected - expected[0]).max())
            check = Check.against(measured, limits[part], unit, origin, what, signal=motion)
            if self.padded and not exact:
                check = by_convention(check)
            checks.append(check)
        of_positions, of_velocities = checks
        # Moving positions prove the check live; velocities may stay constant.
        check = decisive(checks) if of_velocities.outcome == "fail" else of_positions
        if self.dispensable and check.outcome == "inconclusive":
            return Check(outcome="not-applicable", message=check.message)
        if exact and check.outcome == "pass":
            return check.model_copy(update={"message": f"{self.how}, every bit is the same."})
        if check.outcome != "fail":
            return check
        part = 0 if check is of_positions else 1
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
