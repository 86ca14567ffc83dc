"""A stiff card that names backward Euler is held to that scheme's own steps.

On a linear oscillator they are known exactly, however long they are. So a Jacobian shows here that
is wrong and still stable, such as one that is halved or leaves the dampers out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.card import MOST_SUBSTEPS, OperatingPoint, ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.seats.shared.bodies import describe
from council.seats.shared.own_step import Mount, OwnStep

_NAMES = re.compile(r"(implicit|backward)[ _-]euler", re.IGNORECASE)
# Conventions.
STEPS = 3
SHARE = 0.02  # of each row's own size, for an iteration that is stopped early


def as_backward_euler(card: ParticleCard) -> Iterator[Trial]:
    if card.is_stiff and _NAMES.fullmatch(card.scheme or "") and not card.derives_velocities:
        own = OwnStep(card)
        yield from (_steps_of(own, mount) for mount in own.mounts)


def _stretches(point: OperatingPoint, start: Array, substeps: int) -> Array:
    """(rows, oscillators), from the states (2, oscillators) of stretch and rate."""
    rates = np.array([[0, 1], [-(point.frequency**2), -point.damping / point.mass]])
    substep = np.linalg.inv(np.eye(2) - rates * point.dt / substeps)
    steps = [np.linalg.matrix_power(substep, substeps * row) for row in range(STEPS + 1)]
    return (np.array(steps) @ start)[:, 0]


def _steps_of(own: OwnStep, mount: Mount) -> Trial:
    point, size = own.point, own.stretch
    rate = size * min(point.frequency, 1 / own.dt)
    pair = own.oscillators(mount, [size, 0], [0, rate], point.damping)
    run = Run(pair.scene, own.dt, STEPS)
    start = np.diag([size, rate])
    # A fixed number of substeps needs no key on the card, so any number is admitted.
    exact = np.array([_stretches(point, start, count) for count in range(1, MOST_SUBSTEPS + 1)])
    sizes = np.abs(exact).max(axis=2, keepdims=True)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        rounding = 2 * rounding_bound(own.card, run, motion).position  # a spring has two ends
        share = SHARE + own.card.drag * own.dt * STEPS
        limits = np.broadcast_to(share * sizes + rounding, exact.shape)
        errors = np.abs(pair.stretch(motion.positions) - exact)
        shares = (errors / limits).reshape(len(exact), -1)
        best = int(shares.max(axis=1).argmin())
        worst = int(shares[best].argmax())
        error, limit = errors[best].flat[worst], limits[best].flat[worst]
        what = (
            f"At its own step of {own.dt:.3g} s, an oscillator is {{}} from backward Euler's steps"
        )
        return Check.against(error, limit, "m", "convention", what, signal=size)

    cause = "a Jacobian that is wrong or incomplete, or another `scheme` than the card names"
    return Trial("own-step-scheme", describe(pair.scene), [run], judge, cause)
