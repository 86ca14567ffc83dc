"""The systems that the seats pose. The small ones compute in scalars, which is faster."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from council.contract.arrays import Array, Integers
from council.domains.ode.system import Solved, System


@dataclass(frozen=True, eq=False)
class Pair(Solved):
    """`g(t, y) - g(t, p) + p'`, so that the motion p is exact. g is nonlinear, and reads t."""

    def exact(self, t: Array) -> Array:
        return np.column_stack([0.3 + 0.8 * np.sin(2 * t + 0.5), -0.2 + 0.6 * np.cos(3 * t + 0.4)])

    @staticmethod
    def _chosen(t: float) -> tuple[float, float, float, float]:
        """p and p'."""
        a, b = 2 * t + 0.5, 3 * t + 0.4
        return (
            0.3 + 0.8 * math.sin(a),
            -0.2 + 0.6 * math.cos(b),
            1.6 * math.cos(a),
            -1.8 * math.sin(b),
        )

    def f(self, t: float, y: Array) -> Array:
        u, v = y.tolist()
        p, q, dp, dq = self._chosen(t)
        first = -0.5 * (u - p) + (v - q) + 0.4 * math.cos(t) * (u * v - p * q)
        second = -(u - p) - 0.3 * (v - q) - 0.5 * (u * u - p * p)
        return np.array([first + dp, second + dq])

    def jacobian(self, t: float, y: Array) -> Array:
        u, v = y.tolist()
        mixing = 0.4 * math.cos(t)
        return np.array([[-0.5 + mixing * v, 1 + mixing * u], [-1 - u, -0.3]])

    def dfdt(self, t: float, y: Array) -> Array:
        u, v = y.tolist()
        p, q, dp, dq = self._chosen(t)
        mixed = -0.4 * math.sin(t) * (u * v - p * q) - 0.4 * math.cos(t) * (dp * q + p * dq)
        first = 0.5 * dp - dq + mixed - 4 * (p - 0.3)
        second = dp + 0.3 * dq + p * dp - 9 * (q + 0.2)
        return np.array([first, second])


@dataclass(frozen=True, eq=False)
class Riccati(Solved):
    """One component: y' = -2 t y²."""

    def exact(self, t: Array) -> Array:
        return 1 / (1 + t[:, None] ** 2)

    def f(self, t: float, y: Array) -> Array:
        return -2 * t * y * y

    def jacobian(self, t: float, y: Array) -> Array:
        return -4 * t * y[None]

    def dfdt(self, t: float, y: Array) -> Array:
        return -2 * y * y


@dataclass(frozen=True, eq=False)
class Front(Solved):
    """All components drift calmly, until the rate of one of them turns round within 0.002."""

    at: float
    component: int
    sign: float
    size: int = 3

    SHARPNESS = 1000.0
    PULL = 0.1  # toward the exact motion, so that f depends on y

    def exact(self, t: Array) -> Array:
        rows = np.outer(np.exp(-self.PULL * t), np.ones(self.size))
        turn = self.SHARPNESS * (t - self.at)
        rows[:, self.component] += self.sign * np.logaddexp(turn, -turn) / self.SHARPNESS
        return rows

    def f(self, t: float, y: Array) -> Array:
        turn = self.SHARPNESS * (t - self.at)
        bend = (abs(turn) + math.log1p(math.exp(-2 * abs(turn)))) / self.SHARPNESS
        rate = -self.PULL * y
        rate[self.component] += self.sign * (math.tanh(turn) + self.PULL * bend)
        return rate

    def jacobian(self, t: float, y: Array) -> Array:
        return -self.PULL * np.eye(self.size)

    def dfdt(self, t: float, y: Array) -> Array:
        slope = math.tanh(self.SHARPNESS * (t - self.at))
        rate = np.zeros(self.size)
        rate[self.component] = self.sign * (self.SHARPNESS * (1 - slope**2) + self.PULL * slope)
        return rate


@dataclass(frozen=True, eq=False)
class Burst(Solved):
    """As `Front`, but from `at` on the component quivers: it gains `height (1 - cos)`."""

    at: float
    component: int
    height: float
    size: int = 3

    FREQUENCY = 30_000.0

    def _phase(self, t: Array | float) -> Array:
        return self.FREQUENCY * np.maximum(t - self.at, 0)

    def exact(self, t: Array) -> Array:
        rows = np.outer(np.exp(-Front.PULL * t), np.ones(self.size))
        rows[:, self.component] += self.height * (1 - np.cos(self._phase(t)))
        return rows

    def f(self, t: float, y: Array) -> Array:
        phase, rate = self._phase(t), -Front.PULL * y
        drive = self.FREQUENCY * np.sin(phase) + Front.PULL * (1 - np.cos(phase))
        rate[self.component] += self.height * drive
        return rate

    def jacobian(self, t: float, y: Array) -> Array:
        return -Front.PULL * np.eye(self.size)

    def dfdt(self, t: float, y: Array) -> Array:
        phase, rate = self._phase(t), np.zeros(self.size)
        if t > self.at:
            drive = self.FREQUENCY * np.cos(phase) + Front.PULL * np.sin(phase)
            rate[self.component] = self.height * self.FREQUENCY * drive
        return rate


@dataclass(frozen=True, eq=False)
class ProtheroRobinson(Solved):
    """`A (y - p) + p'`. A is unsymmetric, with eigenvalues -1, -√stiffness and -stiffness."""

    stiffness: float

    PHASES = np.array([0.3, 1.4, 2.9])
    MODES = np.array([[1, 0.8, -0.5], [0.2, 1, 0.9], [-0.4, 0.1, 1]])

    @cached_property
    def _matrix(self) -> Array:
        rates = self.stiffness ** np.array([0, 0.5, 1])
        return -(self.MODES * rates) @ np.linalg.inv(self.MODES)

    def exact(self, t: Array) -> Array:
        return np.sin(t[:, None] + self.PHASES)

    def f(self, t: float, y: Array) -> Array:
        phases = t + self.PHASES
        return self._matrix @ (y - np.sin(phases)) + np.cos(phases)

    def jacobian(self, t: float, y: Array) -> Array:
        return self._matrix.copy()

    def dfdt(self, t: float, y: Array) -> Array:
        phases = t + self.PHASES
        return -self._matrix @ np.cos(phases) - np.sin(phases)


@dataclass(frozen=True, eq=False)
class Reactions(System):
    """A + B ⇌ 2 C and C → A + D, in which `WEIGHTS @ y` is kept."""

    WEIGHTS = np.array([1.0, 3.0, 2.0, 1.0])
    CHANGES = np.array([[-1.0, 1.0], [-1.0, 0.0], [2.0, -1.0], [0.0, 1.0]])

    def f(self, t: float, y: Array) -> Array:
        a, b, c, _ = y.tolist()
        return self.CHANGES @ (1.5 * a * b - 0.25 * c * c, 0.5 * c)

    def jacobian(self, t: float, y: Array) -> Array:
        a, b, c, _ = y.tolist()
        return self.CHANGES @ np.array([[1.5 * b, 1.5 * a, -0.5 * c, 0], [0, 0, 0.5, 0]])


@dataclass(frozen=True, eq=False)
class Pendulum(System):
    """The angle and its rate."""

    @staticmethod
    def energy(rows: Array) -> Array:
        return rows[..., 1] ** 2 / 2 - np.cos(rows[..., 0])

    def f(self, t: float, y: Array) -> Array:
        return np.array([y[1], -np.sin(y[0])])

    def jacobian(self, t: float, y: Array) -> Array:
        return np.array([[0, 1], [-np.cos(y[0]), 0]])


@dataclass(frozen=True, eq=False)
class VanDerPol(System):
    """`x'' = damping (1 - x²) x' - x + drive cos 2t`. It is stiff where the damping is large."""

    damping: float
    drive: float

    def f(self, t: float, y: Array) -> Array:
        x, v = y.tolist()
        return np.array([v, self.damping * (1 - x * x) * v - x + self.drive * math.cos(2 * t)])

    def jacobian(self, t: float, y: Array) -> Array:
        x, v = y.tolist()
        return np.array([[0, 1], [-2 * self.damping * x * v - 1, self.damping * (1 - x * x)]])

    def dfdt(self, t: float, y: Array) -> Array:
        return np.array([0, -2 * self.drive * math.sin(2 * t)])


@dataclass(frozen=True, eq=False)
class Lorenz96(System):
    """`(y[i+1] - y[i-2]) y[i-1] - y[i] + 1` round a ring, of any size from four."""

    size: int

    @cached_property
    def _neighbours(self) -> list[Integers]:
        return [np.roll(np.arange(self.size), shift) for shift in (-1, 1, 2)]

    def f(self, t: float, y: Array) -> Array:
        ahead, behind, farther = self._neighbours
        return (y[ahead] - y[farther]) * y[behind] - y + 1

    def jacobian(self, t: float, y: Array) -> Array:
        ahead, behind, farther = self._neighbours
        own, matrix = np.arange(self.size), -np.eye(self.size)
        matrix[own, ahead] = y[behind]
        matrix[own, farther] = -y[behind]
        matrix[own, behind] = y[ahead] - y[farther]
        return matrix


@dataclass(frozen=True, eq=False)
class LimitCycle(Solved):
    """`z' = (growth (1 - |z|²) + i (spin + chirp t)) z`, from z = `radius` at t = 0."""

    growth: float
    spin: float
    chirp: float
    radius: float

    def exact(self, t: Array) -> Array:
        size = (1 + (self.radius**-2 - 1) * np.exp(-2 * self.growth * t)) ** -0.5
        angle = self.spin * t + self.chirp * t**2 / 2
        return np.column_stack([size * np.cos(angle), size * np.sin(angle)])

    def f(self, t: float, y: Array) -> Array:
        u, v = y.tolist()
        gain, spin = self.growth * (1 - u * u - v * v), self.spin + self.chirp * t
        return np.array([gain * u - spin * v, gain * v + spin * u])

    def jacobian(self, t: float, y: Array) -> Array:
        gain, spin = self.growth * (1 - y @ y), self.spin + self.chirp * t
        return np.array([[gain, -spin], [spin, gain]]) - 2 * self.growth * np.outer(y, y)

    def dfdt(self, t: float, y: Array) -> Array:
        return self.chirp * np.array([-y[1], y[0]])
