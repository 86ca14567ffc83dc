"""Where one solver's error comes from."""

from __future__ import annotations

from council.contract.particles.card import ParticleCard
from council.seats.sensitivity.analyse import analyse
from council.seats.sensitivity.result import Sensitivity
from council.transports.isolated import isolated
from council.transports.load import reference


def locate_error(card: ParticleCard) -> Sensitivity:
    with isolated(card) as solver:
        return analyse(card, solver.solve, reference)
