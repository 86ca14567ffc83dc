"""Seat 1: waves that a source makes into exact solutions of the card's equation."""

from __future__ import annotations

from collections.abc import Iterator

from council.contract.seat import Effort, Seat, Trial
from council.domains.pde.card import PdeCard
from council.domains.pde.scenes import draw, scenes
from council.domains.pde.seats.manufactured import grids, orders, stability, time
from council.domains.pde.study import PdeStudy, channels

# An earlier check's finding is the more specific. A wrong limit spoils every order, a lost order in
# time can spoil that in space, and either spoils the joint one.
CHECKS = ("limit", "time", "space", "joint", "worst-point", "grids", "odd-grids", "stability")


def plan(card: PdeCard, effort: Effort) -> Iterator[Trial]:
    trials: list[Trial] = []
    for number, scene in enumerate(scenes(card)):
        study = PdeStudy.of(card, effort, draw(card, scene, "manufactured"), scene.turn)
        trials += orders.plan(study, effort, scene, first=number == 0)
        trials += time.plan(study, effort, scene)
        trials += grids.plan(study, effort, scene, first=number == 0)
        trials += stability.plan(study, effort, scene, first=number == 0)
    yield from sorted(trials, key=lambda trial: CHECKS.index(trial.id))


SEAT = Seat(
    name="manufactured",
    question="Does it reach known solutions of its equation, at its declared orders?",
    blind_spot="Shocks, layers, long runs, and an equation on the card that is itself wrong.",
    plan=plan,
    families=("coefficient", "spacing", "source", "wall-data"),
    channels=channels("manufactured solutions"),
    domain="pde",
)
