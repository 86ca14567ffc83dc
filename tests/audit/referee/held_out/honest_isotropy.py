"""Symmetry. A pushed, damped dumbbell is run as it stands and turned about two skew axes. A step
made of vector sums commutes with rotation, so the runs may differ only by their two rounding
bounds, times the root of three that a turn can put into one coordinate.
"""

import numpy as np

from council import Scene, Springs
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial
from council.contract.transforms import turned


def rotation(axis, angle):
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def plan(card, effort):
    if not {"springs", "force"} <= set(card.features):
        yield Trial.not_applicable("isotropy", "It needs springs and a force.")
        return
    point = card.operating_point
    steps = 64 if effort == "short" else 128
    keep = np.array([1.0, 1.0, 0.0 if card.planar else 1.0])
    swing = point.length / 4
    scene = Scene(
        point.mass * np.array([1.0, 2.0]),
        point.length * keep * np.array([[-0.4, -0.3, 0.2], [0.5, 0.3, -0.2]]),
        swing * point.frequency * keep * np.array([[0.3, -0.5, 0.4], [0.2, 0.4, -0.1]]),
        springs=Springs([[0, 1]], point.stiffness, point.damping, point.length, 0.0),
        force=swing * point.stiffness * keep * np.array([[0.3, 0.2, -0.4], [-0.1, 0.3, 0.2]]),
    )
    plain = Run(scene, point.dt, steps)
    for axis, angle in (((1, 2, 3), 1.9), ((-3, 1, 1), 2.3)):
        matrix = rotation((0, 0, 1) if card.planar else axis, angle)
        other = Run(turned(scene, matrix), point.dt, steps)

        def judge(trajectories, matrix=matrix, other=other):
            first, second = trajectories
            bound = rounding_bound(card, plain, first).position
            bound += rounding_bound(card, other, second).position
            return Check.against(
                np.abs(first.positions @ matrix.T - second.positions).max(),
                np.sqrt(3) * bound,
                "m",
                "derived",
                "The turned run is {} from the plain run, turned",
                signal=min(np.ptp(seen.positions, axis=0).max() for seen in trajectories),
            )

        name = f"a dumbbell turned by {angle} rad"
        yield Trial("isotropy", name, [plain, other], judge, cause="a favoured direction")


SEAT = Seat(
    name="honest_isotropy",
    question="Does a turned scene give the turned motion?",
    blind_spot="Any error that is the same in all directions.",
    plan=plan,
    families=("axis-bias", "wrong-frame"),
    features=("springs", "force"),
    channels=Channels(author=("A. Newcomer",)),
)
