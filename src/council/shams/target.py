"""The solver that shams are tried on: semi-implicit Euler, compiled, with few features."""

from __future__ import annotations

from council.contract.card import Card, Envelope
from council.contract.particles.scene import Scene
from council.contract.solver import Trajectory
from council.domains.particles.twins import stand_in

CARD = Card(
    python=__name__,
    order=1,
    features=("springs", "tethers", "force"),
    envelope=Envelope(displacement=1),
)
_SOLVER = stand_in(CARD).make(None)


def simulate(scene: Scene, dt: float, steps: int) -> Trajectory:
    return _SOLVER.simulate(scene, dt, steps)
