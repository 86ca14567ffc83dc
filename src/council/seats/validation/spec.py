"""An experiment's scene, with formulas for numbers, and what is read off its motion."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from council.contract.card import NonNegative, Positive
from council.contract.particles.card import Feature
from council.contract.record import Record
from council.seats.validation.formula import NumberOrFormula, names

FormulaVector = tuple[NumberOrFormula, NumberOrFormula, NumberOrFormula]
MeasurandKind = Literal["frequency", "decay-rate", "deflection", "force", "trace"]
ZERO: FormulaVector = (0.0, 0.0, 0.0)

# Each unit in SI. An angle stands for a length along its arc, at a radius of one metre.
LENGTHS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "µm": 1e-6, "in": 0.0254}
LENGTHS |= {"rad": 1.0, "mrad": 1e-3, "deg": 0.017453292519943295}
UNITS: dict[MeasurandKind, dict[str, float]] = {
    "frequency": {"Hz": 1.0, "kHz": 1e3, "rad/s": 0.15915494309189535},
    "decay-rate": {"1/s": 1.0},
    "deflection": LENGTHS,
    "force": {"N": 1.0, "mN": 1e-3, "kN": 1e3},
    "trace": LENGTHS,
}


class Tether(Record):
    stiffness: NumberOrFormula = 0.0
    damping: NumberOrFormula = 0.0
    anchor: FormulaVector = ZERO  # at t = 0
    anchor_velocity: FormulaVector = ZERO


class Node(Record):
    mass: NumberOrFormula
    position: FormulaVector = ZERO
    velocity: FormulaVector = ZERO
    force: FormulaVector = ZERO
    tether: Tether = Tether()

    @property
    def leaves_plane(self) -> bool:
        tether = self.tether
        vectors = self.position, self.velocity, self.force, tether.anchor, tether.anchor_velocity
        return any(vector[2] for vector in vectors)


class Spring(Record):
    ends: tuple[int, int]
    rest_length: NumberOrFormula
    stiffness: NumberOrFormula = 0.0
    damping: NumberOrFormula = 0.0
    cubic: NumberOrFormula = 0.0


class SceneSpec(Record):
    """SI units throughout."""

    duration: Positive  # s
    dt: Positive | None = None  # s; by default a power of two that resolves the fastest motion
    nodes: Annotated[tuple[Node, ...], Field(min_length=1)]
    springs: tuple[Spring, ...] = ()

    @model_validator(mode="after")
    def _joined(self) -> Self:
        for number, spring in enumerate(self.springs):
            if len(set(spring.ends) & set(range(len(self.nodes)))) != 2:
                raise ValueError(
                    f"springs[{number}].ends must name two different nodes, "
                    f"from 0 to {len(self.nodes) - 1}"
                )
        return self

    @property
    def features(self) -> set[Feature]:
        used: dict[Feature, bool] = {
            "springs": bool(self.springs),
            "cubic": any(spring.cubic for spring in self.springs),
            "tethers": any(node.tether.stiffness or node.tether.damping for node in self.nodes),
            "force": any(any(node.force) for node in self.nodes),
        }
        return {feature for feature, present in used.items() if present}

    @property
    def leaves_plane(self) -> bool:
        return any(node.leaves_plane for node in self.nodes)

    @property
    def names(self) -> set[str]:
        """Every name that its formulas use."""
        return _names_in(self.model_dump())


def _names_in(value: object) -> set[str]:
    if isinstance(value, str):
        return names(value)
    if isinstance(value, dict):
        value = tuple(value.values())
    found: set[str] = set()
    if isinstance(value, tuple):
        for part in value:
            found |= _names_in(part)
    return found


class Requirement(Record):
    """The largest |E| that the intended use allows."""

    relative: Positive | None = None  # a share of the measured value
    absolute: Positive | None = None  # in the measurand's unit
    origin: Literal["user", "convention"] = "user"
    reason: str = ""

    @model_validator(mode="after")
    def _one_limit(self) -> Self:
        if (self.relative is None) == (self.absolute is None):
            raise ValueError("give exactly one of `relative` and `absolute`")
        return self

    def limit(self, measured: float) -> float:
        if self.absolute:
            return self.absolute
        return (self.relative or 0.0) * abs(measured)


class MeasurandSpec(Record):
    kind: MeasurandKind
    unit: str
    node: Annotated[int, Field(ge=0)] = 0
    relative_to: Annotated[int, Field(ge=0)] | None = None  # another node
    axis: Literal["x", "y", "z"] = "x"
    depth: Positive | None = None  # m: where a force is read
    window: Positive | None = None  # s of ring-down that are fitted; by default all of it
    column: str | None = None  # of the table; by default the measurand's name
    uncertainty: NonNegative | str = 0.0  # standard, beyond the repeats' scatter; or a column
    floor: NonNegative | str = 0.0  # what the definition leaves open; or a column
    requirement: Requirement | None = None  # in place of the experiment's
    intended: bool = True  # false: beyond the intended use, so shown and judged but no check

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.unit not in UNITS[self.kind]:
            raise ValueError(f"give a {self.kind} in one of {', '.join(UNITS[self.kind])}")
        if (self.kind == "force") != (self.depth is not None):
            raise ValueError("a force needs a `depth` in metres, and no other kind takes one")
        return self

    @property
    def scale(self) -> float:
        """One of its units, in SI."""
        return UNITS[self.kind][self.unit]
