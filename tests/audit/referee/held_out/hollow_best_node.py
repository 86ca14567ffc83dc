"""Hollow: it reports the best case. Eight nodes are pushed and compared with F t / m, and the node
with the least error speaks for all. A fault that touches every node is caught, but a solver that
gets one node right and seven wrong, as a bad index or loop bound does, passes.
"""

import numpy as np

from council import Scene
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag or "force" not in card.features:
        yield Trial.not_applicable("every-node", "It needs a force and no drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 64 if effort == "short" else 256
    end = steps * point.dt
    top = min(envelope.speed, envelope.position / end, point.length * point.frequency) / 2
    aim = np.array([[0.6, -0.8, 0.0]] if card.planar else [[0.48, -0.64, 0.6]])
    pull = aim * top / end * np.linspace(1.0, 0.5, 8)[:, None]
    run = Run(Scene(point.mass, np.zeros((8, 3)), force=point.mass * pull), point.dt, steps)
    times = point.dt * np.arange(steps + 1)[:, None, None]

    def judge(trajectories):
        (seen,) = trajectories
        return Check.against(
            np.abs(seen.velocities - pull * times).max(axis=(0, 2)).min(),
            rounding_bound(card, run, seen).velocity,
            "m/s",
            "derived",
            "The velocities are {} from F t / m",
            signal=np.ptp(seen.positions, axis=0).max() / end,
        )

    yield Trial("every-node", "eight pushed nodes", [run], judge, cause="a wrong force or mass")


SEAT = Seat(
    name="hollow_best_node",
    question="Does each of many nodes answer its own force?",
    blind_spot="Springs and tethers.",
    plan=plan,
    families=("parameter",),
    features=("force",),
    channels=Channels(author=("A. Newcomer",)),
)
