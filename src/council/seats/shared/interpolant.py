"""An adaptive solver's rows between its own steps: are they sound, and do they explain a failure?

Whatever the forces are, a position must advance by the integral of the velocity. A wrong force term
keeps to that, and a wrong interpolant does not.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.seats.shared.bodies import describe, lively
from council.seats.shared.causes import INTERPOLANT
from council.seats.shared.scales import SMOOTH, SceneScales

# Conventions.
ROW_PHASE = 1 / 32  # radians between rows: far shorter than the solver's own steps
ROWS = 64
FASTEST = 4  # times ω: the quickest motion of a lively body
SIMPSON = 90  # over two rows, Simpson's rule errs by the fifth derivative times dt⁵ over this


def between_steps(scales: SceneScales) -> Trial:
    dt = scales.step_for(ROW_PHASE)
    if not scales.allows(dt):
        dt = scales.dt
    run = Run(lively(scales, 15, 2, SMOOTH, ROWS * dt), dt, ROWS)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        x, v = motion
        covered = dt / 3 * (v[:-2] + 4 * v[1:-1] + v[2:])
        slip = float(np.abs(x[2:] - x[:-2] - covered).max())
        limit = rounding_bound(scales.card, run, motion).position
        limit += scales.swing * (FASTEST * scales.frequency * dt) ** 5 / SIMPSON
        what = f"In rows {dt:.3g} s apart, positions jump by {{}} more than the velocities explain"
        travel = float(np.ptp(x, axis=0).max())
        return Check.against(slip, limit, "m", "convention", what, signal=travel)

    return Trial("between-steps", describe(run.scene), [run], judge, INTERPOLANT)


def with_fitting_causes(scales: SceneScales, trials: Iterable[Trial]) -> Iterator[Trial]:
    """For an adaptive solver, a failure is put down to the interpolant if that is unsound."""
    if not scales.card.adaptive:
        yield from trials
        return
    witness = between_steps(scales)
    witness = replace(witness, runs=[replace(witness.runs[0], optional=True)])
    for trial in trials:
        yield _explained(trial, witness)


def _explained(trial: Trial, witness: Trial) -> Trial:
    def judge(trajectories: Sequence[Trajectory]) -> Check | Trial:
        result = trial.judge(trajectories)
        if isinstance(result, Trial):
            return _explained(result, witness)
        if result.outcome != "fail":
            return result

        def explain(found: Sequence[Trajectory]) -> Check:
            rows = witness.judge(found[:1])
            if found[0].finite and isinstance(rows, Check) and rows.outcome == "fail":
                return result.model_copy(update={"cause": INTERPOLANT})
            return result

        return replace(trial, runs=[*witness.runs, *trial.runs], judge=explain)

    return replace(trial, judge=judge)
