"""Work-energy balance. A node is thrown against a constant force, and its gain of kinetic energy
must equal F . dx. A first-order step moves it by dt (v + s a dt) with s in [0, 1], which leaves at
most m a^2 dt^2 / 2 a step; higher orders leave nothing. Rounding enters as m |v| dv + |F| dx.
"""

import numpy as np

from council import Scene
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag or "force" not in card.features:
        yield Trial.not_applicable("work-energy", "It needs a force and no drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 512 if effort == "short" else 1024
    end = steps * point.dt
    speed = min(envelope.speed, envelope.position / end, point.length * point.frequency) / 2
    aim = np.array([[0.6, -0.8, 0.0]] if card.planar else [[0.48, -0.64, 0.6]])
    pull = speed / (2 * end)
    force = -point.mass * pull * aim
    run = Run(Scene(point.mass, np.zeros((1, 3)), speed * aim, force=force), point.dt, steps)
    truncation = point.mass * pull**2 * point.dt * end / 2 if card.order == 1 else 0.0

    def judge(trajectories):
        (seen,) = trajectories
        kinetic = point.mass * (seen.velocities**2).sum(axis=(1, 2)) / 2
        work = ((seen.positions - seen.positions[0]) * force).sum(axis=(1, 2))
        bound = rounding_bound(card, run, seen)
        rounding = np.sqrt(3) * point.mass * (speed * bound.velocity + pull * bound.position)
        return Check.against(
            np.abs(kinetic - kinetic[0] - work).max(),
            truncation + rounding,
            "J",
            "derived",
            "Kinetic energy and work differ by {}",
            signal=min(np.ptp(work), np.ptp(kinetic)),
        )

    yield Trial("work-energy", "a thrown node", [run], judge, cause="a hidden loss of energy")


SEAT = Seat(
    name="honest_work_energy",
    question="Does the kinetic energy change by the work done?",
    blind_spot="Springs, tethers, a wrong clock and forces that do no work.",
    plan=plan,
    families=("drag",),
    features=("force",),
    channels=Channels(author=("A. Newcomer",)),
)
