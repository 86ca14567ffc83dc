"""SciPy on a scene with a plane: smooth motion from one event to the next.

Each node is flying, sliding or stuck. An event is an impact, a lift-off, a stop, or a pull that
overcomes friction. Each is found as a root, so the motion keeps the integrator's accuracy.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.errors import SolverError, Unsupported
from council.solvers.model import acceleration

FLYING, SLIDING, STUCK = range(3)
# Conventions. Under this share of the scene's sizes a height, a speed or a pull counts as none,
# which ends an endless series of ever smaller bounces.
NEGLIGIBLE = 1e-7
MOST_EVENTS = 200  # for each node

Slope = Callable[[float, Array], Array]
# From a slope, a start time, a flat state and the events, to the result of `solve_ivp`.
Integrate = Callable[[Slope, float, Array, list[Any]], Any]


class Contacts:
    """The mode of each node, and the motion and the events that follow from the modes."""

    def __init__(self, scene: Scene, duration: float) -> None:
        self.plane = scene.plane
        self.free = acceleration(scene)
        self.modes = np.full(len(scene.mass), FLYING)
        pull = np.abs(self.free(0.0, scene.position, scene.velocity)).max()
        speed = (np.abs(scene.velocity).max() + pull * duration) or 1.0
        self.slow = NEGLIGIBLE * speed
        self.weak = self.slow / duration
        self.low = self.slow * duration

    def _split(self, vectors: Array) -> tuple[Array, Array]:
        """Along the normal, and in the plane."""
        along = vectors @ self.plane.normal
        return along, vectors - np.outer(along, self.plane.normal)

    def slope(self, t: float, state: Array) -> Array:
        x, v = state.reshape(2, -1, 3)
        a = self.free(t, x, v)
        lift, pull = self._split(a)
        for node in np.flatnonzero(self.modes == SLIDING):
            # A node that has just come loose has no heading yet but that of the pull.
            heading = v[node] if np.linalg.norm(v[node]) > self.slow / 2 else pull[node]
            heading = heading / (np.linalg.norm(heading) or 1.0)
            a[node] = pull[node] + self.plane.friction * lift[node] * heading
        a[self.modes == STUCK] = 0
        return np.concatenate([v, a], axis=None)

    def events(self, state: Array) -> list[Any]:
        """Functions that each fall through zero where a node's mode ends."""
        _, v = state.reshape(2, -1, 3)
        found: list[Any] = []
        for node, mode in enumerate(self.modes):
            if mode == FLYING:
                found.append(partial(self._height, node))
                continue
            found.append(partial(self._pressure, node))
            if mode == STUCK:
                found.append(partial(self._grip, node))
            elif self.plane.friction:
                found.append(
                    partial(self._progress, node, v[node] / (np.linalg.norm(v[node]) or 1))
                )
        for event in found:
            event.terminal, event.direction = True, -1
        return found

    def _height(self, node: int, t: float, state: Array) -> float:
        return float(self.plane.height(state.reshape(2, -1, 3)[0, node])) + self.low * NEGLIGIBLE

    def _pressure(self, node: int, t: float, state: Array) -> float:
        lift, _ = self._split(self.free(t, *state.reshape(2, -1, 3)))
        return float(2 * self.weak - lift[node])

    def _grip(self, node: int, t: float, state: Array) -> float:
        lift, pull = self._split(self.free(t, *state.reshape(2, -1, 3)))
        return float(2 * self.weak - self.plane.friction * lift[node] - np.linalg.norm(pull[node]))

    def _progress(self, node: int, heading: Array, t: float, state: Array) -> float:
        """The speed along the heading that it had. It ends at a stop, or after a quarter turn."""
        velocity = state.reshape(2, -1, 3)[1, node]
        if not heading.any():  # it started from rest, and its heading is known once it moves
            return float(4 * self.slow - np.linalg.norm(velocity))
        return float(velocity @ heading - self.slow * 0.75)

    def settle(self, t: float, state: Array) -> Array:
        """Apply the impacts that are due, and choose each node's mode anew."""
        plane = self.plane
        x, v = state.reshape(2, -1, 3).copy()
        touching = plane.height(x) <= self.low * NEGLIGIBLE
        touching |= self.modes != FLYING
        x[touching] -= np.outer(plane.height(x[touching]), plane.normal)
        rising, sliding = self._split(v)
        for node in np.flatnonzero(touching & (rising < 0)):
            speed = np.linalg.norm(sliding[node])
            braking = -plane.friction * (1 + plane.restitution) * rising[node]
            sliding[node] *= max(1 - braking / speed, 0) if speed else 0
            rising[node] *= -plane.restitution
        resting = touching & (rising < self.slow / NEGLIGIBLE**0.5)
        rising[resting] = 0
        stopped = resting & (np.linalg.norm(sliding, axis=1) <= self.slow)
        sliding[stopped] = 0
        v = sliding + np.outer(rising, plane.normal)
        lift, pull = self._split(self.free(t, x, v))
        pressed = resting & (lift <= self.weak)
        holds = np.linalg.norm(pull, axis=1) <= self.weak - plane.friction * lift
        self.modes = np.where(pressed, SLIDING, FLYING)
        self.modes[pressed & stopped & holds] = STUCK
        return np.concatenate([x, v], axis=None)


def across_events(scene: Scene, times: Array, integrate: Integrate) -> Array:
    """The flat states at `times`, (rows, 6 N)."""
    if "links" in scene.features:
        raise Unsupported("links and the plane in one scene")
    contacts = Contacts(scene, float(times[-1]))
    t, state = 0.0, np.concatenate([scene.position, scene.velocity], axis=None)
    rows = [state]
    for _ in range(MOST_EVENTS * len(scene.mass)):
        state = contacts.settle(t, state)
        result = integrate(contacts.slope, t, state, contacts.events(state))
        t, state = result.t[-1], result.y[:, -1]
        rows += [result.sol(time) for time in times[len(rows) :] if time <= t]
        if len(rows) == len(times):
            return np.array(rows)
    raise SolverError(f"over {MOST_EVENTS} impacts or stops for each node")
