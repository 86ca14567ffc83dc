"""The rigid regime: a free body keeps its momentum, its angular momentum and its energy."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.domains.particles.seats.conservation.mechanics import energy, overlaps
from council.seats.shared.bodies import colliding, describe, lively, pressed, undamped
from council.seats.shared.refinement import Ladder, Refined, rounding_bounds
from council.seats.shared.richardson import size
from council.seats.shared.scales import SMOOTH, SceneScales

MASS_ROUNDING = 0.5  # convention: a reported mass that is off by this share is not a rounded one
# Convention: the last bits, for each node, that reading a momentum back and summing it may cost.
READ_OUT_BITS = 4
FORCE_GAIN = 2  # convention: a force is at most this many times ω times a momentum


def invariant_ladder(scales: SceneScales) -> Ladder:
    return Ladder.of(scales, finest=0.0025 if scales.full else 0.01)


def invariants(scales: SceneScales) -> Iterator[Trial]:
    ladder = invariant_ladder(scales)
    free = lively(scales, 60, 6, SMOOTH - {"tethers", "force"}, 0)
    studies = [Study(ladder, undamped(free))]
    if "contact" in scales.features:
        studies.append(Study(ladder, colliding(scales, 61, 4), smooth=False))
    for study in studies:
        yield from study.momenta()
        yield study.energy()
    if "springs" in scales.features and scales.full and scales.card.has_dampers:
        yield from Study(ladder, free).momenta()  # a damper acts along its spring
    if scales.features & {"tethers", "force", "contact"}:
        # Fixed anchors, indenters and forces are potentials too.
        held = pressed(undamped(lively(scales, 62, 3, scales.features, 0)))
        yield Study(ladder, held).energy()


@dataclass(frozen=True)
class Study:
    ladder: Ladder
    scene: Scene
    smooth: bool = True

    @cached_property
    def runs(self) -> list[Run]:
        return self.ladder.runs(self.scene)

    def momenta(self) -> Iterator[Trial]:
        cause = "drag, or forces that are not equal and opposite"
        yield self._trial("linear-momentum", self._linear, cause)
        cause = "drag, or a force that does not act along the line between its nodes"
        yield self._trial("angular-momentum", self._angular, cause)

    def energy(self) -> Trial:
        if self.ladder.scales.card.drag:
            return Trial.not_applicable("energy", "The card declares drag against the world.")
        cause = "hidden damping, a lost order, or a force that is not the gradient of its energy"
        return self._trial("energy", self._energy, cause)

    def _trial(
        self, id: str, judge: Callable[[Array, Array, Array, Array], Check], cause: str
    ) -> Trial:
        def unpack(trajectories: Sequence[Trajectory]) -> Check:
            x = np.array([motion.positions for motion in trajectories])
            v = np.array([motion.velocities for motion in trajectories])
            mass = np.array(
                [motion.realised.get("mass", self.scene.mass) for motion in trajectories]
            )
            bounds = rounding_bounds(self.ladder.scales.card, self.runs, trajectories)
            check = judge(x, v, mass, bounds)
            if check.outcome != "pass":
                return check
            doubt = self._doubt(x, mass, bounds[0])
            if doubt:
                return Check(outcome="inconclusive", message=doubt)
            return check

        return Trial(id, describe(self.scene), self.runs, unpack, cause)

    def _doubt(self, x: Array, mass: Array, rounding: Array) -> str:
        """Why a quantity that was kept shows nothing; empty where it does."""
        if not (size(x[:, -1] - x[:, 0]) > rounding).any():
            return "The body did not move."
        if not np.abs(mass / self.scene.mass - 1).max() < MASS_ROUNDING:
            return "The masses that the solver reports are no rounding of the scene's."
        if self.scene.contact.stiffness and not overlaps(self.scene, x[-1]).any():
            return "The spheres never touched."
        return ""

    def _drift(self, values: Array, rounding: Array, unit: str, signal: float, name: str) -> Check:
        drift = values - values[:, :1]
        study = Refined(self.ladder, drift, rounding, unit, signal, self.smooth)
        return study.vanishes(f"{name} drifts by {{}} in {self.ladder.duration:.3g} s")

    def _undragged(self, v: Array, mass: Array) -> Array:
        """Each node's momentum, with the decay from declared drag taken out."""
        growth = np.exp(self.ladder.scales.card.drag * self.ladder.times)
        return mass[:, None, :, None] * v * growth[:, None, None]

    def _linear(self, x: Array, v: Array, mass: Array, bounds: Array) -> Check:
        each = self._undragged(v, mass)
        name = "the total momentum"
        unit = "kg·m/s"
        signal = float(self.scene.mass @ np.abs(self.scene.velocity).max(axis=1))
        total = each.sum(axis=2)
        if not self.ladder.scales.card.promises("linear-momentum"):
            return self._drift(total, bounds[1] * self.scene.mass.sum(), unit, signal, name)
        drift = float(np.fmax.reduce(size(total - total[:, :1])))
        last_bit = np.spacing(np.fmax.reduce(size(each)))
        read_out = READ_OUT_BITS * len(self.scene.mass) * last_bit
        measured = 0.0 if drift <= read_out else drift
        return Check.against(
            measured, 0, unit, "exact", "The total momentum drifts by {}", signal=signal
        )

    def _angular(self, x: Array, v: Array, mass: Array, bounds: Array) -> Check:
        total = np.cross(x, self._undragged(v, mass)).sum(axis=2)
        reach = np.abs(x[-1]).max(axis=(0, 2))
        speed = np.abs(v[-1]).max(axis=(0, 2))
        rounding = bounds[0] * (self.scene.mass @ speed) + bounds[1] * (self.scene.mass @ reach)
        signal = float(self.scene.mass @ (reach * speed))
        return self._drift(total, rounding, "kg·m²/s", signal, "the angular momentum")

    def _energy(self, x: Array, v: Array, mass: Array, bounds: Array) -> Check:
        momentum = self.scene.mass @ np.abs(v[-1]).max(axis=(0, 2))
        rounding = momentum * (bounds[1] + FORCE_GAIN * self.ladder.scales.frequency * bounds[0])
        signal = float(((v[-1] ** 2).sum(axis=2) @ self.scene.mass).max() / 2)
        return self._drift(energy(self.scene, x, v), rounding, "J", signal, "the energy")
