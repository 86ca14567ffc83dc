"""An experiment's cases as unconnected copies in one scene, and the measurands read off them.

Most solvers take little longer for a thousand nodes than for one, so every draw of every case
shares a run.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.interpolate import CubicSpline

from council.contract.arrays import Array
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Indices, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import resolution
from council.contract.seat import Run
from council.errors import InputError
from council.seats.validation.batch import COARSEST, Batch, Observable, Posed, Settings, rms
from council.seats.validation.formula import evaluate
from council.seats.validation.ringdown import ring_down
from council.seats.validation.spec import SceneSpec

NODE_STEPS = 2**21  # of one run, which bounds its memory at about 100 MB
BENT = 1e-9  # relative: a driven formula that is farther from a straight line is not linear


class SceneBatch(Batch):
    FAMILY: ClassVar = "parameter"

    spec: SceneSpec
    card: ParticleCard

    @property
    def order(self) -> int | None:
        return None if self.card.adaptive else self.card.order

    @property
    def step_range(self) -> tuple[float, float]:
        envelope = self.card.envelope
        return envelope.min_dt or 0.0, envelope.max_dt or math.inf

    @property
    def obstacle(self) -> str:
        lacking = sorted(self.spec.features - set(self.card.features))
        if lacking:
            return f"It needs {', '.join(lacking)}, which the card lacks."
        if self.card.planar and self.spec.leaves_plane:
            return "It moves along z, and the solver is planar."
        return ""

    def require_fit(self) -> None:
        self.require_duration()

    def draws_at_once(self, dt: float) -> float:
        return NODE_STEPS * dt / (len(self.cases) * len(self.spec.nodes) * self.duration)

    def fastest_rate(self, settings: Settings) -> float:
        """By Gershgorin's bound."""
        scene = self._scene(settings)
        stiffness = scene.tethers.stiffness.copy()
        damping = scene.tethers.damping.copy()
        np.add.at(stiffness, scene.springs.pairs, 2 * scene.springs.stiffness[:, None])
        np.add.at(damping, scene.springs.pairs, 2 * scene.springs.damping[:, None])
        return max((stiffness / scene.mass).max() ** 0.5, (damping / scene.mass).max())

    def pose(self, settings: Settings, dt: float, coarsening: int = 1) -> Posed:
        """A smooth motion has the same samples at each step.

        A drive's corners make the error of interpolation count, so then it is refined too.
        """
        steps = max(setting.steps(dt) for setting in settings.values()) // coarsening
        driven = any(setting.drives for setting in settings.values())
        stride = 1 if driven else COARSEST // coarsening
        run = Run(self._scene(settings), coarsening * dt, steps, stride)
        ends = {case: setting.steps(dt) // coarsening for case, setting in settings.items()}
        return Posed([run], partial(self._read, run, ends))

    def rounding(self, posed: Posed, solutions: Sequence[Any], observable: Observable) -> float:
        """Of the measured node alone, after the start: a common shift cancels between nodes."""
        [run], [(x, v)] = posed.runs, solutions
        quantum = resolution(self.card, run.dt, np.abs(x).max(), np.abs(v).max()).position
        nudged = x.copy()
        nudged[1:, observable.measurand.node :: len(self.spec.nodes)] += quantum
        moved = posed.read([Trajectory(nudged, v)], [observable])
        return rms(moved - posed.read(solutions, [observable]))

    def _scene(self, settings: Settings) -> Scene:
        draws = next(iter(settings.values())).draws

        def gather(parts: Sequence[Any], field: str, t: float = 0.0) -> Array:
            formulas = np.array([getattr(part, field) for part in parts], dtype=object)
            table = np.empty((len(settings), draws, formulas.size))
            for row, setting in enumerate(settings.values()):
                values = setting.constants | {n: d.now(t) for n, d in setting.drives.items()}
                for column, formula in enumerate(formulas.flat):
                    table[row, :, column] = evaluate(formula, values)
            return table.reshape(len(settings) * draws * len(parts), *formulas.shape[1:])

        nodes, springs = self.spec.nodes, self.spec.springs
        tethers = [node.tether for node in nodes]
        firsts = len(nodes) * np.arange(len(settings) * draws)[:, None, None]
        pairs = firsts + np.reshape([spring.ends for spring in springs], (-1, 2))
        laws = (gather(springs, law) for law in ("stiffness", "damping", "rest_length", "cubic"))
        force: Signal | Array = gather(nodes, "force")
        anchor = Signal.polynomial(gather(tethers, "anchor"), gather(tethers, "anchor_velocity"))
        corners = [drive.times for each in settings.values() for drive in each.drives.values()]
        if corners:
            times = np.unique(np.concatenate([[0.0], *corners]))
            force = _driven(partial(gather, nodes, "force"), times)
            anchor = _driven(partial(gather, tethers, "anchor"), times)
            anchor += Signal.polynomial(0.0, gather(tethers, "anchor_velocity"))
        return Scene(
            mass=gather(nodes, "mass"),
            position=gather(nodes, "position"),
            velocity=gather(nodes, "velocity"),
            force=force,
            springs=Springs(pairs.reshape(-1, 2), *laws),
            tethers=Tethers(gather(tethers, "stiffness"), gather(tethers, "damping"), anchor),
        )

    def _read(
        self,
        run: Run,
        ends: dict[str, int],
        solutions: Sequence[Trajectory],
        observables: Sequence[Observable],
    ) -> Array:
        """`ends` holds the steps that each case lasts."""
        [whole] = solutions
        firsts = np.arange(0, len(run.scene.mass), len(self.spec.nodes)).reshape(len(ends), -1)
        fits: dict[object, dict[str, Array]] = {}
        figures = []
        for observable in observables:
            case, measurand = observable.case, observable.measurand
            rows = ends[case] // run.stride + 1
            times = run.dt * run.stride * np.arange(rows, dtype=np.float64)
            first = firsts[list(ends).index(case)]
            nodes, axis = first + measurand.node, "xyz".index(measurand.axis)
            x, v = whole.positions[:rows, nodes, axis], whole.velocities[:rows, nodes, axis]
            path = x.T
            if measurand.relative_to is not None:
                path = path - whole.positions[:rows, first + measurand.relative_to, axis].T
            when = observable.when(self.schedules[case])
            if measurand.is_ring_down:
                key = case, measurand.node, measurand.relative_to, axis, measurand.window
                if key not in fits:
                    fits[key] = ring_down(times, path, measurand.window)
                figure = fits[key][measurand.kind]
            elif measurand.depth is not None:
                load = _tether_force(run.scene, nodes, axis, times, x, v)
                figure = _at_depth(load, path - path[:, :1], measurand.depth)
            elif measurand.kind == "force-trace":
                x, v = CubicSpline(times, x)(when), CubicSpline(times, v)(when)
                figure = _tether_force(run.scene, nodes, axis, when, x, v)
            else:
                figure = CubicSpline(times, path, axis=1)(when)
            figures.append(measurand.conversion.from_si(figure))
        return np.column_stack(figures)


def _driven(vectors: Callable[[float], Array], times: Array) -> Signal:
    """Straight lines between the (N, 3) `vectors(t)` at these times, and level after the last."""
    values = np.array([vectors(t) for t in times])
    slopes = np.zeros_like(values)
    slopes[:-1] = np.diff(values, axis=0) / np.diff(times)[:, None, None]
    signal = Signal(times, np.stack([values, slopes], axis=1))
    allowed = BENT * np.abs(values).max()
    for middle in (times[:-1] + times[1:]) / 2:
        if np.abs(signal(middle) - vectors(middle)).max() > allowed:
            raise InputError("a force or an anchor must be linear in its drives")
    return signal


def _tether_force(
    scene: Scene, nodes: Indices, axis: int, times: Array, x: Array, v: Array
) -> Array:
    """What a load cell between each of these nodes and its anchor reads, (nodes, T)."""
    tethers = scene.tethers
    anchor = tethers.anchor.mapped(lambda terms: terms[..., nodes, :])
    stretch = anchor(times)[..., axis] - x
    slip = anchor.rate(times)[..., axis] - v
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


BATCH = SceneBatch
