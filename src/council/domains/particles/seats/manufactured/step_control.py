"""What an adaptive solver must cope with: rows far apart, and a motion that suddenly quickens."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
    driven,
    unforced,
)
from council.seats.shared.bodies import calm, describe
from council.seats.shared.causes import INTERPOLANT
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
LONG_PHASES = (2.0, 6.0)  # radians between two rows: too long to take as one step
ROWS = 2
FASTEST_WAVE = 2.1  # of ω, in a driven or an unforced solution
QUICKENING = 24  # of ω: the rate that sets in
HARMONICS = 3  # that (1 - cos)³ holds
PIECES, QUIET_PIECES = 128, 80  # of the input; the quick motion starts where a piece does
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
    rate = QUICKENING / dt
    how = f"Where the motion suddenly becomes {QUICKENING} times as quick"
    radians = HARMONICS * rate * dt
    yield _within_tolerance(scales, "sudden-change", how, _quickening(scales, dt), dt, radians)


def _longest_step(scales: SceneScales, phase: float) -> float:
    return min(phase / scales.frequency, scales.card.envelope.max_dt or np.inf)


def _quickening(scales: SceneScales, dt: float) -> ExactSolution:
    """One node on a slow sine, to which a quick wave is added from one moment on, smoothly."""
    point, drag = scales.card.operating_point, scales.card.drag
    slow, quick = scales.frequency, QUICKENING / dt
    end = ROWS * dt * np.pi / 3  # so that no piece starts on a row
    onset = end * QUIET_PIECES / PIECES
    by_force = "force" in scales.features
    # A force can give it a swing's speed. An anchor stays within a swing only for a smaller wave.
    height = scales.swing / 2 * (slow / quick) ** (1 if by_force else 2)
    first, second = scales.vectors(np.random.default_rng(14), 2, 1.0)
    # (1 - cos)³ / 8, as a sum of cosines. Its first five derivatives start from zero.
    weights = np.array([10, -15, 6, -1]) / 32
    rates = quick * np.arange(len(weights))

    def path(t: Array, derivative: int = 0) -> Array:
        sine = ((1j * slow) ** derivative * np.exp(1j * slow * t)).imag
        turns = np.exp(1j * np.outer(t - onset, rates))
        wave = (turns @ (weights * (1j * rates) ** derivative)).real * (t > onset)
        return (np.outer(scales.swing / 2 * sine, first) + np.outer(height * wave, second))[:, None]

    def demand(t: Array) -> Array:
        return point.mass * (path(t, 2) + drag * path(t, 1))

    times = dt * np.arange(ROWS + 1.0)
    scene = Scene(point.mass, path(times)[0], path(times, 1)[0])
    t = np.linspace(0, times[-1], 7 * PIECES)
    if by_force:
        scene = replace(scene, force=Signal.fit(demand, end, PIECES))
        supplied = scene.force(t)
    else:
        anchor = Signal.fit(lambda t: path(t) + demand(t) / point.stiffness, end, PIECES)
        scene = replace(scene, tethers=Tethers(point.stiffness, 0.0, anchor))
        supplied = point.stiffness * (anchor(t) - path(t))
    fit_error = float(np.abs(supplied - demand(t)).max() / point.mass)
    return ExactSolution(scene, path(times), path(times, 1), fit_error)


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
            errors = np.abs(motion[part] - exact).max(axis=(1, 2))
            what = f"{how}, {name} end up {{}} from the exact solution"
            check = Check.against(errors.max(), limit, unit, "convention", what, signal=size)
            if check.outcome == "fail" and errors[-1] <= limit:
                check = check.model_copy(update={"cause": INTERPOLANT})
            checks.append(check)
        return decisive(checks)

    cause = f"{_NEVER_REJECTS}; or, if `limit` fails too, that fault"
    return Trial(id, describe(solution.scene), [run], judge, cause)
