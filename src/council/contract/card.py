"""What a solver says about itself. The council tests these claims and builds scenes to fit them."""

from __future__ import annotations

import math
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from council.contract.record import Record

Feature = Literal["springs", "cubic", "tethers", "force", "area", "contact"]
Promise = Literal[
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
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]

MOST_SUBSTEPS = 64  # in a step of the operating point


class FixedPoint(Record):
    """The coarsest steps to which a position and a velocity are rounded."""

    position: Positive  # m
    velocity: Positive | None = None  # m/s; None where velocity counts position quanta a step
    rounding: Literal["symmetric", "floor", "half-up"] = "symmetric"  # to nearest, or toward zero


class Envelope(Record):
    """The council tests up to these limits, and claims nothing beyond them."""

    position: Positive = 100.0  # m, in each coordinate
    speed: Positive = 100.0  # m/s
    displacement: Positive | None = None  # m from the anchor, for a solver with a clamp
    min_dt: Positive | None = None  # s
    max_dt: Positive | None = None  # s
    # Masses, with their stiffnesses and forces, go this factor either side of the operating point.
    mass_range: Annotated[float, Field(ge=2, le=1e9)] | None = None


class OperatingPoint(Record):
    """The values that scenes are built around."""

    dt: Positive = 2.0**-8  # s
    mass: Positive = 1.0  # kg
    stiffness: Positive = 100.0  # N/m
    damping: Positive = 4.0  # N·s/m
    length: Positive = 1.0  # m: a spring's length, and about four times a node's swing

    @property
    def frequency(self) -> float:
        """The undamped angular frequency, rad/s."""
        return math.sqrt(self.stiffness / self.mass)


class Limits(Record):
    """Past these a solver is stopped."""

    seconds: Positive = 60.0  # of processor time or sleep, for a call or each 10,000 steps of it
    memory: Positive = 4096.0  # MiB, resident


class Card(Record):
    python: str | None = None  # a file ending in .py, or a module's dotted name
    library: str | None = None  # a shared library with the interface of council.h
    command: str | list[str] | None = None  # a program that speaks JSON lines
    build: str | list[str] | None = None  # makes the library or program from `sources`
    sources: tuple[str, ...] = ()  # files that the results depend on, even if no run reads them
    feature_files: dict[Feature, tuple[str, ...]] = {}  # sources that serve only that feature
    options: dict[str, JsonValue] = {}  # keyword arguments for the adapter

    order: Annotated[int, Field(ge=1, le=8)]
    numbers: Literal["float64", "float32"] | FixedPoint = "float64"
    features: Annotated[tuple[Feature, ...], Field(min_length=1)]
    envelope: Envelope = Envelope()
    operating_point: OperatingPoint = OperatingPoint()
    exact: tuple[Promise, ...] = ("repeat",)  # what holds bit for bit
    hidden_state: bool = False  # a step needs more than positions and velocities
    tolerance: NonNegative | None = None  # relative error a step: iteration, step control, guards
    adaptive: bool = False  # dt sets only the output times, so no order can be observed
    substep: Positive | None = None  # s: it divides a longer dt into steps of at most this
    planar: bool = False  # moves in the xy-plane only
    drag: NonNegative = 0.0  # 1/s: a deliberate force of -drag m v on every node
    scheme: str | None = None
    lineage: tuple[str, ...] = ()
    limits: Limits = Limits()
    threads: Annotated[int, Field(ge=1, le=256)] = 2  # for OpenMP, numba, BLAS and the like
    effort: Literal["standard", "thorough"] = "standard"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(way is not None for way in (self.python, self.library, self.command)) != 1:
            raise ValueError("give exactly one of `python`, `library` and `command`")
        if "cubic" in self.features and "springs" not in self.features:
            raise ValueError("`cubic` is a term of the springs; add `springs` to the features")
        if self.adaptive and not self.tolerance:
            raise ValueError("an adaptive solver must state its `tolerance`")
        point = self.operating_point
        if point.dt * max(point.frequency, point.damping / point.mass) > 0.5:
            stable = 0.5 / max(point.frequency, point.damping / point.mass)
            raise ValueError(
                f"operating_point.dt = {point.dt:g} s is unstable for explicit schemes in networks "
                f"of that mass, stiffness and damping; give at most {stable:.3g} s"
            )
        if self.substep and point.dt > MOST_SUBSTEPS * self.substep:
            raise ValueError(
                f"over {MOST_SUBSTEPS} substeps would make the order studies too long; give an "
                f"operating_point.dt of at most {MOST_SUBSTEPS * self.substep:.3g} s"
            )
        if not (self.envelope.min_dt or 0) <= point.dt <= (self.envelope.max_dt or math.inf):
            raise ValueError("operating_point.dt must lie between envelope.min_dt and max_dt")
        return self

    @property
    def mass_range(self) -> float:
        """A float holds any scale alike. Fixed point is only asked for more if its card says so."""
        return self.envelope.mass_range or (4 if isinstance(self.numbers, FixedPoint) else 1024)

    def promises(self, name: str) -> bool:
        """Whether the named check must hold bit for bit, by the card or by its arithmetic."""
        odd = isinstance(self.numbers, FixedPoint) and self.numbers.rounding == "symmetric"
        return name in self.exact or (odd and name in ("reflection", "impulse-reflection"))
