"""A hanging net: springs under gravity, with pinned nodes."""

import numpy as np
from world import World


def simulate(scene, dt, steps):
    world = World(scene)
    frames = [world.state()]
    for _ in range(steps):
        world.advance(dt)
        frames.append(world.state())
    positions, velocities = zip(*frames, strict=True)
    return np.array(positions), np.array(velocities)
