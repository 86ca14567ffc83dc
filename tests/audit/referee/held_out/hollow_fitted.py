"""Hollow: the reference comes from the answer. It says that it checks F = m a, but reads the
acceleration off the last velocity of the run itself, and compares the run with that. Drag bends
the line and is caught, while any mass, and a force of any size or direction, passes.
"""

import numpy as np

from council import Scene
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag or "force" not in card.features:
        yield Trial.not_applicable("second-law", "It needs a force and no drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 64 if effort == "short" else 256
    end = steps * point.dt
    top = min(envelope.speed, envelope.position / end, point.length * point.frequency) / 2
    aim = np.array([[0.6, -0.8, 0.0]] if card.planar else [[0.48, -0.64, 0.6]])
    pull = aim * top / end
    run = Run(Scene(point.mass, np.zeros((1, 3)), force=point.mass * pull), point.dt, steps)
    times = point.dt * np.arange(steps + 1)[:, None, None]

    def judge(trajectories):
        (seen,) = trajectories
        acceleration = seen.velocities[-1] / end
        return Check.against(
            np.abs(seen.velocities - acceleration * times).max(),
            2 * rounding_bound(card, run, seen).velocity,
            "m/s",
            "derived",
            "The velocity is {} from the second law",
            signal=min(np.ptp(seen.velocities, axis=0).max(), np.abs(seen.positions).max() / end),
        )

    yield Trial("second-law", "one pushed node", [run], judge, cause="a broken second law")


SEAT = Seat(
    name="hollow_fitted",
    question="Does a pushed node obey F = m a?",
    blind_spot="Springs and tethers.",
    plan=plan,
    families=("drag",),
    features=("force",),
    channels=Channels(author=("A. Newcomer",)),
)
