"""SciPy's adaptive integrators on the NumPy force model."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.integrate import solve_ivp

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.errors import SolverError
from council.solvers.model import acceleration
from council.solvers.scipy_plane import Slope, across_events

ABSOLUTE_SHARE = 1 / 16  # convention: the absolute tolerance, over `rtol` times the scene's size


def simulate(scene: Scene, dt: float, steps: int, method: str, rtol: float) -> tuple[Array, Array]:
    """dt sets the output times and caps the step, so that no short contact is stepped over."""
    if not steps:
        return scene.position[None], scene.velocity[None]
    a = acceleration(scene)
    start = np.stack([scene.position, scene.velocity])

    def slope(t: float, state: Array) -> Array:
        x, v = state.reshape(start.shape)
        return np.concatenate([v, a(t, x, v)], axis=None)

    times = dt * np.arange(steps + 1, dtype=np.float64)
    travel = times[-1] * np.abs(scene.velocity).max()
    size = (np.abs(scene.position).max() + travel) or 1.0
    atol = ABSOLUTE_SHARE * np.repeat([rtol * size, rtol * size / times[-1]], scene.position.size)
    if "plane" in scene.features:

        def integrate(slope: Slope, t: float, state: Array, events: list[Any]) -> Any:
            settings = {"rtol": rtol, "atol": atol, "max_step": dt, "dense_output": True}
            result = solve_ivp(slope, (t, times[-1]), state, method, events=events, **settings)
            if not result.success:
                raise SolverError(result.message)
            return result

        states = across_events(scene, times, integrate).reshape(steps + 1, *start.shape)
        return states[:, 0], states[:, 1]
    result = solve_ivp(
        slope, (0, times[-1]), start.ravel(), method, times, rtol=rtol, atol=atol, max_step=dt
    )
    if not result.success:
        raise SolverError(result.message)
    states = result.y.T.reshape(steps + 1, *start.shape)
    return states[:, 0], states[:, 1]
