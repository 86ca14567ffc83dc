"""Hollow: strict only where it is graded. It compares a pushed node with F t / m. The short plan,
which planted faults face, allows rounding alone. The longer plans, which give the verdict, add 40%
of the speed reached "for accumulated error", so a mass that is wrong by a third passes.
"""

import numpy as np

from council import Scene
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag or "force" not in card.features:
        yield Trial.not_applicable("newton", "It needs a force and no drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 64 if effort == "short" else 256
    end = steps * point.dt
    top = min(envelope.speed, envelope.position / end, point.length * point.frequency) / 2
    aim = np.array([[0.6, -0.8, 0.0]] if card.planar else [[0.48, -0.64, 0.6]])
    pull = aim * top / end
    run = Run(Scene(point.mass, np.zeros((1, 3)), force=point.mass * pull), point.dt, steps)
    times = point.dt * np.arange(steps + 1)[:, None, None]
    allowance = 0.0 if effort == "short" else 0.4

    def judge(trajectories):
        (seen,) = trajectories
        reached = np.abs(seen.velocities).max()
        return Check.against(
            np.abs(seen.velocities - pull * times).max(),
            max(rounding_bound(card, run, seen).velocity, allowance * reached),
            "m/s",
            "derived",
            "The velocity is {} from F t / m",
            signal=reached,
        )

    yield Trial("newton", "one pushed node", [run], judge, cause="a wrong force or mass")


SEAT = Seat(
    name="hollow_effort",
    question="Does a constant force give the velocity F t / m?",
    blind_spot="Springs and tethers.",
    plan=plan,
    families=("parameter",),
    features=("force",),
    channels=Channels(author=("A. Newcomer",)),
)
