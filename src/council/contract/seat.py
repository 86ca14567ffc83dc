"""A seat plans runs as data and judges the trajectories that come back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from council.contract.card import Card, Feature
from council.contract.check import Check
from council.contract.particles.scene import Scene
from council.contract.record import Record
from council.contract.solver import Trajectory

# "short" is what each planted fault faces. It holds every check, on fewer and shorter scenes.
Effort = Literal["short", "standard", "thorough"]

# The seats that compare a solver with the mathematics, and then all seven.
VERIFICATION = ("manufactured", "metamorphic", "conservation", "differential")
BUILT_IN = (*VERIFICATION, "validation", "mutation", "sensitivity")

# The kinds of fault that can be planted in any solver, by wrapping it.
Family = Literal[
    "parameter",
    "drag",
    "late-input",
    "clamp",
    "coarse-numbers",
    "dead-zone",
    "leaked-state",
    "axis-bias",
    "wrong-frame",
]


@dataclass(frozen=True, eq=False)
class Run:
    """One simulation. Trials that hold the same `Run` object share one result."""

    scene: Scene
    dt: float
    steps: int
    stride: int = 1
    engine: str | None = None  # a reference engine in place of the solver: "scipy", "mujoco-rk4"
    alone: bool = False  # through `simulate`, in the plan's order, never in a batch
    optional: bool = False  # may be unstable or refused; then it comes back as NaN
    one_thread: bool = False  # in another process, which is held to one thread


@dataclass(frozen=True, eq=False)
class Trial:
    """One check on one scene. Trials with the same id make one check, and the worst decides.

    `judge` gets one trajectory for each run: finite, with no clamp hit. It returns the check, or
    a further trial where one run starts from another's end. It keeps no state, since one plan
    serves many solvers.
    """

    id: str
    scene: str  # a name for people: "two nodes on a spring"
    runs: Sequence[Run]
    judge: Callable[[Sequence[Trajectory]], Check | Trial]
    cause: str = ""  # the likely kind of cause of a failure
    refusable: bool = False  # a refusal or a reported clamp makes this scene not applicable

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
    plan: Callable[[Card, Effort], Iterable[Trial]]
    families: tuple[Family, ...]  # the faults that it claims to catch
    features: tuple[Feature, ...] = get_args(Feature)  # all that its scenes may use
    follows: tuple[str, ...] = ()  # seats that must pass first
    channels: Channels = field(default_factory=Channels)
