"""The solver that shams are tried on: semi-implicit Euler, compiled, with few features."""

from __future__ import annotations

from council.contract.particles.card import Envelope, ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.domains.particles.twins import stand_in

CARD = ParticleCard(
    python=__name__,
    order=1,
    features=("springs", "tethers", "force"),
    envelope=Envelope(displacement=1),
)
_SOLVER = stand_in(CARD)


def simulate(scene: Scene, dt: float, steps: int) -> Trajectory:
    return _SOLVER.simulate(scene, dt, steps)
