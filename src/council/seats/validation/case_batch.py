"""An experiment's cases as unconnected copies in one scene, and the measurands read off them.

Most solvers take little longer for a thousand nodes than for one, so every draw of every case
shares a run.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from council.contract.arrays import Array
from council.contract.particles.scene import Indices, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run
from council.seats.validation.formula import evaluate
from council.seats.validation.ringdown import ring_down
from council.seats.validation.spec import MeasurandSpec, SceneSpec

STRIDE = 4  # steps between samples, so that runs at 2 dt and 4 dt have the same samples
FEWEST_INTERVALS = 8  # convention: between the samples of one run


@dataclass(frozen=True, eq=False)
class Observable:
    """One measurand of one case."""

    case: str
    name: str
    measurand: MeasurandSpec
    times: Array | None = None  # s, for a trace

    @property
    def size(self) -> int:
        return 1 if self.times is None else len(self.times)


@dataclass(frozen=True, eq=False)
class CaseBatch:
    spec: SceneSpec
    cases: Mapping[str, Mapping[str, float | str]]  # the names that each case sets
    observables: Sequence[Observable]

    def split(self, figures: Array) -> list[Array]:
        """Each observable's part of the last axis."""
        ends = np.cumsum([observable.size for observable in self.observables])
        return np.split(figures, ends[:-1], axis=-1)

    def resolve(self, values: Mapping[str, Array], draws: int = 1) -> dict[str, Array]:
        """Each name in the scene as (cases, draws), from the inputs and parameters as (draws,)."""
        one = np.ones(draws)
        resolved = {}
        for name in sorted(self.spec.names):
            formulas = [case.get(name, name) for case in self.cases.values()]
            resolved[name] = np.array([evaluate(formula, values, one) for formula in formulas])
        return resolved

    def scene(self, values: Mapping[str, Array], draws: int = 1) -> Scene:
        resolved = self.resolve(values, draws)
        one = np.ones((len(self.cases), draws))

        def gather(parts: Sequence[Any], field: str) -> Array:
            formulas = np.array([getattr(part, field) for part in parts], dtype=object)
            table = np.array([evaluate(formula, resolved, one) for formula in formulas.flat])
            return table.reshape(-1, one.size).T.reshape(-1, *formulas.shape[1:])

        nodes, springs = self.spec.nodes, self.spec.springs
        tethers = [node.tether for node in nodes]
        firsts = len(nodes) * np.arange(one.size)[:, None, None]
        pairs = firsts + np.reshape([spring.ends for spring in springs], (-1, 2))
        laws = (gather(springs, law) for law in ("stiffness", "damping", "rest_length", "cubic"))
        return Scene(
            mass=gather(nodes, "mass"),
            position=gather(nodes, "position"),
            velocity=gather(nodes, "velocity"),
            force=gather(nodes, "force"),
            springs=Springs(pairs.reshape(-1, 2), *laws),
            tethers=Tethers(
                gather(tethers, "stiffness"),
                gather(tethers, "damping"),
                Signal.polynomial(gather(tethers, "anchor"), gather(tethers, "anchor_velocity")),
            ),
        )

    def run(self, scene: Scene, dt: float, coarsening: int = 1) -> Run:
        """At a step of `coarsening * dt`, with the samples of a run at `dt`."""
        samples = max(math.ceil(self.spec.duration / (STRIDE * dt)), FEWEST_INTERVALS)
        stride = STRIDE // coarsening
        return Run(scene, coarsening * dt, samples * stride, stride)

    def read(self, run: Run, trajectory: Trajectory) -> Array:
        """(draws, figures) in the measurands' units; NaN where the motion has no such figure."""
        times = run.dt * run.stride * np.arange(len(trajectory.positions), dtype=np.float64)
        nodes = len(self.spec.nodes)
        firsts = np.arange(0, len(run.scene.mass), nodes).reshape(len(self.cases), -1)
        fits: dict[object, dict[str, Array]] = {}
        figures = []
        for observable in self.observables:
            measurand = observable.measurand
            first = firsts[list(self.cases).index(observable.case)]
            axis = "xyz".index(measurand.axis)
            path = trajectory.positions[:, first + measurand.node, axis].T
            if measurand.relative_to is not None:
                path = path - trajectory.positions[:, first + measurand.relative_to, axis].T
            if observable.times is not None:
                figure = CubicSpline(times, path, axis=1)(observable.times)
            elif measurand.depth is not None:
                load = _tether_force(run.scene, trajectory, times, first + measurand.node, axis)
                figure = _at_depth(load, path - path[:, :1], measurand.depth)
            else:
                key = (
                    observable.case,
                    measurand.node,
                    measurand.relative_to,
                    measurand.axis,
                    measurand.window,
                )
                if key not in fits:
                    fits[key] = ring_down(times, path, measurand.window)
                figure = fits[key][measurand.kind]
            figures.append(figure / measurand.scale)
        return np.column_stack(figures)


def _tether_force(
    scene: Scene, motion: Trajectory, times: Array, nodes: Indices, axis: int
) -> Array:
    """What a load cell between each of these nodes and its anchor reads, (nodes, T)."""
    tethers = scene.tethers
    start = tethers.anchor(0.0)[nodes, axis]
    rate = tethers.anchor.rate(0.0)[nodes, axis]
    stretch = start + rate * times[:, None] - motion.positions[:, nodes, axis]
    slip = rate - motion.velocities[:, nodes, axis]
    return (tethers.stiffness[nodes] * stretch + tethers.damping[nodes] * slip).T


def _at_depth(load: Array, travel: Array, depth: float) -> Array:
    """The load along the travel, where that first reaches `depth`."""
    rows = np.arange(len(load))
    after = (np.abs(travel) >= depth).argmax(axis=1)
    near = np.abs(travel[rows, after - 1])
    far = np.abs(travel[rows, after])
    share = (depth - near) / np.where(after > 0, far - near, np.nan)
    reading = (1 - share) * load[rows, after - 1] + share * load[rows, after]
    return np.asarray(reading * np.sign(travel[rows, after]))


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
