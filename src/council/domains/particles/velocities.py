"""Velocities at the times of the positions, for a solver whose own are older, or absent."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory

Simulate = Callable[[Scene, float, int], Trajectory]  # a scene, dt and steps


def from_half_steps(simulate: Simulate, scene: Scene, dt: float, steps: int) -> Trajectory:
    """For leapfrog, which takes and reports velocities half a step before its positions.

    One trial step shows the first kick, so that the start can be set back by half of it. No force
    model of the council's enters, and so none can cover for the solver's.
    """
    trial = simulate(scene, dt, 1)
    if not trial.finite:
        return _cut(simulate(scene, dt, steps), steps)
    half_kick = (trial.velocities[1] - trial.velocities[0]) / 2
    motion = simulate(replace(scene, velocity=scene.velocity - half_kick), dt, steps + 1)
    old = motion.velocities
    velocities = (old[:-1] + old[1:]) / 2
    velocities[0] = old[0] + half_kick
    return replace(_cut(motion, steps), velocities=velocities)


def from_positions(simulate: Simulate, scene: Scene, dt: float, steps: int) -> Trajectory:
    """Central differences, for which the solver takes one step more."""
    motion = simulate(scene, dt, steps + 1)
    x = motion.positions
    velocities = motion.velocities[:-1]
    velocities[0] = scene.velocity
    velocities[1:] = (x[2:] - x[:-2]) / (2 * dt)
    return replace(_cut(motion, steps), velocities=velocities)


def _cut(motion: Trajectory, steps: int) -> Trajectory:
    rows = slice(steps + 1)
    return replace(motion, positions=motion.positions[rows], velocities=motion.velocities[rows])
