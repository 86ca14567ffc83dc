"""The formats of floating-point numbers that a card can declare."""

from __future__ import annotations

from typing import Generic, Literal, NamedTuple, TypeVar

Floats = Literal["float64", "float32"]
T = TypeVar("T")


class ByFormat(NamedTuple, Generic[T]):
    """A constant that has one value for doubles and another for singles."""

    float64: T
    float32: T

    def of(self, numbers: Floats) -> T:
        return getattr(self, numbers)


EPSILON = ByFormat(2.0**-52, 2.0**-23)
