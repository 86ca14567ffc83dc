import numpy as np


class World:
    def __init__(self, scene):
        self.x, self.v = scene.position.copy(), scene.velocity.copy()
        self.free = ~scene.pinned
        self.mass, self.gravity, self.springs = scene.mass, scene.gravity, scene.springs

    def state(self):
        return self.x.copy(), self.v.copy()

    def forces(self):
        force = self.mass[:, None] * self.gravity
        first, second = self.springs.pairs.T
        edge = self.x[second] - self.x[first]
        length = np.linalg.norm(edge, axis=1, keepdims=True)
        rate = np.sum((self.v[second] - self.v[first]) * edge, axis=1, keepdims=True) / length
        stretch = length - self.springs.rest_length[:, None]
        tension = self.springs.stiffness[:, None] * stretch + self.springs.damping[:, None] * rate
        np.add.at(force, first, tension * edge / length)
        np.subtract.at(force, second, tension * edge / length)
        return force

    def advance(self, dt):
        kick = dt * self.forces() / self.mass[:, None]
        self.v[self.free] += kick[self.free]
        self.x += dt * self.v
