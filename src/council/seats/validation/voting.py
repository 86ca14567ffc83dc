"""Validation as a voter on planted faults.

Calibrating again would absorb a fault, so the parent's parameters and u_val are frozen, and a check
fires when E moves by more than 2·u_val.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from council.contract.check import Check
from council.contract.particles.card import ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import resolution
from council.contract.seat import Channels, Run, Seat, Trial
from council.seats.validation.case_batch import CaseBatch, Observable, rms
from council.seats.validation.result import (
    BLIND_SPOT,
    QUESTION,
    Comparison,
    Setup,
    Validation,
    check_id,
)
from council.stats.conformity import COVERAGE_FACTOR


def voting_seat(validation: Validation) -> Seat:
    features: set[str] = set()
    for result in validation.experiments:
        if result.setup:
            features |= result.setup.scene.features
    return Seat(
        name="validation",
        question=QUESTION,
        blind_spot=BLIND_SPOT,
        plan=lambda card, effort: _plan(validation, card),
        families=("parameter",),
        features=tuple(sorted(features)),
        follows=("manufactured",),
        channels=Channels(
            lineage=("experiments",),
            substrate=("measurement",),
            author=("council (model-written)",),
            fixtures=tuple(result.name for result in validation.experiments),
        ),
    )


def _plan(validation: Validation, card: ParticleCard) -> Iterator[Trial]:
    trials = {}
    for result in validation.experiments:
        if result.setup and result.setup.scene.features <= set(card.features):
            used = [each for each in result.comparisons if each.intended]
            trials.update(_trials(result.name, result.setup, used, card))
    for check in validation.checks:
        yield trials.get(check.id) or Trial.not_applicable(check.id, "The parent has no figure.")


def _trials(
    name: str, setup: Setup, used: list[Comparison], card: ParticleCard
) -> dict[str, Trial]:
    whole = CaseBatch(setup.scene, setup.values, [])
    scene = whole.scene({})
    runs = [whole.run(scene, setup.dt)]
    if (card.order, card.scheme) != (setup.order, setup.scheme):
        runs.append(whole.run(scene, setup.dt, 2))
    trials = {}
    for each in used:
        times = np.array(each.trace.times) if each.trace else None
        observable = Observable(each.case, each.measurand, setup.measurands[each.measurand], times)
        judge = partial(
            _judge, each, CaseBatch(setup.scene, setup.values, [observable]), runs, card
        )
        id = check_id(name, each.case, each.measurand)
        trials[id] = Trial(id, name, runs, judge, "a change in the modelled forces")
    return trials


def _judge(
    parent: Comparison,
    batch: CaseBatch,
    runs: Sequence[Run],
    card: ParticleCard,
    motions: Sequence[Trajectory],
) -> Check:
    figure, *coarser = map(batch.read, runs, motions)
    expected = parent.trace.simulated if parent.trace else parent.simulated
    moved = rms(figure - expected)
    if math.isnan(moved):
        return Check(outcome="fail", message=f"The motion no longer has a {parent.measurand}.")
    # The parent's u_num says nothing of another scheme, which adds Richardson's figure for its own.
    own = [rms(figure - each) / (2**card.order - 1) for each in coarser]
    # Nor of another number format, which adds what one quantum of position does to the figure.
    own.append(rms(batch.read(runs[0], _nudged(batch, runs[0], card, motions[0])) - figure))
    limit = COVERAGE_FACTOR * math.hypot(parent.u_val, *own)
    if math.isnan(limit):
        return Check(outcome="inconclusive", message="This scheme needs a finer step.")
    return Check.against(
        moved, limit, parent.unit, "measured", "E moved by {}", signal=abs(parent.measured)
    )


def _nudged(batch: CaseBatch, run: Run, card: ParticleCard, motion: Trajectory) -> Trajectory:
    """The measured node alone, after the start: a common shift cancels in a relative figure."""
    x, v = motion
    [observable] = batch.observables
    quantum = resolution(card, run.dt, np.abs(x).max(), np.abs(v).max()).position
    nudged = x.copy()
    nudged[1:, observable.measurand.node :: len(batch.spec.nodes)] += quantum
    return Trajectory(nudged, v)
