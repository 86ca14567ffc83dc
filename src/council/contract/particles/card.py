"""What a solver of point masses claims. The council builds its scenes to fit."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal, Self, get_args

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from council.contract.card import Card, NonNegative, Positive
from council.contract.record import Record

Feature = Literal[
    "springs", "cubic", "tethers", "force", "area", "contact", "gravity", "pins", "links", "plane"
]
# The terms of the force model, which the bundled explicit schemes and `tissue` have.
FORCE_TERMS: tuple[Feature, ...] = ("springs", "cubic", "tethers", "force", "area", "contact")
# The kinds of fault that can be planted in any solver of point masses, by wrapping it.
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
    "threshold",
]
PromiseName = Literal[
    "translation",
    "axis-permutation",
    "index-permutation",
    "reflection",
    "galilean-boost",
    "time-translation",
    "impulse-reflection",
    "repeat",
    "restart",
    "linear-momentum",
]

MOST_SUBSTEPS = 64  # in a step of the operating point
# dt times the operating point's fastest rate. Explicit schemes are stable up to 2 on one node, and
# a network's fastest mode is about four times as fast.
STABLE_STEP = 0.5
# Conventions for a stiff card's other scenes: their ω·dt, and the halvings that must lie below it.
RESOLVED_STEP = 1 / 16
HALVINGS_BELOW = 6
DIFFERENCE_ORDER = 2  # of a velocity that is a mean of two, or a central difference of positions
# Convention: the `mass_range` of a card that states none.
GRID_MASS_RANGE = 4
FLOAT_MASS_RANGE = 1024


class FixedPoint(Record):
    """The coarsest steps to which a position and a velocity are rounded."""

    position: Positive  # m
    velocity: Positive | None = None  # m/s; None where velocity counts position quanta a step
    rounding: Literal["symmetric", "floor", "half-up"] = "symmetric"  # to nearest, or toward zero
    must_resolve: Positive | None = None  # a size of fault that the seats must claim, even so

    def velocity_quantum(self, dt: float) -> float:
        """In m/s, at a step of `dt`."""
        return self.velocity or self.position / dt


class Envelope(Record):
    """The council tests up to these limits, and claims nothing beyond them."""

    position: Positive = 100.0  # m, in each coordinate
    speed: Positive = 100.0  # m/s
    displacement: Positive | None = None  # m from the anchor, for a solver with a clamp
    min_dt: Positive | None = None  # s
    max_dt: Positive | None = None  # s
    # Masses, with their stiffnesses and forces, go this factor either side of the operating point.
    mass_range: Annotated[float, Field(ge=2, le=1e9)] | None = None
    # The largest scene, for a solver that is quick enough. With it come the large scenes.
    nodes: Annotated[int, Field(ge=1000, le=1_000_000)] | None = None


class OperatingPoint(Record):
    """The values that scenes are built around."""

    dt: Positive = 2.0**-8  # s
    mass: Positive = 1.0  # kg
    stiffness: Positive = 100.0  # N/m
    damping: NonNegative = 4.0  # N·s/m; zero where the solver has no dampers
    length: Positive = 1.0  # m: a spring's length, and about four times a node's swing

    @property
    def frequency(self) -> float:
        """The undamped angular frequency, rad/s."""
        return math.sqrt(self.stiffness / self.mass)

    @property
    def rate(self) -> float:
        """The faster of its frequency and its damper's rate, 1/s."""
        return max(self.frequency, self.damping / self.mass)

    def resolved(self, min_dt: float) -> OperatingPoint:
        """A like point at which any scheme is accurate: a shorter step, or else softer springs."""
        dt = self.dt
        while self.frequency * dt > RESOLVED_STEP and dt / 2 >= min_dt * 2**HALVINGS_BELOW:
            dt /= 2
        stiffness = min(self.stiffness, self.mass * (RESOLVED_STEP / dt) ** 2)
        critical = 2 * math.sqrt(stiffness * self.mass)
        changes = {"dt": dt, "stiffness": stiffness, "damping": min(self.damping, critical)}
        return self.model_copy(update=changes)


class StepLimits(Record):
    """What the operating point's step may cost. A figure with no limit is only shown."""

    energy: Positive | None = None  # the share that an undamped swing loses or gains in a period
    period: Positive | None = None  # the share by which that period is off
    stiffness: Positive | None = None  # the share by which a loaded body's stretch is off
    stable_step: Positive | None = None  # s: one spring must still be stable at this step


class ParticleCard(Card):
    FEATURES: ClassVar = get_args(Feature)
    FAMILIES: ClassVar = get_args(Family)
    FAULT_FEATURES: ClassVar = ("tethers", "force")  # a planted drag is made of these
    REFERENCES: ClassVar = ("scipy", "mujoco-rk4")
    FURTHER_SEATS: ClassVar = ("sensitivity",)

    domain: Literal["particles"] = "particles"
    order: Annotated[int, Field(ge=1, le=8)]
    numbers: Literal["float64", "float32"] | FixedPoint = "float64"
    features: Annotated[tuple[Feature, ...], Field(min_length=1)]
    feature_files: dict[Feature, tuple[str, ...]] = {}  # type: ignore[assignment]
    envelope: Envelope = Envelope()
    operating_point: OperatingPoint = OperatingPoint()
    exact: tuple[PromiseName, ...] = ("repeat",)  # what holds bit for bit
    hidden_state: bool = False  # a step needs more than positions and velocities
    tolerance: NonNegative | None = None  # relative error a step: iteration, step control, guards
    adaptive: bool = False  # dt sets only the output times, so no order can be observed
    substep: Positive | None = None  # s: it divides a longer dt into steps of at most this
    planar: bool = False  # moves in the xy-plane only
    drag: NonNegative = 0.0  # 1/s: a deliberate force of -drag m v on every node
    velocities: Literal["synchronous", "from-positions", "half-step", "none"] = "synchronous"
    link_order: Annotated[int, Field(ge=1, le=8)] = 1  # the order of convergence with links
    step_limits: StepLimits = StepLimits()
    # The adapter's own reasons for refusing a scene. Such a scene is listed, and does not count.
    waive: tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "cubic" in self.features and "springs" not in self.features:
            raise ValueError("`cubic` is a term of the springs; add `springs` to the features")
        if self.adaptive and not self.tolerance:
            raise ValueError("an adaptive solver must state its `tolerance`")
        point = self.operating_point
        if self.substep and self.resolved.operating_point.dt > MOST_SUBSTEPS * self.substep:
            raise ValueError(
                f"over {MOST_SUBSTEPS} substeps would make the order studies too long; give an "
                f"operating_point.dt of at most {MOST_SUBSTEPS * self.substep:.3g} s"
            )
        if not (self.envelope.min_dt or 0) <= point.dt <= (self.envelope.max_dt or math.inf):
            raise ValueError("operating_point.dt must lie between envelope.min_dt and max_dt")
        if (self.step_limits.stable_step or 0) > (self.envelope.max_dt or math.inf):
            raise ValueError("step_limits.stable_step must be at most envelope.max_dt")
        if self.link_order > self.order:
            raise ValueError("`link_order` must be at most `order`")
        return self

    @model_validator(mode="after")
    def _velocities_allow_the_claims(self) -> Self:
        if not self.derives_velocities:
            return self
        derived = f"with `velocities: {self.velocities}` the council derives the velocities"
        if self.order > DIFFERENCE_ORDER:
            raise ValueError(f"{derived}, to second order; give an `order` of at most 2")
        for promise in ("restart", "linear-momentum"):
            if promise in self.exact:
                raise ValueError(f"{derived}, which rounds them; remove {promise} from `exact`")
        return self

    @property
    def is_stiff(self) -> bool:
        """Whether the step is too long for explicit schemes. The card then claims stability."""
        point = self.operating_point
        return point.dt * point.rate > STABLE_STEP

    @property
    def derives_velocities(self) -> bool:
        """Whether the council works them out, since the solver's are older or absent."""
        return self.velocities in ("half-step", "none")

    @property
    def has_dampers(self) -> bool:
        return self.operating_point.damping > 0

    @property
    def resolved(self) -> Self:
        """The card for every scene but those that are about the solver's own step."""
        changes: dict[str, object] = {}
        if self.is_stiff:
            changes["operating_point"] = self.operating_point.resolved(self.envelope.min_dt or 0)
        if self.derives_velocities:
            changes["hidden_state"] = True  # a derived velocity is not the solver's own state
        if not changes:
            return self
        return self.model_copy(update=changes)

    @property
    def grid(self) -> FixedPoint | None:
        """The quanta that hold at every size. A float has none: its quanta grow with its value."""
        return self.numbers if isinstance(self.numbers, FixedPoint) else None

    @property
    def has_few_digits(self) -> bool:
        """Whether a value's last bit is so coarse that scenes must keep small changes above it."""
        return self.numbers == "float32"

    @property
    def last_bit(self) -> float:
        """As a share of the value. Scenes and trajectories are doubles, so none is finer."""
        return 2.0**-23 if self.has_few_digits else 2.0**-52

    def clock_quantum(self, time: float) -> float:
        """The step to which the solver may round a time that it is given as a double, s."""
        if self.has_few_digits:
            return float(np.spacing(np.float32(time)))
        return 0.0

    @property
    def mass_range(self) -> float:
        """A float holds any scale alike. Fixed point is only asked for more if its card says so."""
        if self.envelope.mass_range:
            return self.envelope.mass_range
        return GRID_MASS_RANGE if self.grid else FLOAT_MASS_RANGE

    def promises(self, name: str) -> bool:
        """Whether the named check must hold bit for bit, by the card or by its arithmetic."""
        if name in self.exact:
            return True
        rounds_signs_alike = self.grid is not None and self.grid.rounding == "symmetric"
        return rounds_signs_alike and name in ("reflection", "impulse-reflection")

    def scope(self, features: Iterable[str]) -> str:
        terms = ", ".join(features) or "free nodes"
        limits = self.envelope
        return f"in scenes with {terms}, within {limits.position:g} m and {limits.speed:g} m/s"

    def envelope_limits(self) -> dict[str, float | None]:
        return self.envelope.model_dump(exclude=set() if self.envelope.nodes else {"nodes"})
