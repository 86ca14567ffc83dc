"""Correct solvers that cost next to nothing: explicit schemes on the whole model, compiled.

They are the twins of other schemes and formats, and the stand-in for a parent that fails a check.
The force model is written apart from the one that the seats compare with.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import njit

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene


def simulate(
    scene: Scene, dt: float, steps: int, drift: Array, kick: Array, single: bool, sweeps: int
) -> tuple[Array, Array]:
    """Stage `i` is at `x + c_i dt v + dt² Σ drift[i, j] a_j` and `v + dt Σ kick[i, j] a_j`.

    Each `c_i` is the sum of a row of `kick`, and the last row gives the step's end. With `single`,
    the state is kept in single precision. Links and the plane are enforced after each step, to
    first order, by `sweeps` passes of position-based dynamics.
    """
    springs, tethers, rings, contact = scene.springs, scene.tethers, scene.rings, scene.contact
    times = (dt * (np.arange(steps)[:, None] + kick[:-1].sum(axis=1))).ravel()
    x, v = np.empty((2, steps + 1, *scene.position.shape))
    x[0], v[0] = scene.position, scene.velocity
    signals = (scene.force, tethers.anchor, tethers.anchor.derivative, contact.indenter)
    terms = (
        np.array([scene.mass, tethers.stiffness, tethers.damping]),
        springs.pairs.copy(),
        np.array([springs.stiffness, springs.damping, springs.rest_length, springs.cubic]),
        np.concatenate([np.empty(0, np.int64), *rings.nodes]),
        np.cumsum([0, *map(len, rings.nodes)]),
        np.array([rings.stiffness, rings.rest_area]),
        np.append(contact.radius, contact.indenter_radius),
        contact.stiffness,
    )
    inputs = tuple(_sample(signal.breaks, signal.coefficients, times) for signal in signals)
    plane = scene.plane
    rigging = (
        scene.gravity.copy(),
        ~scene.pinned / scene.mass,
        scene.links.pairs.copy(),
        scene.links.length.copy(),
        np.array([*plane.normal, plane.offset, plane.restitution, plane.friction]),
        sweeps,
    )
    _integrate(x, v, dt, drift, kick, single, terms, inputs, rigging)
    return x, v


@njit
def _sample(breaks: Array, coefficients: Array, times: Array) -> Array:
    values, piece = np.zeros((len(times), coefficients.shape[2], 3)), 0
    for n, time in enumerate(times):
        while piece and time < breaks[piece]:
            piece -= 1
        while piece + 1 < len(breaks) and time >= breaks[piece + 1]:
            piece += 1
        for power in range(coefficients.shape[1] - 1, -1, -1):
            for i in range(values.shape[1]):
                for k in range(3):
                    term = coefficients[piece, power, i, k]
                    values[n, i, k] = values[n, i, k] * (time - breaks[piece]) + term
    return values


@njit(error_model="numpy")
def _integrate(
    x: Array,
    v: Array,
    dt: float,
    drift: Array,
    kick: Array,
    single: bool,
    terms: tuple,
    inputs: tuple,
    rigging: tuple,
) -> None:
    nodes, pairs, springs, loops, starts, rings, radius, hardness = terms
    force, anchor, anchor_rate, indenter = inputs
    gravity, inverse_mass, links, lengths, plane, sweeps = rigging
    has_plane = plane[0] != 0 or plane[1] != 0 or plane[2] != 0
    stages, size = kick.shape[1], x.shape[1]
    a, at, rate = np.zeros((stages, size, 3)), np.zeros((size, 3)), np.zeros((size, 3))
    for step in range(len(x) - 1):
        for stage in range(stages + 1):
            for i in range(size):
                for k in range(3):
                    dx = dv = 0.0
                    for j in range(stage):
                        dx += kick[stage, j] * v[step, i, k] + dt * drift[stage, j] * a[j, i, k]
                        dv += kick[stage, j] * a[j, i, k]
                    at[i, k], rate[i, k] = x[step, i, k] + dt * dx, v[step, i, k] + dt * dv
            if stage == stages:
                break
            n, f = step * stages + stage, a[stage]
            for i in range(size):
                for k in range(3):
                    f[i, k] = force[n, i, k] + nodes[1, i] * (anchor[n, i, k] - at[i, k])
                    f[i, k] += nodes[2, i] * (anchor_rate[n, i, k] - rate[i, k])
            _springs(f, at, rate, pairs, springs)
            for ring in range(rings.shape[1]):
                _area(f, at, loops[starts[ring] : starts[ring + 1]], rings[0, ring], rings[1, ring])
            if hardness:
                _contact(f, at, indenter[n], radius, hardness)
            for i in range(size):
                for k in range(3):
                    f[i, k] = f[i, k] / nodes[0, i] + gravity[k] if inverse_mass[i] else 0.0
        for _ in range(sweeps):
            _links(at, rate, dt, inverse_mass, links, lengths)
        if has_plane:
            _plane(at, rate, v[step], dt, plane)
        for i in range(size):
            for k in range(3):
                x[step + 1, i, k] = np.float32(at[i, k]) if single else at[i, k]
                v[step + 1, i, k] = np.float32(rate[i, k]) if single else rate[i, k]


Vector = tuple[float, float, float]
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_inner = njit(error_model="numpy", forceinline=True, **_NO_WRAPPERS)


@_inner
def _between(a: Array, i: int, b: Array, j: int) -> Vector:
    return b[j, 0] - a[i, 0], b[j, 1] - a[i, 1], b[j, 2] - a[i, 2]


@_inner
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_inner
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_inner
def _push(f: Array, i: int, along: Vector, gain: float) -> None:
    for k in range(3):
        f[i, k] += gain * along[k]


@_inner
def _springs(f: Array, x: Array, v: Array, pairs: Indices, laws: Array) -> None:
    for s in range(len(pairs)):
        i, j = pairs[s, 0], pairs[s, 1]
        d = _between(x, i, x, j)
        length = _dot(d, d) ** 0.5
        e, rate = length - laws[2, s], _dot(_between(v, i, v, j), d) / length
        tension = laws[0, s] * e + laws[3, s] * e**3 + laws[1, s] * rate
        _push(f, i, d, tension / length)
        _push(f, j, d, -tension / length)


@_inner
def _area(f: Array, x: Array, loop: Indices, stiffness: float, rest: float) -> None:
    ax = ay = az = 0.0
    for n in range(2, len(loop)):
        fan = _cross(_between(x, loop[0], x, loop[n - 1]), _between(x, loop[0], x, loop[n]))
        ax, ay, az = ax + fan[0] / 2, ay + fan[1] / 2, az + fan[2] / 2
    size = _dot((ax, ay, az), (ax, ay, az)) ** 0.5
    for n in range(len(loop)):
        outward = _cross(_between(x, loop[n - 2], x, loop[n]), (ax, ay, az))
        _push(f, loop[n - 1], outward, stiffness * (rest - size) / (2 * size))


@_inner
def _contact(f: Array, x: Array, indenters: Array, radius: Array, stiffness: float) -> None:
    size = len(x)
    for i in range(size):
        for j in range(len(radius)):
            d = _between(x, j, x, i) if j < size else _between(indenters, j - size, x, i)
            distance, reach = _dot(d, d) ** 0.5, radius[i] + radius[j]
            if 0 < distance < reach:
                _push(f, i, d, stiffness * (reach - distance) / distance)


@_inner
def _links(
    x: Array, v: Array, dt: float, inverse_mass: Array, pairs: Indices, lengths: Array
) -> None:
    for link in range(len(pairs)):
        i, j = pairs[link, 0], pairs[link, 1]
        d = _between(x, i, x, j)
        excess = (1 - lengths[link] / _dot(d, d) ** 0.5) / (inverse_mass[i] + inverse_mass[j])
        for node, gain in ((i, excess * inverse_mass[i]), (j, -excess * inverse_mass[j])):
            _push(x, node, d, gain)
            _push(v, node, d, gain / dt)


@_inner
def _plane(x: Array, v: Array, before: Array, dt: float, plane: Array) -> None:
    """A node bounces with the speed that it had `before` the step, so that it gains none."""
    up = plane[0], plane[1], plane[2]
    offset, restitution, friction = plane[3], plane[4], plane[5]
    for i in range(len(x)):
        depth = offset - _dot((x[i, 0], x[i, 1], x[i, 2]), up)
        if depth <= 0:
            continue
        rising = _dot((v[i, 0], v[i, 1], v[i, 2]), up)
        arriving = min(_dot((before[i, 0], before[i, 1], before[i, 2]), up), 0.0)
        impulse = max(-restitution * arriving - rising, 0.0)
        along = v[i, 0] - rising * up[0], v[i, 1] - rising * up[1], v[i, 2] - rising * up[2]
        speed = _dot(along, along) ** 0.5
        braking = min(1.0, friction * impulse / speed) if speed else 0.0
        _push(x, i, up, depth)
        _push(x, i, along, -braking * dt)
        _push(v, i, up, impulse)
        _push(v, i, along, -braking)
