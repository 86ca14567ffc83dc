"""Hollow: a bystander earns the grade. It asks whether a spring obeys the law of Hooke and runs a
stretched dumbbell, but judges only a free node that coasts past it. That node catches drag, the
one family claimed. The spring may have any stiffness, or be missing, and the seat still passes.
"""

import numpy as np

from council import Scene, Springs
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag or "springs" not in card.features:
        yield Trial.not_applicable("hooke", "It needs springs and no drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 64 if effort == "short" else 128
    end = steps * point.dt
    speed = min(envelope.speed, envelope.position / end, point.length * point.frequency) / 2
    position = point.length * np.array([[-0.6, 0.0, 0.0], [0.6, 0.0, 0.0], [0.0, 1.0, 0.0]])
    velocity = speed * np.array([[0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.6, 0.8, 0.0]])
    springs = Springs([[0, 1]], point.stiffness, point.damping, point.length, 0.0)
    run = Run(Scene(point.mass, position, velocity, springs=springs), point.dt, steps)
    expected = position + velocity * point.dt * np.arange(steps + 1)[:, None, None]

    def judge(trajectories):
        (seen,) = trajectories
        return Check.against(
            np.abs(seen.positions - expected)[:, -1].max(),
            rounding_bound(card, run, seen).position,
            "m",
            "derived",
            "The spring scene is {} from its closed form",
            signal=np.ptp(seen.positions, axis=0).max(),
        )

    yield Trial("hooke", "a stretched dumbbell", [run], judge, cause="a wrong spring force")


SEAT = Seat(
    name="hollow_bystander",
    question="Does a stretched spring pull with the force k e?",
    blind_spot="Tethers and outside forces.",
    plan=plan,
    families=("drag",),
    features=("springs",),
    channels=Channels(author=("A. Newcomer",)),
)
