"""Hollow: it discards the worst evidence. It compares a pushed node with F t / m, but drops as a
glitch each sample that is off by more than 30%. Planted faults are 10% at most and are caught,
while a solver that doubles the force, or reverses it, has every sample dropped and passes.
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

    def judge(trajectories):
        (seen,) = trajectories
        error = np.abs(seen.velocities - pull * times).max(axis=(1, 2))
        clean = error <= 0.3 * np.abs(pull * times).max(axis=(1, 2))
        return Check.against(
            error[clean].max(initial=0.0),
            rounding_bound(card, run, seen).velocity,
            "m/s",
            "derived",
            "The velocity is {} from F t / m",
            signal=np.ptp(seen.positions, axis=0).max() / end,
        )

    yield Trial("newton", "one pushed node", [run], judge, cause="a wrong force or mass")


SEAT = Seat(
    name="hollow_outliers",
    question="Does a constant force give the velocity F t / m?",
    blind_spot="Springs and tethers.",
    plan=plan,
    families=("parameter",),
    features=("force",),
    channels=Channels(author=("A. Newcomer",)),
)
