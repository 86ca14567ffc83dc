"""Validation as a voter on planted faults.

Calibrating again would absorb a fault, so the parent's parameters and u_val are frozen, and a check
fires when E moves by more than 2·u_val.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from council.contract.card import Card
from council.contract.check import Check
from council.contract.domain import DEFAULT
from council.contract.seat import Channels, Seat, Trial
from council.seats.validation.batch import Observable, Posed, batch_type, rms
from council.seats.validation.replay import Replay, replays, scheme_of
from council.seats.validation.result import BLIND_SPOT, QUESTION, Comparison, Validation, check_id

DRIVEN_ORDER = 2  # a drive's corners hold any scheme to this order


def voting_seat(validation: Validation, domain: str = DEFAULT) -> Seat:
    features: set[str] = set()
    for result in validation.experiments:
        if result.setup:
            features |= result.setup.model.features
    return Seat(
        name="validation",
        question=QUESTION,
        blind_spot=BLIND_SPOT,
        plan=lambda card, effort: _plan(validation, card),
        families=(batch_type(domain).FAMILY,),
        features=tuple(sorted(features)),
        channels=Channels(
            lineage=("experiments",),
            substrate=("measurement",),
            author=("council (model-written)",),
            fixtures=tuple(result.name for result in validation.experiments),
        ),
        domain=domain,
    )


def _plan(validation: Validation, card: Card) -> Iterator[Trial]:
    trials = {}
    for replay in replays(validation.experiments, card):
        trials.update(_trials(replay))
    for check in validation.checks:
        yield trials.get(check.id) or Trial.not_applicable(check.id, "The parent has no figure.")


def _trials(replay: Replay) -> dict[str, Trial]:
    name, setup = replay.result.name, replay.setup
    runs = list(replay.posed.runs)
    coarser = None
    if (replay.batch.order, scheme_of(replay.card)) != (setup.order, setup.scheme):
        coarser = replay.pose(coarsening=2)
        runs += coarser.runs
    trials = {}
    for each, observable in replay.observables:
        judge = partial(_judge, replay, each, observable, coarser)
        id = check_id(name, each.case, each.measurand)
        trials[id] = Trial(id, name, runs, judge, "a change in the modelled forces")
    return trials


def _judge(
    replay: Replay,
    parent: Comparison,
    observable: Observable,
    coarser: Posed | None,
    solutions: Sequence[Any],
) -> Check:
    count = len(replay.posed.runs)
    figure = replay.posed.read(solutions[:count], [observable])
    expected = parent.trace.simulated if parent.trace else parent.simulated
    moved = rms(figure - expected)
    if math.isnan(moved):
        return Check(outcome="fail", message=f"The motion no longer has a {parent.measurand}.")
    step_error = 0.0
    if coarser:  # Richardson's figure
        order = replay.batch.order or 1
        if replay.setup.schedules[parent.case].drives:
            order = min(order, DRIVEN_ORDER)
        step_error = rms(figure - coarser.read(solutions[count:], [observable])) / (2**order - 1)
    limit = replay.limit(parent, observable, solutions[:count], step_error)
    if math.isnan(limit):
        return Check(outcome="inconclusive", message="This scheme needs a finer step.")
    unit = observable.measurand.conversion
    signal = parent.measured if parent.trace else unit.to_si(parent.measured) / unit.scale
    return Check.against(moved, limit, parent.unit, "measured", "E moved by {}", signal=abs(signal))
