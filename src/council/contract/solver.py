"""The one face that every solver shows, whatever stands behind its adapter."""

from __future__ import annotations

import math
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from council.contract.card import Card
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Array
from council.errors import InputError, SolverError, Unsupported


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Unpacks as `positions, velocities`. In a batch every field has a leading axis of scenes."""

    positions: Array  # (rows, N, 3) m; row 0 is the start
    velocities: Array  # (rows, N, 3) m/s
    clamp_hits: Any = 0  # how often a limiter changed the state
    realised: Mapping[str, Array] = field(default_factory=dict)  # parameters as rounded: "mass"

    def __iter__(self) -> Iterator[Array]:
        return iter((self.positions, self.velocities))

    def __getitem__(self, index: int) -> Array:
        return (self.positions, self.velocities)[index]

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The largest coordinate of any position and of any velocity; NaN if any is NaN."""
        return float(np.abs(self.positions).max()), float(np.abs(self.velocities).max())

    @property
    def finite(self) -> bool:
        return all(map(math.isfinite, self.extent))

    def every(self, stride: int) -> Trajectory:
        x, v = self.positions[::stride].copy(), self.velocities[::stride].copy()
        return Trajectory(x, v, self.clamp_hits, self.realised)

    def split(self) -> list[Trajectory]:
        """A batch's scenes one by one."""
        x, v = self
        hits = np.full(len(x), self.clamp_hits).tolist()
        return [
            Trajectory(x[b], v[b], own, {name: value[b] for name, value in self.realised.items()})
            for b, own in enumerate(hits)
        ]

    @classmethod
    def stack(cls, parts: Sequence[Trajectory]) -> Trajectory:
        return cls(
            np.stack([part.positions for part in parts]),
            np.stack([part.velocities for part in parts]),
            np.array([part.clamp_hits for part in parts]),
            {name: np.stack([part.realised[name] for part in parts]) for name in parts[0].realised},
        )


class Solver:
    """An adapter with its card.

    The adapter is any object with `simulate(scene, dt, steps, **card.options)` and, optionally,
    `simulate_batch(scenes, dt, steps, stride, **card.options)`, which is only given scenes of one
    topology. Each returns `(positions, velocities)` or a `Trajectory`, or raises `Unsupported`.
    """

    def __init__(self, adapter: Any, card: Card) -> None:
        self.adapter = adapter
        self.card = card

    def on_one_thread(self) -> Solver:
        """The same solver held to one thread, where its threads can be set."""
        return self

    @property
    def batches(self) -> bool:
        return hasattr(self.adapter, "simulate_batch")

    def simulate(self, scene: Scene, dt: float, steps: int) -> Trajectory:
        """Positions and velocities, each (steps + 1, N, 3)."""
        self._admit([scene], dt, steps, 1)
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
        if lacking := frozenset().union(*(s.features for s in scenes)) - set(self.card.features):
            raise Unsupported(f"the scene uses {', '.join(sorted(lacking))}, which the card lacks")

    def _call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], shape: tuple[int, ...]
    ) -> Trajectory:
        try:
            answer = function(*arguments, **self.card.options)
        except (Unsupported, SolverError):
            raise
        except (Exception, SystemExit) as error:
            raise SolverError(f"{type(error).__name__}{_place(error)}: {error}") from error
        try:
            x, v = (np.asarray(part, dtype=np.float64) for part in answer)
        except (TypeError, ValueError):
            raise SolverError(
                f"the adapter must return two arrays, positions and velocities, each {shape}"
            ) from None
        if x.shape != shape or v.shape != shape:
            raise SolverError(
                f"the adapter returned the shapes {x.shape} and {v.shape}; both must be {shape}, "
                "with the start as row 0"
            )
        if isinstance(answer, Trajectory):
            return Trajectory(x, v, answer.clamp_hits, answer.realised)
        return Trajectory(x, v)


def _place(error: BaseException) -> str:
    """The last line of the solver's own code on the way to the error, or else of a library."""
    _, *frames = traceback.walk_tb(error.__traceback__)
    lines = [(frame.f_code.co_filename, line) for frame, line in frames]
    own = [(file, line) for file, line in lines if "site-packages" not in file] or lines
    return f" at {Path(own[-1][0]).name}:{own[-1][1]}" if own else ""
