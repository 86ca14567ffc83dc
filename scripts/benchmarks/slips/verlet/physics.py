import numpy as np


def acceleration(scene, t, x, v):
    total = np.array(scene.force(t))
    a, b = scene.springs.pairs.T
    delta = x[b] - x[a]
    distance = np.sqrt((delta**2).sum(axis=1))
    unit = delta / distance[:, None]
    closing = ((v[b] - v[a]) * unit).sum(axis=1)
    size = scene.springs.stiffness * (distance - scene.springs.rest_length)
    size = size + scene.springs.damping * closing
    np.add.at(total, a, size[:, None] * unit)
    np.add.at(total, b, -size[:, None] * unit)
    return total / scene.mass[:, None]
