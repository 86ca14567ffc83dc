"""A solver seen through changes to what goes in and what comes out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from council.contract.card import Card
from council.contract.particles.scene import Indices, Scene
from council.contract.particles.signal import Array
from council.contract.solver import Solver, Trajectory

Before = Callable[[Scene, float], Scene]  # from a scene and dt
After = Callable[[Scene, float, Array, Array], tuple[Array, Array]]  # and every row of x and v


@dataclass(frozen=True)
class Wrapper:
    before: Before = lambda scene, dt: scene
    after: After | None = None
    step: Callable[[float], float] = lambda dt: dt
    nodes: Callable[[Scene], Indices | slice] = lambda scene: slice(None)  # undoes a relabelling

    @property
    def reads_only(self) -> bool:
        return replace(self, after=None) == Wrapper()

    def around(self, inner: Solver, card: Card) -> Solver:
        def finish(scene: Scene, seen: Scene, dt: float, answer: Trajectory) -> Trajectory:
            order = self.nodes(scene)
            x, v = answer.positions[:, order], answer.velocities[:, order]
            if self.after:
                x, v = self.after(scene, dt, x, v)
            # A wrapper that changes the masses does not own up to it.
            realised = {
                name: value[order] * (scene.mass / seen.mass[order])
                for name, value in answer.realised.items()
                if name == "mass"
            }
            return replace(answer, positions=x, velocities=v, realised=realised)

        def simulate(scene: Scene, dt: float, steps: int, **_: object) -> Trajectory:
            seen = self.before(scene, dt)
            return finish(scene, seen, dt, inner.simulate(seen, self.step(dt), steps))

        def simulate_batch(
            scenes: Sequence[Scene], dt: float, steps: int, stride: int, **_: object
        ) -> Trajectory:
            seen = [self.before(scene, dt) for scene in scenes]
            kept = 1 if self.after else stride
            answers = inner.simulate_batch(seen, self.step(dt), steps, kept).split()
            parts = zip(scenes, seen, answers, strict=True)
            return Trajectory.stack(
                [finish(a, b, dt, c).every(stride // kept) for a, b, c in parts]
            )

        adapter = SimpleNamespace(simulate=simulate)
        if inner.batches:
            adapter.simulate_batch = simulate_batch
        return Solver(adapter, card)


def with_velocities(dt: float, x: Array, v: Array, changed: Array) -> tuple[Array, Array]:
    """The motion that has the `changed` velocities after its first row."""
    extra = changed - v
    extra[0] = 0
    return x + dt * np.cumsum(extra, axis=0), v + extra
