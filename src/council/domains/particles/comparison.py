"""When a planted item's motion counts as faulty: past ten rounding bounds from its parent's."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import MARGIN, Comparison, Difference
from council.contract.particles.card import ParticleCard
from council.contract.particles.scales import speed, swing
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run

_STILL_ROWS = 16  # equal rows at the end of a run that count as rest


def comparison(
    card: ParticleCard, runs: Sequence[Run], rests: bool, parents: Sequence[Trajectory]
) -> Comparison | None:
    """`rests` says that the body is damped, and is left alone for long."""
    parent = Trajectory.stack(parents)
    if parent.clamp_hits.any():
        return None
    bounds = [_bounds(card, run, motion) for run, motion in zip(runs, parents, strict=True)]
    limits = MARGIN * np.array(bounds).transpose(2, 0, 1)  # (2, scenes, rows)
    scales = np.array([swing(card), speed(card)])
    must_rest = rests and card.grid is not None and _is_still(parent)

    def compare(answers: Sequence[Trajectory]) -> Difference:
        answer = Trajectory.stack(answers)
        pairs = zip(answer, parent, strict=True)
        gaps = np.array([abs(own - theirs).max(axis=(2, 3)) for own, theirs in pairs])
        error = float((gaps.max(axis=(1, 2)) / scales).max())
        restless = must_rest and not _is_still(answer)
        return Difference(error, bool((gaps > limits).any()) or restless)

    return compare


def _is_still(batch: Trajectory) -> bool:
    return all((part[:, -_STILL_ROWS:] == part[:, -1:]).all() for part in batch)


def _bounds(card: ParticleCard, run: Run, motion: Trajectory) -> Array:
    """(rows, 2): the bounds of the run so far, taken at each power of two."""
    steps = np.maximum(np.arange(len(motion.positions)) * run.stride, 1)
    steps = np.minimum(2 ** np.ceil(np.log2(steps)), run.steps)
    bounds = {n: rounding_bound(card, Run(run.scene, run.dt, int(n)), motion) for n in set(steps)}
    return np.array([bounds[n] for n in steps])
