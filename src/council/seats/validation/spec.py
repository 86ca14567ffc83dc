"""An experiment's scene, with formulas for numbers, and what is read off its motion."""

from __future__ import annotations

import math
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from council.contract.card import NonNegative, Positive
from council.contract.record import Record
from council.seats.validation import units
from council.seats.validation.formula import Formula, NumberOrFormula, names
from council.seats.validation.models import ModelSpec

FormulaVector = tuple[NumberOrFormula, NumberOrFormula, NumberOrFormula]
MeasurandKind = Literal[
    "frequency", "decay-rate", "deflection", "force", "trace", "force-trace", "value"
]
ZERO: FormulaVector = (0.0, 0.0, 0.0)

# In a scene an angle stands for a length along its arc, at a radius of one metre.
COORDINATE = (units.LENGTH, units.ANGLE)
_DIMENSIONS: dict[MeasurandKind, tuple[str, ...]] = {
    "frequency": (units.RATE, units.ANGULAR_RATE),
    "decay-rate": (units.RATE,),
    "force": (units.FORCE,),
    "force-trace": (units.FORCE,),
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


class SceneSpec(ModelSpec):
    """SI units throughout."""

    KEY: ClassVar = "scene"
    DOMAIN: ClassVar = "particles"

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
    def features(self) -> set[str]:
        used: dict[str, bool] = {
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
        return names(self.model_dump())

    @property
    def own_names(self) -> set[str]:
        return set()

    @property
    def fixed_names(self) -> set[str]:
        """A drive may move a force or an anchor, and nothing else."""
        driven = {"force": True, "tether": {"anchor"}}
        return names(self.model_dump(exclude={"nodes": {"__all__": driven}}))  # type: ignore[arg-type]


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
    unit: units.UnitText
    of: Formula | None = None  # what is read, outside a scene; by default the measurand's name
    at: NonNegative | None = None  # s: when a value is read; by default at the end
    point: tuple[FiniteFloat, ...] = ()  # m: where a field is read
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
        if self.kind in _DIMENSIONS:
            self.require_dimension(_DIMENSIONS[self.kind])
        if self.at is not None and self.kind != "value":
            raise ValueError("`at` is for `kind: value`; remove it")
        if (self.kind == "force") != (self.depth is not None):
            raise ValueError("a force needs a `depth` in metres, and no other kind takes one")
        return self

    def require_dimension(self, allowed: tuple[str, ...]) -> None:
        if units.unit(self.unit).dimension not in allowed:
            usual = [text for text, unit in units.USUAL.items() if unit.dimension in allowed]
            raise ValueError(f"give a {self.kind} in one of {', '.join(usual)}, or a like unit")

    @property
    def uncertainty_columns(self) -> list[str]:
        return [each for each in (self.uncertainty, self.floor) if isinstance(each, str)]

    @property
    def is_trace(self) -> bool:
        return self.kind in ("trace", "force-trace")

    @property
    def is_ring_down(self) -> bool:
        return self.kind in ("frequency", "decay-rate", "deflection")

    @property
    def conversion(self) -> units.Unit:
        """To SI, in which a frequency counts cycles."""
        unit = units.unit(self.unit)
        if self.kind == "frequency" and unit.dimension == units.ANGULAR_RATE:
            return units.Unit(unit.scale / (2 * math.pi), units.RATE)
        if self.kind == "deflection":  # a difference
            return unit._replace(offset=0.0)
        return unit
