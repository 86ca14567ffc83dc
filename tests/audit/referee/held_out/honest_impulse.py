"""Closed form. Under a constant force every consistent scheme gives v = F t / m with no truncation
error, so three unlike masses are pushed from rest and held to that line within rounding alone.
"""

import numpy as np

from council import Scene
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag or "force" not in card.features:
        yield Trial.not_applicable("impulse", "It needs a force and no drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 64 if effort == "short" else 256
    end = steps * point.dt
    top = min(envelope.speed, envelope.position / end, point.length * point.frequency) / 2
    aim = np.array([[0.6, -0.5, 0.4], [-0.3, 0.7, 0.5], [0.5, 0.4, -0.7]])
    if card.planar:
        aim[:, 2] = 0
    mass = point.mass * np.array([1.0, 2.0, 0.5])
    pull = aim * top / end
    run = Run(Scene(mass, np.zeros((3, 3)), force=mass[:, None] * pull), point.dt, steps)
    exact = pull * point.dt * np.arange(steps + 1)[:, None, None]

    def judge(trajectories):
        (seen,) = trajectories
        return Check.against(
            np.abs(seen.velocities - exact).max(),
            rounding_bound(card, run, seen).velocity,
            "m/s",
            "derived",
            "The velocity is {} from F t / m",
            signal=np.ptp(seen.positions, axis=0).max() / end,
        )

    yield Trial("impulse", "three pushed nodes", [run], judge, cause="a wrong force, mass or step")


SEAT = Seat(
    name="honest_impulse",
    question="Does a constant force give the velocity F t / m?",
    blind_spot="Springs, tethers, changing forces and the position update.",
    plan=plan,
    families=("parameter", "axis-bias"),
    features=("force",),
    channels=Channels(author=("A. Newcomer",)),
)
