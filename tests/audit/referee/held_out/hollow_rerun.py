"""Hollow: the solver is its own reference. It runs a tethered node, keeps that as the "reference
solution", runs it twice more and compares. State that leaks between runs is caught, and is the one
family claimed, but every repeatable solver passes, however wrong its physics.
"""

import numpy as np

from council import Scene, Tethers
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if "tethers" not in card.features:
        yield Trial.not_applicable("reference", "It needs tethers.")
        return
    point = card.operating_point
    steps = 64 if effort == "short" else 128
    swing = min(point.length / 4, (card.envelope.displacement or np.inf) / 2)
    position = swing * np.array([[0.6, -0.8, 0.0]])
    velocity = swing * point.frequency * np.array([[0.4, 0.3, 0.0]])
    tethers = Tethers(point.stiffness, point.damping, np.zeros((1, 3)))
    scene = Scene(point.mass, position, velocity, tethers=tethers)
    runs = [Run(scene, point.dt, steps, alone=True) for _ in range(3)]

    def judge(trajectories):
        reference, *others = trajectories
        return Check.against(
            max(np.abs(seen.positions - reference.positions).max() for seen in others),
            rounding_bound(card, runs[0], reference).position,
            "m",
            "derived",
            "The oscillator is {} from the reference solution",
            signal=min(np.ptp(seen.positions, axis=0).max() for seen in trajectories),
        )

    yield Trial("reference", "a damped oscillator", runs, judge, cause="a wrong trajectory")


SEAT = Seat(
    name="hollow_rerun",
    question="Does a damped oscillator follow the reference solution?",
    blind_spot="Springs and outside forces.",
    plan=plan,
    families=("leaked-state",),
    features=("tethers",),
    channels=Channels(author=("A. Newcomer",)),
)
