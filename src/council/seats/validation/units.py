"""Units, as conversions to SI. pint is slow to load, so the usual ones are known without it."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator

LONGEST = 40  # characters
_POWER_OF_A_POWER = re.compile(r"(\*\*|\^)[\W\d]*(\*\*|\^)")  # pint would work out 9**9**9


class Unit(NamedTuple):
    """A reading x is `scale * x + offset` in SI."""

    scale: float
    dimension: str  # as pint writes it; an angle's is "radian"
    offset: float = 0.0

    def to_si(self, reading: Any) -> Any:
        return self.scale * reading + self.offset

    def from_si(self, value: Any) -> Any:
        return (value - self.offset) / self.scale


LENGTH = "meter"
ANGLE = "radian"
TIME = "second"
RATE = "1 / second"
ANGULAR_RATE = "radian / second"
FORCE = "kilogram * meter / second ** 2"

USUAL = {
    "": Unit(1.0, "dimensionless"),
    "m": Unit(1.0, LENGTH),
    "cm": Unit(1e-2, LENGTH),
    "mm": Unit(1e-3, LENGTH),
    "um": Unit(1e-6, LENGTH),
    "µm": Unit(1e-6, LENGTH),
    "in": Unit(0.0254, LENGTH),
    "rad": Unit(1.0, ANGLE),
    "mrad": Unit(1e-3, ANGLE),
    "deg": Unit(math.pi / 180, ANGLE),
    "s": Unit(1.0, TIME),
    "ms": Unit(1e-3, TIME),
    "Hz": Unit(1.0, RATE),
    "kHz": Unit(1e3, RATE),
    "1/s": Unit(1.0, RATE),
    "rad/s": Unit(1.0, ANGULAR_RATE),
    "N": Unit(1.0, FORCE),
    "mN": Unit(1e-3, FORCE),
    "kN": Unit(1e3, FORCE),
}


def unit(text: str) -> Unit:
    """Raises a `ValueError` for text that is no unit."""
    return USUAL.get(text) or by_pint(text)


@cache
def by_pint(text: str) -> Unit:
    unknown = f"cannot read the unit {text[:LONGEST]!r}; write one such as kPa, mm/s, degC or %"
    if len(text) > LONGEST or _POWER_OF_A_POWER.search(text):
        raise ValueError(unknown)
    try:
        zero, one, two = (_registry().Quantity(x, text).to_base_units() for x in (0.0, 1.0, 2.0))
    except Exception:  # its parser raises errors of many kinds
        raise ValueError(unknown) from None
    scale = one.magnitude - zero.magnitude
    if not (0 < scale < math.inf and math.isclose(two.magnitude - one.magnitude, scale)):
        raise ValueError(f"{text} is no linear scale; convert the readings to one")
    return Unit(scale, str(one.units), zero.magnitude)


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry()


def same(first: str, second: str) -> bool:
    """Whether the texts spell one unit."""
    if first == second:
        return True
    try:
        one, other = unit(first), unit(second)
    except ValueError:
        return False
    alike = math.isclose(one.scale, other.scale) and math.isclose(one.offset, other.offset)
    return alike and one.dimension == other.dimension


def _readable(text: str) -> str:
    unit(text)
    return text


UnitText = Annotated[str, AfterValidator(_readable)]
