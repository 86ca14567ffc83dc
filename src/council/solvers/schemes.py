"""Textbook schemes on the NumPy force model: correct solvers to set beside the one under test."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import FORCE_TERMS, ParticleCard
from council.contract.particles.scene import Scene
from council.solvers.model import Field, acceleration

Step = Callable[[Field, float, float, Array, Array], tuple[Array, Array]]


def _semi_implicit(a: Field, t: float, dt: float, x: Array, v: Array) -> tuple[Array, Array]:
    v = v + dt * a(t, x, v)
    return x + dt * v, v


def _verlet(a: Field, t: float, dt: float, x: Array, v: Array) -> tuple[Array, Array]:
    kick = dt / 2 * a(t, x, v)
    x = x + dt * (v + kick)
    # The dampers need the new velocity; an Euler guess of it keeps the second order.
    return x, v + kick + dt / 2 * a(t + dt, x, v + 2 * kick)


def _runge_kutta(*tableau: tuple[float, ...]) -> Step:
    """An explicit method from the rows of its Butcher tableau after the first, weights last."""

    def step(a: Field, t: float, dt: float, x: Array, v: Array) -> tuple[Array, Array]:
        slopes: list[tuple[Array, Array]] = []
        time, xs, vs = t, x, v
        for row in tableau:
            slopes.append((vs, a(time, xs, vs)))
            dx: Array | float = 0.0
            dv: Array | float = 0.0
            for weight, (velocity, acceleration_there) in zip(row, slopes, strict=True):
                if weight:
                    dx = dx + dt * weight * velocity
                    dv = dv + dt * weight * acceleration_there
            xs, vs = x + dx, v + dv
            time = t + dt * sum(row)
        return xs, vs

    return step


SCHEMES: dict[str, tuple[int, Step]] = {
    "euler": (1, _runge_kutta((1,))),
    "semi-implicit": (1, _semi_implicit),
    "heun": (2, _runge_kutta((1,), (1 / 2, 1 / 2))),
    "midpoint": (2, _runge_kutta((1 / 2,), (0, 1))),
    "verlet": (2, _verlet),
    "rk3": (3, _runge_kutta((1 / 2,), (-1, 2), (1 / 6, 2 / 3, 1 / 6))),
    "rk4": (4, _runge_kutta((1 / 2,), (0, 1 / 2), (0, 0, 1), (1 / 6, 1 / 3, 1 / 3, 1 / 6))),
}


def simulate(
    scene: Scene, dt: float, steps: int, scheme: str, dtype: str = "float64"
) -> tuple[Array, Array]:
    _, step = SCHEMES[scheme]
    a = acceleration(scene, dtype)
    x, v = np.empty((2, steps + 1, *scene.position.shape), dtype)
    x[0], v[0] = scene.position, scene.velocity
    for n in range(steps):
        x[n + 1], v[n + 1] = step(a, n * dt, dt, x[n], v[n])
    return x, v


def scheme_card(scheme: str, dtype: str = "float64", **overrides: Any) -> ParticleCard:
    card = {
        "python": __name__,
        "options": {"scheme": scheme, "dtype": dtype},
        "order": SCHEMES[scheme][0],
        "numbers": dtype,
        "features": FORCE_TERMS,
        "scheme": scheme,
        "lineage": ["numpy-model"],
    }
    return ParticleCard.model_validate(card | overrides)
