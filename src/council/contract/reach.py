"""How far the runs that were judged went. A report claims nothing beyond this."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from council.contract.particles.envelope import displacement
from council.contract.record import Record
from council.contract.seat import Run
from council.contract.solver import Trajectory

Span = tuple[float, float]


class Reach(Record):
    steps: int
    nodes: int
    position: float  # m, in any coordinate
    speed: float  # m/s
    displacement: float  # m from an anchor, in any coordinate
    dt: Span  # s
    mass: Span  # kg
    spring: Span | None  # m: the lengths at the start of a run
    threads: tuple[int, ...]  # the counts that it ran on

    @classmethod
    def of(cls, run: Run, motion: Trajectory, threads: int) -> Reach:
        scene = run.scene
        ends = scene.position[scene.springs.pairs]
        lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        return cls(
            steps=run.steps,
            nodes=len(scene.mass),
            position=motion.extent[0],
            speed=np.sqrt((motion.velocities**2).sum(-1).max()),
            displacement=displacement(run, motion),
            dt=(run.dt, run.dt),
            mass=(scene.mass.min(), scene.mass.max()),
            spring=(lengths.min(), lengths.max()) if len(lengths) else None,
            threads=(threads,),
        )


def farthest(parts: Iterable[Reach | None]) -> Reach | None:
    """All of them together. None where nothing was judged."""
    reaches = [part for part in parts if part]
    if not reaches:
        return None
    springs = [reach.spring for reach in reaches if reach.spring]
    return Reach(
        steps=max(reach.steps for reach in reaches),
        nodes=max(reach.nodes for reach in reaches),
        position=max(reach.position for reach in reaches),
        speed=max(reach.speed for reach in reaches),
        displacement=max(reach.displacement for reach in reaches),
        dt=_widest([reach.dt for reach in reaches]),
        mass=_widest([reach.mass for reach in reaches]),
        spring=_widest(springs) if springs else None,
        threads=tuple(sorted({count for reach in reaches for count in reach.threads})),
    )


def _widest(spans: list[Span]) -> Span:
    return min(low for low, _ in spans), max(high for _, high in spans)
