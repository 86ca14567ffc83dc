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
from council.seats.shared.refinement import Ladder, Refined, floors, size
from council.seats.shared.stage import SMOOTH, Stage


def invariants(stage: Stage) -> Iterator[Trial]:
    ladder = Ladder.of(stage, finest=0.0025 if stage.full else 0.01)
    free = lively(stage, 60, 6, SMOOTH - {"tethers", "force"}, 0)
    studies = [Study(ladder, undamped(free))]
    if "contact" in stage.features:
        studies.append(Study(ladder, colliding(stage, 61, 4), smooth=False))
    for study in studies:
        yield from study.momenta()
        yield study.energy()
    if "springs" in stage.features and stage.full:
        yield from Study(ladder, free).momenta()  # a damper acts along its spring
    if stage.features & {"tethers", "force", "contact"}:
        # Fixed anchors, indenters and forces are potentials too.
        held = pressed(undamped(lively(stage, 62, 3, stage.features, 0)))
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
        if self.ladder.stage.card.drag:
            return Trial.not_applicable("energy", "The card declares drag against the world.")
        cause = "hidden damping, a lost order, or a force that is not the gradient of its energy"
        return self._trial("energy", self._energy, cause)

    def _trial(
        self, id: str, judge: Callable[[Array, Array, Array, Array], Check], cause: str
    ) -> Trial:
        def unpack(trajectories: Sequence[Trajectory]) -> Check:
            x = np.array([t.positions for t in trajectories])
            v = np.array([t.velocities for t in trajectories])
            mass = np.array([t.realised.get("mass", self.scene.mass) for t in trajectories])
            bounds = floors(self.ladder.stage.card, self.runs, trajectories)
            check = judge(x, v, mass, bounds)
            if check.outcome == "pass" and (doubt := self._doubt(x, mass, bounds[0])):
                return Check(outcome="inconclusive", message=doubt)
            return check

        return Trial(id, describe(self.scene), self.runs, unpack, cause)

    def _doubt(self, x: Array, mass: Array, floor: Array) -> str:
        """Why a quantity that was kept shows nothing; empty where it does."""
        if not (size(x[:, -1] - x[:, 0]) > floor).any():
            return "The body did not move."
        if not np.abs(mass / self.scene.mass - 1).max() < 0.5:
            return "The masses that the solver reports are no rounding of the scene's."
        if self.scene.contact.stiffness and not overlaps(self.scene, x[-1]).any():
            return "The spheres never touched."
        return ""

    def _drift(self, values: Array, floor: Array, unit: str, signal: float, name: str) -> Check:
        drift = values - values[:, :1]
        study = Refined(self.ladder, drift, floor, unit, signal, self.smooth)
        return study.vanishes(f"{name} drifts by {{}} in {self.ladder.duration:.3g} s")

    def _undragged(self, v: Array, mass: Array) -> Array:
        """Each node's momentum, with the decay from declared drag taken out."""
        growth = np.exp(self.ladder.stage.card.drag * self.ladder.times)
        return mass[:, None, :, None] * v * growth[:, None, None]

    def _linear(self, x: Array, v: Array, mass: Array, bounds: Array) -> Check:
        each, name, unit = self._undragged(v, mass), "the total momentum", "kg·m/s"
        signal = float(self.scene.mass @ np.abs(self.scene.velocity).max(axis=1))
        total = each.sum(axis=2)
        if not self.ladder.stage.card.promises("linear-momentum"):
            return self._drift(total, bounds[1] * self.scene.mass.sum(), unit, signal, name)
        drift = float(np.fmax.reduce(size(total - total[:, :1])))
        # Reading each momentum back from a mass and a velocity rounds, and so does the sum.
        read_out = 4 * len(self.scene.mass) * np.spacing(np.fmax.reduce(size(each)))
        measured = 0.0 if drift <= read_out else drift
        return Check.against(
            measured, 0, unit, "exact", "The total momentum drifts by {}", signal=signal
        )

    def _angular(self, x: Array, v: Array, mass: Array, bounds: Array) -> Check:
        total = np.cross(x, self._undragged(v, mass)).sum(axis=2)
        reach, speed = np.abs(x[-1]).max(axis=(0, 2)), np.abs(v[-1]).max(axis=(0, 2))
        floor = bounds[0] * (self.scene.mass @ speed) + bounds[1] * (self.scene.mass @ reach)
        signal = float(self.scene.mass @ (reach * speed))
        return self._drift(total, floor, "kg·m²/s", signal, "the angular momentum")

    def _energy(self, x: Array, v: Array, mass: Array, bounds: Array) -> Check:
        momentum = self.scene.mass @ np.abs(v[-1]).max(axis=(0, 2))
        # Forces are about ω times momenta.
        floor = momentum * (bounds[1] + 2 * self.ladder.stage.frequency * bounds[0])
        signal = float(((v[-1] ** 2).sum(axis=2) @ self.scene.mass).max() / 2)
        return self._drift(energy(self.scene, x, v), floor, "J", signal, "the energy")
