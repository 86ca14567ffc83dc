import numpy as np


def total_force(scene, t, position, velocity):
    return scene.force(t) + spring_force(scene.springs, position, velocity)


def spring_force(springs, position, velocity):
    first, second = springs.pairs.T
    offset = position[first] - position[second]
    distance = np.linalg.norm(offset, axis=1, keepdims=True)
    normal = offset / distance
    relative = velocity[first] - velocity[second]
    elastic = springs.stiffness[:, None] * (distance - springs.rest_length[:, None]) * normal
    viscous = springs.damping[:, None] * (relative * normal).sum(axis=1, keepdims=True) * normal
    force = np.zeros_like(position)
    np.add.at(force, first, -(elastic + viscous))
    np.add.at(force, second, elastic + viscous)
    return force
