"""A seat plans runs as data and judges the solutions that come back."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, ClassVar, Literal

import numpy as np

from council.contract.card import card_type
from council.contract.check import Check
from council.contract.domain import DEFAULT
from council.contract.particles import envelope
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.particles.wire import to_json
from council.contract.record import Record
from council.contract.run import BaseRun, Span
from council.errors import InputError

# "short" is what each planted fault faces. It holds every check, on fewer and shorter scenes.
Effort = Literal["short", "standard", "thorough"]

# The seats that compare a solver with the mathematics, and then all seven.
VERIFICATION = ("manufactured", "metamorphic", "conservation", "differential")
BUILT_IN = (*VERIFICATION, "validation", "mutation", "sensitivity")
SOUND_STEPS = 4  # a convention: the steps before a fault that sets in later


@dataclass(frozen=True, eq=False)
class Run(BaseRun):
    """One simulation of point masses."""

    DOMAIN: ClassVar = "particles"

    scene: Scene
    dt: float
    steps: int
    stride: int = 1
    engine: str | None = None  # a reference engine in place of the solver: "scipy", "mujoco-rk4"
    alone: bool = False  # through `simulate`, in the plan's order, never in a batch
    optional: bool = False  # may be unstable or refused; then it comes back as NaN
    one_thread: bool = False  # in another process, which is held to one thread

    @property
    def posed(self) -> Scene:
        return self.scene

    @property
    def settings(self) -> Hashable:
        return self.dt, self.steps, self.stride

    @property
    def features(self) -> frozenset[str]:
        return self.scene.features

    @property
    def batch(self) -> Hashable:
        return self.scene.topology, self.settings

    @property
    def where(self) -> str:
        return f"at dt = {self.dt:.3g} s"

    @property
    def details(self) -> dict[str, float]:
        return {"dt": self.dt}

    def to_json(self) -> dict[str, Any]:
        return {"scene": to_json(self.scene), "dt": self.dt, "steps": self.steps}

    def blank(self) -> Trajectory:
        rows = np.full((self.steps // self.stride + 1, len(self.scene.mass), 3), np.nan)
        return Trajectory(rows, rows)

    def reach(self, solution: Trajectory) -> dict[str, Span]:
        return envelope.reach(self, solution)

    def require_sound(self, trial: str) -> None:
        if not isinstance(self.scene, Scene):
            raise InputError(f"the runs of {trial} must each be Run(scene, dt, steps)")
        whole = isinstance(self.steps, Integral) and isinstance(self.stride, Integral)
        if not (whole and self.steps >= 0 and self.stride > 0 and 0 < self.dt < math.inf):
            raise InputError(f"give {trial} a positive dt, and whole numbers of steps and stride")

    def excess(self, card: ParticleCard, solution: Trajectory | None = None) -> str:
        start = Trajectory(self.scene.position[None], self.scene.velocity[None])
        return envelope.excess(card, self, solution or start)

    def flaw(self, solution: Trajectory) -> Check | None:
        if not (solution.finite and solution.clamp_hits):
            return super().flaw(solution)
        return Check.doubt(
            "clamped",
            f"The solver's clamp was hit {solution.clamp_hits} times, and saturated output says "
            "nothing about an integrator. Narrow the card's envelope.",
        )

    def wrong_only_later(self, right: Trajectory, wrong: Trajectory) -> Trajectory:
        later = wrong.copy()
        first_rows = slice(SOUND_STEPS // self.stride + 1)
        later.positions[first_rows] = right.positions[first_rows]
        later.velocities[first_rows] = right.velocities[first_rows]
        return later

    def refusal(self, card: ParticleCard, reason: str) -> Check:
        if any(waiver in reason for waiver in card.waive):
            return Check(
                outcome="not-applicable", reason="waived", message=f"The solver refuses: {reason}"
            )
        return Check.doubt(
            "refused",
            f"The solver refused the scene: {reason.rstrip('.')}. If it cannot express such "
            "scenes, list that reason under `waive` on the card.",
        )

    def excuse(self, error: Exception) -> str:
        return (
            f"The solver broke at the coarse step dt = {self.dt:.3g} s: {error}. "
            "If it is not meant for such steps, set the envelope's `max_dt`."
        )


@dataclass(frozen=True, eq=False)
class Trial:
    """One check on one scene. Trials with the same id make one check, and the worst decides.

    `judge` gets one solution for each run, and none that has a flaw. It returns the check, or
    a further trial where one run starts from another's end. It keeps no state, since one plan
    serves many solvers.
    """

    id: str
    scene: str  # a name for people: "two nodes on a spring"
    runs: Sequence[Any]  # of the seat's domain, as are the solutions
    judge: Callable[[Sequence[Any]], Check | Trial]
    cause: str = ""  # the likely kind of cause of a failure
    refusable: bool = False  # a refusal or a reported clamp makes this scene not applicable
    costly: bool = False  # of planted items, only twins and edits of seldom-run code face it

    @classmethod
    def not_applicable(cls, id: str, reason: str) -> Trial:
        return cls(id, "", (), lambda _: Check(outcome="not-applicable", message=reason))


class Channels(Record):
    """Declared ways in which seats can come to err together. Shared code is computed instead."""

    lineage: tuple[str, ...] = ()
    tuning: tuple[str, ...] = ()  # the faults and solvers that were in view while it was written
    substrate: tuple[str, ...] = ()  # the numbers that its oracle computes in
    author: tuple[str, ...] = ()
    fixtures: tuple[str, ...] = ()


@dataclass(frozen=True)
class Seat:
    name: str
    question: str
    blind_spot: str
    plan: Callable[[Any, Effort], Iterable[Trial]]  # from a card of its domain
    families: tuple[str, ...]  # the faults that it claims to catch
    features: tuple[str, ...] | None = None  # all that its scenes may use; by default, any
    channels: Channels = field(default_factory=Channels)
    domain: str = DEFAULT

    @property
    def possible_features(self) -> tuple[str, ...]:
        if self.features is None:
            return card_type(self.domain).FEATURES
        return tuple(self.features)
