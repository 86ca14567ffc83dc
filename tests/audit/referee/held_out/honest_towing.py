"""Steady state of a driven system. A node starts on an anchor that moves at constant velocity, and
at that velocity. The tether then carries no force at any stage of a consistent scheme, so the lag
is rounding alone, while an anchor read late by T draws the node back by v T. A second node starts
off its anchor and must be drawn in, which proves that the tether acts.
"""

import numpy as np

from council import Scene, Signal, Tethers
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag or "tethers" not in card.features:
        yield Trial.not_applicable("towing", "It needs tethers and no drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 96 if effort == "short" else 192
    end = steps * point.dt
    speed = min(envelope.speed, envelope.position / end, point.length * point.frequency) / 2
    aim = np.array([0.6, -0.8, 0.0] if card.planar else [0.48, -0.64, 0.6])
    velocity = speed * np.array([aim, aim])
    offset = min(point.length / 4, (envelope.displacement or np.inf) / 2)
    anchor = Signal.polynomial(np.zeros((2, 3)), velocity)
    tethers = Tethers(point.stiffness, point.damping, anchor)
    scene = Scene(point.mass, offset * np.array([0 * aim, aim]), velocity, tethers=tethers)
    run = Run(scene, point.dt, steps)
    path = velocity * point.dt * np.arange(steps + 1)[:, None, None]

    def judge(trajectories):
        (seen,) = trajectories
        lag = seen.positions - path
        drawn_in = offset - np.linalg.norm(lag[:, 1], axis=1).min()
        return Check.against(
            np.abs(lag[:, 0]).max(),
            rounding_bound(card, run, seen).position,
            "m",
            "derived",
            "A towed node lags its anchor by {}",
            signal=max(0.0, min(drawn_in, np.ptp(seen.positions[:, 0], axis=0).max())),
        )

    yield Trial("towing", "two towed nodes", [run], judge, cause="an anchor that is read late")


SEAT = Seat(
    name="honest_towing",
    question="Does a node towed at constant velocity stay on its anchor?",
    blind_spot="The values of mass, stiffness and damping, and late forces.",
    plan=plan,
    families=("late-input",),
    features=("tethers",),
    channels=Channels(author=("A. Newcomer",)),
)
