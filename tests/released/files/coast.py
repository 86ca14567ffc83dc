import numpy as np

from council import Scene
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    if card.drag:
        yield Trial.not_applicable("straight-line", "The card declares drag.")
        return
    point, envelope = card.operating_point, card.envelope
    steps = 32 if effort == "short" else 256
    speed = min(envelope.speed, envelope.position / (steps * point.dt), 8.0) / 2
    velocity = speed * np.array([[0.6, -0.8, 0.0]])
    run = Run(Scene(point.mass, np.zeros((1, 3)), velocity), point.dt, steps)
    line = velocity * point.dt * np.arange(steps + 1)[:, None, None]

    def judge(trajectories):
        (seen,) = trajectories
        return Check.against(
            np.abs(seen.positions - line).max(),
            rounding_bound(card, run, seen).position,
            "m",
            "derived",
            "A free node strays {} from its straight line",
            signal=np.ptp(seen.positions, axis=0).max(),
        )

    yield Trial("straight-line", "one free node", [run], judge, cause="hidden drag")


SEAT = Seat(
    name="coast",
    question="Does a free node keep its velocity?",
    blind_spot="Every force.",
    plan=plan,
    families=("drag",),
    features=(),
    channels=Channels(author=("A. Name",)),
)
