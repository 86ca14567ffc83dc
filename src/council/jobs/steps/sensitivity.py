"""Where one solver's error comes from."""

from __future__ import annotations

from council.contract.card import Card
from council.seats.sensitivity.analyse import analyse
from council.seats.sensitivity.result import Sensitivity
from council.transports.isolated import isolated
from council.transports.load import reference


def locate_error(card: Card) -> Sensitivity:
    with isolated(card) as solver:
        return analyse(card, solver.simulate_batch, reference)
