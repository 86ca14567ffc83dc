"""The one face that every solver of point masses shows, whatever stands behind its adapter."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run
from council.contract.solver import Solver, call_adapter
from council.domains.particles.velocities import from_half_steps, from_positions
from council.errors import InputError, SolverError, Unsupported


class ParticleSolver(Solver[ParticleCard, Run, Trajectory]):
    """An adapter with its card.

    The adapter is any object with `simulate(scene, dt, steps, **card.options)` and, optionally,
    `simulate_batch(scenes, dt, steps, stride, **card.options)`, which is only given scenes of one
    topology. Each returns `(positions, velocities)` or a `Trajectory`, or raises `Unsupported`.

    Velocities come out at the times of the positions, whatever the card's `velocities` says of the
    adapter's. `synchronous` is for an adapter that has already seen to that.
    """

    def __init__(
        self,
        adapter: Any,
        card: ParticleCard,
        close: Callable[[], None] | None = None,
        *,
        synchronous: bool = False,
    ) -> None:
        super().__init__(card, close)
        self.adapter = adapter
        self._velocities = "synchronous"
        if card.derives_velocities and not synchronous:
            self._velocities = card.velocities

    @property
    def batches(self) -> bool:
        # A velocity is derived from neighbouring rows, which a batch's stride leaves out.
        return hasattr(self.adapter, "simulate_batch") and self._velocities == "synchronous"

    def solve(self, run: Run) -> Trajectory:
        if run.alone or run.engine or not self.batches:
            return self.simulate(run.scene, run.dt, run.steps).every(run.stride)
        return self.solve_batch([run])[0]

    def solve_batch(self, runs: Sequence[Run]) -> list[Trajectory]:
        scenes = [run.scene for run in runs]
        first = runs[0]
        return self.simulate_batch(scenes, first.dt, first.steps, first.stride).split()

    def simulate(self, scene: Scene, dt: float, steps: int) -> Trajectory:
        """Positions and velocities, each (steps + 1, N, 3)."""
        self._admit([scene], dt, steps, 1)
        if self._velocities == "half-step":
            return from_half_steps(self._as_reported, scene, dt, steps)
        if self._velocities == "none":
            return from_positions(self._as_reported, scene, dt, steps)
        return self._as_reported(scene, dt, steps)

    def _as_reported(self, scene: Scene, dt: float, steps: int) -> Trajectory:
        shape = (steps + 1, len(scene.mass), 3)
        # An adapter may reuse its buffers, so keep a copy.
        return self._call(self.adapter.simulate, (scene, dt, steps), shape).every(1)

    def simulate_batch(
        self, scenes: Sequence[Scene], dt: float, steps: int, stride: int = 1
    ) -> Trajectory:
        """Positions and velocities, each (B, steps // stride + 1, N, 3)."""
        self._admit(scenes, dt, steps, stride)
        if not self.batches:
            return Trajectory.stack([self.simulate(s, dt, steps).every(stride) for s in scenes])
        groups: dict[object, list[int]] = {}
        for index, scene in enumerate(scenes):
            groups.setdefault(scene.topology, []).append(index)
        parts: dict[int, Trajectory] = {}
        for members in groups.values():
            shape = (len(members), steps // stride + 1, len(scenes[0].mass), 3)
            arguments = ([scenes[index] for index in members], dt, steps, stride)
            batch = self._call(self.adapter.simulate_batch, arguments, shape).every(1)
            if len(groups) == 1:
                return batch
            parts.update(zip(members, batch.split(), strict=True))
        return Trajectory.stack([parts[index] for index in range(len(scenes))])

    def _admit(self, scenes: Sequence[Scene], dt: float, steps: int, stride: int) -> None:
        if not 0 < dt < math.inf:
            raise InputError(f"dt is {dt}; give a positive number of seconds")
        if not isinstance(steps, Integral) or steps < 0:
            raise InputError(f"steps is {steps}; give a whole number, zero or more")
        if not isinstance(stride, Integral) or stride < 1:
            raise InputError(f"stride is {stride}; give a whole number, one or more")
        if len({len(scene.mass) for scene in scenes}) != 1:
            raise InputError("a batch needs one or more scenes, all with the same number of nodes")
        used = frozenset().union(*(scene.features for scene in scenes))
        lacking = used - set(self.card.features)
        if lacking:
            raise Unsupported(f"the scene uses {', '.join(sorted(lacking))}, which the card lacks")
        if not self.card.has_dampers and any(scene.has_dampers for scene in scenes):
            raise Unsupported("the scene has dampers, and the card's operating point has none")

    def _call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], shape: tuple[int, ...]
    ) -> Trajectory:
        answer = call_adapter(function, arguments, self.card.options)
        try:
            x, v = (np.asarray(part, dtype=np.float64) for part in answer)
        except (TypeError, ValueError):
            raise SolverError(
                f"the adapter must return two arrays, positions and velocities, each {shape}"
            ) from None
        if self._velocities == "none":
            v = np.full_like(x, np.nan)
        if x.shape == shape and not v.shape:
            raise SolverError(
                "the adapter returned no velocities; return them, or put `velocities: none` on "
                "the card"
            )
        if x.shape != shape or v.shape != shape:
            raise SolverError(
                f"the adapter returned the shapes {x.shape} and {v.shape}; both must be {shape}, "
                "with the start as row 0"
            )
        if isinstance(answer, Trajectory):
            return Trajectory(x, v, answer.clamp_hits, answer.realised)
        return Trajectory(x, v)
