"""The force model in plain NumPy, for the reference engine and the textbook schemes."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from council.contract.arrays import Array
from council.contract.particles.scene import Scene

Field = Callable[[float, Array, Array], Array]  # (t, x, v) to an (N, 3) array


def acceleration(scene: Scene, dtype: DTypeLike = np.float64) -> Field:
    terms = []
    for feature, term in _TERMS.items():
        if feature in scene.features:
            terms.append(term(scene, dtype))
    mass = scene.mass.astype(dtype)[:, None]

    def total(t: float, x: Array, v: Array) -> Array:
        force = np.zeros_like(x)
        for term in terms:
            force += term(t, x, v)
        return force / mass

    if not scene.features & {"gravity", "pins", "links"}:
        return total
    return _constrained(scene, total)


def _constrained(scene: Scene, free: Field) -> Field:
    """With gravity, and with the tensions that keep each link's length from accelerating."""
    moves = ~scene.pinned[:, None]
    i, j = scene.links.pairs.T
    ends = np.zeros((len(i), len(scene.mass)))
    ends[np.arange(len(i)), i], ends[np.arange(len(i)), j] = -1, 1
    inverse_mass = moves / scene.mass[:, None]
    coupling = ends @ (inverse_mass * ends.T)

    def total(t: float, x: Array, v: Array) -> Array:
        a = (free(t, x, v) + scene.gravity) * moves
        if not len(i):
            return a
        d, w = ends @ x, ends @ v
        # d·d'' + w·w = 0 is the second derivative of |d|² = length².
        excess = (d * (ends @ a)).sum(axis=1) + (w * w).sum(axis=1)
        tensions = np.linalg.solve(coupling * (d @ d.T), excess)
        return a - inverse_mass * (ends.T @ (tensions[:, None] * d))

    return total


def _applied(scene: Scene, dtype: DTypeLike) -> Field:
    return lambda t, x, v: scene.force(t).astype(dtype)


def _tethers(scene: Scene, dtype: DTypeLike) -> Field:
    k = scene.tethers.stiffness.astype(dtype)[:, None]
    c = scene.tethers.damping.astype(dtype)[:, None]
    anchor = scene.tethers.anchor
    return lambda t, x, v: (
        k * (anchor(t).astype(dtype) - x) + c * (anchor.rate(t).astype(dtype) - v)
    )


def _springs(scene: Scene, dtype: DTypeLike) -> Field:
    springs = scene.springs
    i, j = springs.pairs.T
    k, c = springs.stiffness.astype(dtype), springs.damping.astype(dtype)
    rest, cubic = springs.rest_length.astype(dtype), springs.cubic.astype(dtype)

    def force(t: float, x: Array, v: Array) -> Array:
        d = x[j] - x[i]
        length = np.sqrt((d * d).sum(axis=1))
        n = d / length[:, None]
        e = length - rest
        parting = ((v[j] - v[i]) * n).sum(axis=1)
        tension = (k + cubic * e * e) * e + c * parting
        pull = tension[:, None] * n
        total = np.zeros_like(x)
        np.add.at(total, i, pull)
        np.subtract.at(total, j, pull)
        return total

    return force


def _area(scene: Scene, dtype: DTypeLike) -> Field:
    rings = scene.rings
    loops = [(loop, np.roll(loop, -1), np.roll(loop, 1)) for loop in rings.nodes]
    laws = list(
        zip(loops, rings.stiffness.astype(dtype), rings.rest_area.astype(dtype), strict=True)
    )

    def force(t: float, x: Array, v: Array) -> Array:
        total = np.zeros_like(x)
        for (here, ahead, behind), k, rest in laws:
            chord = x[ahead] - x[behind]
            # Measured from one of its own nodes, a far-off ring loses no digits.
            area = _cross(x[here] - x[here[0]], chord).sum(axis=0) / 4
            size = np.sqrt(area @ area)
            total[here] -= k * (size - rest) * _cross(chord, area / size) / 2
        return total

    return force


def _cross(a: Array, b: Array) -> Array:
    """`np.cross`, without its overhead on small arrays."""
    ahead, behind = (1, 2, 0), (2, 0, 1)
    return a.take(ahead, -1) * b.take(behind, -1) - a.take(behind, -1) * b.take(ahead, -1)


def _contact(scene: Scene, dtype: DTypeLike) -> Field:
    contact = scene.contact
    radius = np.append(contact.radius, contact.indenter_radius)
    reach = (contact.radius[:, None] + radius).astype(dtype)
    np.fill_diagonal(reach, 0)

    def force(t: float, x: Array, v: Array) -> Array:
        d = x[:, None] - np.concatenate([x, contact.indenter(t).astype(dtype)])
        distance = np.sqrt((d * d).sum(axis=2))
        overlap = np.maximum(reach - distance, 0)
        push = contact.stiffness * overlap / np.where(distance > 0, distance, 1)
        return np.asarray((push[..., None] * d).sum(axis=1))

    return force


_TERMS = {
    "force": _applied,
    "tethers": _tethers,
    "springs": _springs,
    "area": _area,
    "contact": _contact,
}
