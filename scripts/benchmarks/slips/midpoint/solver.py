"""The explicit midpoint rule for masses on springs and tethers, as one class."""

import numpy as np


class World:
    def __init__(self, scene):
        self.scene = scene
        self.inverse_mass = 1.0 / scene.mass
        self.x = scene.position.copy()
        self.v = scene.velocity.copy()
        self.time = 0.0

    def acceleration(self, time, x, v):
        springs, tethers = self.scene.springs, self.scene.tethers
        total = self.scene.force(time)
        slack = x - tethers.anchor(time)
        slip = v - tethers.anchor.rate(time)
        total -= tethers.stiffness[:, None] * slack + tethers.damping[:, None] * slip
        head, tail = springs.pairs[:, 0], springs.pairs[:, 1]
        edge = x[tail] - x[head]
        size = np.sqrt(np.einsum("ij,ij->i", edge, edge))
        unit = edge / size[:, None]
        stretch = size - springs.rest_length
        speed = np.einsum("ij,ij->i", v[tail] - v[head], unit)
        magnitude = springs.stiffness * stretch + springs.cubic * stretch**3
        magnitude += springs.damping * speed
        np.add.at(total, head, magnitude[:, None] * unit)
        np.add.at(total, tail, -magnitude[:, None] * unit)
        return total * self.inverse_mass[:, None]

    def advance(self, dt):
        half = 0.5 * dt
        x_mid = self.x + half * self.v
        v_mid = self.v + half * self.acceleration(self.time, self.x, self.v)
        self.v = self.v + dt * self.acceleration(self.time + half, x_mid, v_mid)
        self.x = self.x + dt * v_mid


def simulate(scene, dt, steps):
    world = World(scene)
    positions, velocities = [world.x], [world.v]
    for step in range(steps):
        world.time = step * dt
        world.advance(dt)
        positions.append(world.x)
        velocities.append(world.v)
    return np.array(positions), np.array(velocities)
