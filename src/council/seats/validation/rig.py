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
from council.seats.validation.apparatus import Apparatus, Measurand
from council.seats.validation.formula import evaluate
from council.seats.validation.ringdown import ring_down

STRIDE = 4  # steps between samples, so that runs at 2 dt and 4 dt have the same samples


@dataclass(frozen=True, eq=False)
class Probe:
    """One measurand of one case."""

    case: str
    name: str
    measurand: Measurand
    times: Array | None = None  # s, for a trace

    @property
    def size(self) -> int:
        return 1 if self.times is None else len(self.times)


@dataclass(frozen=True, eq=False)
class Rig:
    apparatus: Apparatus
    cases: Mapping[str, Mapping[str, float | str]]  # the names that each case sets
    probes: Sequence[Probe]

    def split(self, figures: Array) -> list[Array]:
        """Each probe's part of the last axis."""
        return np.split(figures, np.cumsum([probe.size for probe in self.probes])[:-1], axis=-1)

    def resolve(self, values: Mapping[str, Array], draws: int = 1) -> dict[str, Array]:
        """Each name in the scene as (cases, draws), from the inputs and parameters as (draws,)."""
        one = np.ones(draws)
        return {
            name: np.array(
                [evaluate(case.get(name, name), values, one) for case in self.cases.values()]
            )
            for name in sorted(self.apparatus.names)
        }

    def scene(self, values: Mapping[str, Array], draws: int = 1) -> Scene:
        resolved, one = self.resolve(values, draws), np.ones((len(self.cases), draws))

        def gather(parts: Sequence[Any], field: str) -> Array:
            formulas = np.array([getattr(part, field) for part in parts], dtype=object)
            table = np.array([evaluate(formula, resolved, one) for formula in formulas.flat])
            return table.reshape(-1, one.size).T.reshape(-1, *formulas.shape[1:])

        nodes, springs = self.apparatus.nodes, self.apparatus.springs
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
        samples = max(math.ceil(self.apparatus.duration / (STRIDE * dt)), 8)
        stride = STRIDE // coarsening
        return Run(scene, coarsening * dt, samples * stride, stride)

    def read(self, run: Run, trajectory: Trajectory) -> Array:
        """(draws, figures) in the measurands' units; NaN where the motion has no such figure."""
        times = run.dt * run.stride * np.arange(len(trajectory.positions), dtype=np.float64)
        nodes = len(self.apparatus.nodes)
        firsts = np.arange(0, len(run.scene.mass), nodes).reshape(len(self.cases), -1)
        fits: dict[object, dict[str, Array]] = {}
        figures = []
        for probe in self.probes:
            m, first = probe.measurand, firsts[list(self.cases).index(probe.case)]
            axis = "xyz".index(m.axis)
            path = trajectory.positions[:, first + m.node, axis].T
            if m.relative_to is not None:
                path = path - trajectory.positions[:, first + m.relative_to, axis].T
            if probe.times is not None:
                figure = CubicSpline(times, path, axis=1)(probe.times)
            elif m.depth is not None:
                load = _tether_force(run.scene, trajectory, times, first + m.node, axis)
                figure = _at_depth(load, path - path[:, :1], m.depth)
            else:
                key = probe.case, m.node, m.relative_to, m.axis, m.window
                fits[key] = fits.get(key) or ring_down(times, path, m.window)
                figure = fits[key][m.kind]
            figures.append(figure / m.scale)
        return np.column_stack(figures)


def _tether_force(
    scene: Scene, motion: Trajectory, times: Array, nodes: Indices, axis: int
) -> Array:
    """What a load cell between each of these nodes and its anchor reads, (nodes, T)."""
    tethers = scene.tethers
    start, rate = tethers.anchor(0.0)[nodes, axis], tethers.anchor.rate(0.0)[nodes, axis]
    stretch = start + rate * times[:, None] - motion.positions[:, nodes, axis]
    slip = rate - motion.velocities[:, nodes, axis]
    return (tethers.stiffness[nodes] * stretch + tethers.damping[nodes] * slip).T


def _at_depth(load: Array, travel: Array, depth: float) -> Array:
    """The load along the travel, where that first reaches `depth`."""
    rows, after = np.arange(len(load)), (np.abs(travel) >= depth).argmax(axis=1)
    near, far = np.abs(travel[rows, after - 1]), np.abs(travel[rows, after])
    share = (depth - near) / np.where(after > 0, far - near, np.nan)
    reading = (1 - share) * load[rows, after - 1] + share * load[rows, after]
    return np.asarray(reading * np.sign(travel[rows, after]))


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
