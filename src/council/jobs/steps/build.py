"""A card's build. The runner keeps the files that it makes, for the solver's other jobs."""

from __future__ import annotations

from council.contract.card import AnyCard
from council.transports.build import build


def build_solver(card: AnyCard) -> None:
    print(build(card), end="")
