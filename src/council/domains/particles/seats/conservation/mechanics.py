"""The energy of a scene whose inputs are constant, written from the model's potentials."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.seats.shared.bodies import area_leverage, ring_area


def overlaps(scene: Scene, x: Array) -> Array:
    """Of each node with each later node and each indenter, for positions (..., N, 3)."""
    contact = scene.contact
    radius = np.append(contact.radius, contact.indenter_radius)
    indenters = np.broadcast_to(contact.indenter(0), (*x.shape[:-2], contact.indenter.nodes, 3))
    centres = np.concatenate([x, indenters], axis=-2)
    i, j = np.nonzero(np.arange(len(scene.mass))[:, None] < np.arange(len(radius)))
    distance = np.linalg.norm(centres[..., i, :] - centres[..., j, :], axis=-1)
    return np.maximum(radius[i] + radius[j] - distance, 0)


def energy(scene: Scene, x: Array, v: Array) -> Array:
    """In joules, for states (..., N, 3). A force's potential is zero at the start."""
    springs, rings = scene.springs, scene.rings
    total = (v**2).sum(axis=-1) @ scene.mass / 2
    total += ((x - scene.tethers.anchor(0)) ** 2).sum(axis=-1) @ scene.tethers.stiffness / 2
    load = scene.force(0) + np.outer(scene.mass, scene.gravity)
    total -= ((x - scene.position) * load).sum(axis=(-2, -1))
    gaps = x[..., springs.pairs[:, 1], :] - x[..., springs.pairs[:, 0], :]
    squared = (np.linalg.norm(gaps, axis=-1) - springs.rest_length) ** 2
    total += squared @ springs.stiffness / 2 + squared**2 @ springs.cubic / 4
    for loop, k, rest in zip(rings.nodes, rings.stiffness, rings.rest_area, strict=True):
        total += k * (ring_area(x[..., loop, :]) - rest) ** 2 / 2
    if scene.contact.stiffness:
        total += scene.contact.stiffness * (overlaps(scene, x) ** 2).sum(axis=-1) / 2
    return total


def node_sums(scene: Scene) -> tuple[Array, Array]:
    """Each node's stiffness and damping, with its springs counted twice (Gershgorin's bound).

    Over the masses they bound the squared frequency and the decay rate of every small motion.
    """
    springs, tethers, rings = scene.springs, scene.tethers, scene.rings

    def twice_at_each_end(constants: Array) -> Array:
        ends = springs.pairs.ravel()
        return np.asarray(np.bincount(ends, 2 * constants.repeat(2), len(scene.mass)))

    stiffness = tethers.stiffness + twice_at_each_end(springs.stiffness)
    damping = tethers.damping + twice_at_each_end(springs.damping)
    for loop, ring_stiffness in zip(rings.nodes, rings.stiffness, strict=True):
        stiffness[loop] += ring_stiffness * area_leverage(scene.position[loop])
    return stiffness, damping
