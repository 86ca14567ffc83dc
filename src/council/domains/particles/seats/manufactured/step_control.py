"""What an adaptive solver must cope with: rows far apart, and a motion that suddenly quickens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, decisive
from council.contract.particles.scene import Scene, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import QUANTA_A_STEP, rounding_bound
from council.contract.seat import Run, Trial
from council.contract.transforms import carried
from council.domains.particles.seats.manufactured.solution import (
    FIT_MARGIN,
    ExactSolution,
    Waves,
    driven,
    unforced,
)
from council.seats.shared.bodies import calm, describe
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
LONG_PHASES = (2.0, 6.0)  # radians between two rows: too long to take as one step
ROWS = 2
FASTEST_WAVE = 2.1  # of ω, in a driven or an unforced solution
QUICKENING = 24  # of ω: the rate that sets in
ONSET = 1.31  # rows after the start, by when the steps have grown long
PIECES = 32  # of each input
_NEVER_REJECTS = "a step control that accepts a step whose error is over the tolerance"


def step_control(scales: SceneScales) -> Iterator[Trial]:
    drivable = scales.features & {"force", "tethers"}
    if not (drivable or "springs" in scales.features):
        return
    for phase in LONG_PHASES:
        dt = _longest_step(scales, phase)
        times = dt * np.arange(ROWS + 1.0)
        if drivable:
            body = calm(scales, 11, 1, {"tethers"})
            solution = driven(scales, carried(body, -body.position[0]), times)
        else:
            solution = unforced(scales, times)
        radians = FASTEST_WAVE * scales.frequency * times[-1]
        how = f"With rows {dt:.3g} s apart"
        yield _within_tolerance(scales, "long-steps", how, solution, dt, radians)
    if not drivable:
        yield Trial.not_applicable("sudden-change", "It needs a force or tethers.")
        return
    dt = _longest_step(scales, 1.0)
    how = f"Where the motion suddenly becomes {QUICKENING} times as quick"
    radians = QUICKENING * ROWS
    yield _within_tolerance(scales, "sudden-change", how, _quickening(scales, dt), dt, radians)


def _longest_step(scales: SceneScales, phase: float) -> float:
    return min(phase / scales.frequency, scales.card.envelope.max_dt or np.inf)


def _quickening(scales: SceneScales, dt: float) -> ExactSolution:
    """One node on a slow sine. A quick wave sets in from rest, so only the acceleration jumps."""
    point, drag = scales.card.operating_point, scales.card.drag
    slow, quick = scales.frequency, QUICKENING / dt
    onset, end = ONSET * dt, ROWS * dt
    by_force = "force" in scales.features
    # A force can give it a swing's speed. An anchor stays within a swing only for a smaller wave.
    height = scales.swing / 2 * (slow / quick) ** (1 if by_force else 2)
    first, second = scales.vectors(np.random.default_rng(14), 2, 1.0)[:, None, None]
    here = np.zeros((1, 3))
    sine = Waves(here, np.array([slow]), -0.5j * scales.swing * first)
    wave = Waves(height * second[0], np.array([quick]), -height * second + 0j)

    def drive(path: Waves, t: Array) -> Array:
        """The force, or else the anchor, that makes a node follow `path`."""
        demand = point.mass * (path(t, 2) + drag * path(t, 1))
        return demand if by_force else path(t) + demand / point.stiffness

    def fitted(path: Waves, duration: float) -> tuple[Signal, float]:
        """With the error in acceleration that the fit leaves."""
        signal = Signal.fit(partial(drive, path), duration * np.pi / 3, PIECES)
        t = np.linspace(0, duration, 7 * PIECES)
        misfit = float(np.abs(signal(t) - drive(path, t)).max())
        return signal, misfit * (1 if by_force else point.stiffness) / point.mass

    early, early_error = fitted(sine, end)
    late, late_error = fitted(wave, end - onset)
    silence = 0 * late.coefficients[:1]
    late = Signal(np.append(0, onset + late.breaks), np.concatenate([silence, late.coefficients]))
    times = dt * np.arange(ROWS + 1.0)
    since = np.maximum(times - onset, 0)
    x, v = (sine(times, order) + wave(since, order) for order in (0, 1))
    scene = Scene(point.mass, x[0], v[0], force=early + late)
    if not by_force:
        scene = Scene(point.mass, x[0], v[0], tethers=Tethers(point.stiffness, 0.0, early + late))
    return ExactSolution(scene, x, v, early_error + late_error)


def _within_tolerance(
    scales: SceneScales, id: str, how: str, solution: ExactSolution, dt: float, radians: float
) -> Trial:
    """Each step that the solver needs may leave the tolerance twice, as rounding may.

    A step of order p errs by about (rate·h)^(p+1), which tells how many steps `radians` take.
    """
    card = scales.card
    run = Run(solution.scene, dt, ROWS)
    tolerance = card.tolerance or 0.0
    needed = radians * tolerance ** (-1 / (card.order + 1))
    duration = ROWS * dt
    parts = (
        ("positions", "m", solution.positions, scales.swing, duration**2 / 2),
        ("velocities", "m/s", solution.velocities, scales.speed, duration),
    )

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        rounding = rounding_bound(card, run, motion)
        checks = []
        for part, (name, unit, exact, usual, integrated) in enumerate(parts):
            size = max(usual, float(np.abs(exact).max()))
            limit = QUANTA_A_STEP * needed * tolerance * size + rounding[part]
            limit += FIT_MARGIN * solution.fit_error * integrated
            error = float(np.abs(motion[part] - exact).max())
            what = f"{how}, {name} end up {{}} from the exact solution"
            checks.append(Check.against(error, limit, unit, "convention", what, signal=size))
        return decisive(checks)

    cause = f"{_NEVER_REJECTS}; or, if `limit` fails too, that fault"
    return Trial(id, describe(solution.scene), [run], judge, cause)
