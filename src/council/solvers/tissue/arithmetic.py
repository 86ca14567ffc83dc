"""The operations in which the force laws are written, and what else makes a number format.

`fixed.py` is the 64-bit format and `narrow.py` the 32-bit one. A law is compiled once for each, and
the lanes that it is given choose the definitions. `quantum` is always the scene's quantum of
impulse, in kg·m/s, as doubles. A *direction* is whatever the format keeps of a unit vector.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from numba import njit

from council.solvers.tissue.block import Constants
from council.solvers.tissue.dispatch import operation
from council.solvers.tissue.lanes import KERNEL, Lanes, Vector, axes, fma, vector


class Format(NamedTuple):
    """What Python needs to know of a number format."""

    name: str
    dtype: Any  # of its tables
    whole_dtype: Any  # of the positions and momenta in them
    width: int  # lanes
    length_unit: float  # m, in which its kernels count
    quantum: float  # of a position, m
    limit: float  # on each axis of a position, m
    speed_quantum: float  # m/s; times the scene's mass unit, the quantum of an impulse
    mass_ratio: float  # a node heavier than this many of the lightest has a lower speed limit
    last_bit: float  # the share of a length or a force that rounding may lose, beyond a quantum
    dither: float  # how surely rounding errors average out over a slow decay; see `rest.py`
    most_area: float  # m², of a ring at rest
    holds: str  # its limits, for a refusal
    in_own_units: Callable[[Constants, float], Constants]  # from SI units, at a step of dt


class FormatLimits(NamedTuple):
    """What the kernels can hold, in the format's own units. A run that reaches one is refused."""

    length: float  # on each axis of a position or a velocity
    impulse: Lanes  # of a momentum, and of what one law gives a node in a step
    crowding: float  # so many times less for a push, since a node may take a whole bundle of them
    area: float  # of a ring's area over its size
    area_term: float  # of the product of two of its arms, likewise
    far: float  # on each axis of an indenter's centre


limits = operation("limits", "(quantum): the `FormatLimits`.")

# From and to doubles in SI units.
given_length = operation("given_length", "(metres): in whole quanta, and still as doubles.")
given_speed = operation("given_speed", "(metres a second, dt): as a velocity.")
given_impulse = operation("given_impulse", "(a, b, quantum): a b as an impulse, still as doubles.")
in_metres = operation("in_metres", "(position): exactly.")
in_newton_seconds = operation("in_newton_seconds", "(momentum, quantum): exactly.")

# Products.
times = operation("times", "(a, b): as a length or a speed.")
mul = operation("mul", "(a, b, quantum): as an impulse.")
two_products = operation("two_products", "(a, b, c, d, quantum): a b + c d, and a bound on it.")
cube = operation("cube", "(length, top): for a length under `top`, which is a power of two.")
travel = operation("travel", "(velocity, dt): the change of position.")

# Geometry.
guess_root = operation("guess_root", "(vector): the slow part of its length.")
nearest_root = operation("nearest_root", "(vector, guess): its length.")
reciprocal = operation("reciprocal", "(length): finite, for any that `nearest_root` gives.")
direction = operation("direction", "(vector, 1 / its length): that of a zero vector is zero.")
unit = operation("unit", "(direction): as a vector.")
component = operation("component", "(velocity, direction): the speed along it.")
along = operation("along", "(impulse, direction, quantum): as a whole vector.")


@njit(**KERNEL)
def norm(d: Vector) -> Lanes:
    return nearest_root(d, guess_root(d))


@njit(**KERNEL)
def cross(a: Vector, b: Vector) -> Vector:
    ax, ay, az = axes(a)
    bx, by, bz = axes(b)
    forward = times(vector(ay, az, ax), vector(bz, bx, by))
    return forward - times(vector(az, ax, ay), vector(by, bz, bx))


@njit(**KERNEL)
def rough_square(d: Vector) -> Lanes:
    """x² + y² + z², within three of its last bits."""
    x, y, z = axes(d)
    return fma(x, x, fma(y, y, z * z))
