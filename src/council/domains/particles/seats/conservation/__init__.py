"""Seat 6: what must be kept is kept, and what must decay comes to rest."""

from __future__ import annotations

from collections.abc import Iterator

from council.contract.particles.card import ParticleCard
from council.contract.seat import Channels, Effort, Seat, Trial
from council.domains.particles.seats.conservation.indentation import ring_area_kept
from council.domains.particles.seats.conservation.rigid import invariants
from council.domains.particles.seats.conservation.soft import comes_to_rest, energy_never_rises
from council.seats.shared.scales import SceneScales


def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
    scales = SceneScales(card, effort)
    yield from invariants(scales)
    yield from energy_never_rises(scales)
    yield from comes_to_rest(scales)
    yield from ring_area_kept(scales)


SEAT = Seat(
    name="conservation",
    question="Is what must be kept kept, and does what must decay come to rest?",
    blind_spot="A wrong path with the right invariants.",
    plan=plan,
    families=("drag", "dead-zone", "wrong-frame"),
    channels=Channels(
        tuning=("public fault reports", "textbook schemes", "tissue mutants"),
        substrate=("float64",),
        author=("council (model-written)",),
        fixtures=("crooked loops",),
    ),
)
