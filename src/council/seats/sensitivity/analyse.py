"""The whole seat: conditions, location, and its own grade."""

from __future__ import annotations

import numpy as np

from council.contract.examine import Reference
from council.contract.particles.card import ParticleCard
from council.seats.runner import Runner, Simulate
from council.seats.sensitivity.conditions import conditions
from council.seats.sensitivity.grade import locating_power
from council.seats.sensitivity.locate import Locator
from council.seats.sensitivity.result import Sensitivity


def analyse(card: ParticleCard, simulate: Simulate, reference: Reference) -> Sensitivity:
    card = card.resolved
    runner = Runner(card, simulate)
    locator = Locator(card, reference)
    with np.errstate(all="ignore"):
        errors = locator.errors(runner)
        return Sensitivity(
            conditions=conditions(runner),
            location=locator.location(errors),
            locating=locating_power(locator, runner, errors),
        )
