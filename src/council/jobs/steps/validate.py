"""One solver against its experiments."""

from __future__ import annotations

from typing import Any

from council.contract.check import worst
from council.contract.particles.card import ParticleCard
from council.seats.validation.experiment import Experiment, IntendedUse
from council.seats.validation.result import Validation
from council.seats.validation.validate import validate
from council.transports.isolated import isolated


def validate_solver(
    card: ParticleCard,
    experiments: dict[str, Experiment],
    use: IntendedUse,
    manufactured: dict[str, Any],
) -> Validation:
    verified = worst(check["outcome"] for check in manufactured["checks"])
    with isolated(card) as solver:
        return validate(experiments, use, card, solver.solve, verified)
