"""A right-hand side held as data, and the same one in other variables or on another clock."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from council.contract.arrays import Array


class System(ABC):
    """y' = f(t, y). Each kind is a frozen dataclass of numbers, arrays and other systems."""

    KINDS: ClassVar[dict[str, type[System]]] = {}

    def __init_subclass__(cls) -> None:
        System.KINDS[cls.__name__] = cls

    @abstractmethod
    def f(self, t: float, y: Array) -> Array:
        """A fresh array, as from the other two."""

    @abstractmethod
    def jacobian(self, t: float, y: Array) -> Array:
        """Row i holds the derivatives of f[i]."""

    def dfdt(self, t: float, y: Array) -> Array:
        return np.zeros(len(y))

    def to_json(self) -> dict[str, Any]:
        values: dict[str, Any] = {"kind": type(self).__name__}
        for field in fields(self):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            if isinstance(value, System):
                values[field.name] = value.to_json()
            else:
                values[field.name] = np.asarray(value).tolist()
        return values

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> System:
        read: dict[str, Any] = {}
        for name, value in values.items():
            if isinstance(value, dict):
                read[name] = cls.from_json(value)
            elif isinstance(value, list):
                read[name] = np.array(value)
            else:
                read[name] = value
        return cls.KINDS[read.pop("kind")](**read)


class Solved(System):
    """A system with one solution in closed form."""

    @abstractmethod
    def exact(self, t: Array) -> Array:
        """(times, components)"""

    def start(self, t: float = 0.0) -> Array:
        return self.exact(np.array([t]))[0]


@dataclass(frozen=True, eq=False)
class Linear(System):
    matrix: Array

    def f(self, t: float, y: Array) -> Array:
        return self.matrix @ y

    def jacobian(self, t: float, y: Array) -> Array:
        return self.matrix.copy()


@dataclass(frozen=True, eq=False)
class Affine(System):
    """In the variables `matrix @ y + offset`."""

    inner: System
    matrix: Array
    offset: Array

    @cached_property
    def _inverse(self) -> Array:
        return np.asarray(np.linalg.inv(self.matrix), dtype=float)

    def forth(self, rows: Array) -> Array:
        return np.asarray(rows @ self.matrix.T + self.offset)

    def back(self, rows: Array) -> Array:
        return np.asarray((rows - self.offset) @ self._inverse.T)

    def f(self, t: float, y: Array) -> Array:
        return self.matrix @ self.inner.f(t, self.back(y))

    def jacobian(self, t: float, y: Array) -> Array:
        return np.asarray(self.matrix @ self.inner.jacobian(t, self.back(y)) @ self._inverse)

    def dfdt(self, t: float, y: Array) -> Array:
        return self.matrix @ self.inner.dfdt(t, self.back(y))


@dataclass(frozen=True, eq=False)
class Retimed(System):
    """`gain f(origin + pace t, y)`. With a gain equal to the pace, only the clock has changed."""

    inner: System
    origin: float = 0.0
    pace: float = 1.0
    gain: float = 1.0

    def f(self, t: float, y: Array) -> Array:
        return self.gain * self.inner.f(self.origin + self.pace * t, y)

    def jacobian(self, t: float, y: Array) -> Array:
        return self.gain * self.inner.jacobian(self.origin + self.pace * t, y)

    def dfdt(self, t: float, y: Array) -> Array:
        return self.gain * self.pace * self.inner.dfdt(self.origin + self.pace * t, y)


@dataclass(frozen=True, eq=False)
class Joined(System):
    """Two systems side by side, which do not touch."""

    first: System
    second: System
    split: int  # the components of the first

    def f(self, t: float, y: Array) -> Array:
        rates = self.first.f(t, y[: self.split]), self.second.f(t, y[self.split :])
        return np.concatenate(rates)

    def jacobian(self, t: float, y: Array) -> Array:
        whole = np.zeros((len(y), len(y)))
        whole[: self.split, : self.split] = self.first.jacobian(t, y[: self.split])
        whole[self.split :, self.split :] = self.second.jacobian(t, y[self.split :])
        return whole

    def dfdt(self, t: float, y: Array) -> Array:
        return np.append(self.first.dfdt(t, y[: self.split]), self.second.dfdt(t, y[self.split :]))


@dataclass(frozen=True, eq=False)
class Opposed(Solved):
    """A system beside its negative, so that each error has an equal and opposite one."""

    inner: Solved

    def exact(self, t: Array) -> Array:
        rows = self.inner.exact(t)
        return np.hstack([rows, -rows])

    def f(self, t: float, y: Array) -> Array:
        half = len(y) // 2
        return np.concatenate([self.inner.f(t, y[:half]), -self.inner.f(t, -y[half:])])

    def jacobian(self, t: float, y: Array) -> Array:
        half, whole = len(y) // 2, np.zeros((len(y), len(y)))
        whole[:half, :half] = self.inner.jacobian(t, y[:half])
        whole[half:, half:] = self.inner.jacobian(t, -y[half:])
        return whole

    def dfdt(self, t: float, y: Array) -> Array:
        half = len(y) // 2
        return np.append(self.inner.dfdt(t, y[:half]), -self.inner.dfdt(t, -y[half:]))


@dataclass(frozen=True, eq=False)
class Misreported(System):
    """The true f, with a Jacobian J given out as `plain J + transposed Jᵀ`."""

    inner: System
    plain: float
    transposed: float

    def f(self, t: float, y: Array) -> Array:
        return self.inner.f(t, y)

    def jacobian(self, t: float, y: Array) -> Array:
        true = self.inner.jacobian(t, y)
        return self.plain * true + self.transposed * true.T

    def dfdt(self, t: float, y: Array) -> Array:
        return self.inner.dfdt(t, y)
