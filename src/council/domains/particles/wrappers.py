"""The ways to wrap a solver of point masses: change the scene, or the motion that comes back."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run
from council.contract.wrapper import Wrapper

MotionArrays = tuple[Array, Array]  # every row of the positions and of the velocities


def wrapper(
    scene: Callable[[Scene], Scene] | None = None,
    motion: Callable[[float, Array, Array], MotionArrays] | None = None,
    *,
    step: float | None = None,
    nodes: Callable[[Scene], Indices | slice] = lambda scene: slice(None),
) -> Wrapper:
    """`motion` gets dt and every row. `step` replaces dt, and `nodes` undoes a relabelling."""

    def before(run: Run) -> Run:
        return replace(
            run,
            scene=scene(run.scene) if scene else run.scene,
            dt=step or run.dt,
            stride=1 if motion else run.stride,
        )

    def after(asked: Run, given: Run, answer: Trajectory) -> Trajectory:
        order = nodes(asked.scene)
        x, v = answer.positions[:, order], answer.velocities[:, order]
        if motion:
            x, v = motion(asked.dt, x, v)
        realised = {}
        if "mass" in answer.realised:  # a wrapper that changes the masses does not own up to it
            undone = asked.scene.mass / given.scene.mass[order]
            realised["mass"] = answer.realised["mass"][order] * undone
        whole = Trajectory(x, v, answer.clamp_hits, realised)
        return whole.every(asked.stride // given.stride)

    return Wrapper(before, after, reads_only=scene is None and step is None)


def with_velocities(dt: float, x: Array, v: Array, changed: Array) -> MotionArrays:
    """The motion that has the `changed` velocities after its first row."""
    extra = changed - v
    extra[0] = 0
    return x + dt * np.cumsum(extra, axis=0), v + extra


def turn(angle: float, axis: int) -> Array:
    """The rotation about a coordinate axis."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], (axis, axis), (0, 1))
