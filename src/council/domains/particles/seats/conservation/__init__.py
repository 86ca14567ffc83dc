"""Seat 6: what must be kept is kept, and what must decay comes to rest."""

from __future__ import annotations

from collections.abc import Iterator

from council.contract.particles.card import ParticleCard
from council.contract.seat import Channels, Effort, Seat, Trial
from council.domains.particles.seats.conservation.constraints import constraints
from council.domains.particles.seats.conservation.indentation import ring_area_kept
from council.domains.particles.seats.conservation.light_damping import rests_when_lightly_damped
from council.domains.particles.seats.conservation.plane import on_the_plane
from council.domains.particles.seats.conservation.rigid import invariants
from council.domains.particles.seats.conservation.soft import comes_to_rest, energy_never_rises
from council.domains.particles.seats.conservation.step_limits import within_step_limits
from council.domains.particles.seats.conservation.stiff import at_its_own_step
from council.seats.shared.floor import Floor
from council.seats.shared.interpolant import with_fitting_causes
from council.seats.shared.scales import SceneScales


def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
    scales = SceneScales(card.resolved, effort)
    return with_fitting_causes(scales, _all_trials(card, scales))


def _all_trials(card: ParticleCard, scales: SceneScales) -> Iterator[Trial]:
    yield from invariants(scales)
    yield from energy_never_rises(scales)
    yield from comes_to_rest(scales)
    yield from rests_when_lightly_damped(scales)
    yield from ring_area_kept(scales)
    yield from constraints(scales)
    if "plane" in card.features:
        yield from on_the_plane(Floor(card, scales.effort))
    yield from at_its_own_step(card)
    yield from within_step_limits(card)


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
