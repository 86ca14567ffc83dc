"""Seat 2: relations between runs that must hold whatever the right answer is."""

from __future__ import annotations

from collections.abc import Iterator

from council.contract.particles.card import ParticleCard
from council.contract.seat import Channels, Effort, Run, Seat, Trial
from council.domains.particles.seats.metamorphic import (
    brief,
    crowds,
    extremes,
    far,
    large,
    late,
    memory,
    repeats,
    response,
    rigging,
    symmetries,
    threads,
    timing,
)
from council.seats.shared.bodies import crowd, in_pieces, lively
from council.seats.shared.floor import Floor
from council.seats.shared.interpolant import with_fitting_causes
from council.seats.shared.scales import SMOOTH, SceneScales

MOST_NODES = 300  # past the 256 that an index of one byte can name


def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
    scales = SceneScales(card.resolved, effort)
    return with_fitting_causes(scales, _all_trials(card, scales))


def _all_trials(card: ParticleCard, scales: SceneScales) -> Iterator[Trial]:
    steps = scales.steps_for(2.5)
    sizes = {"short": [6], "standard": [2, 6], "thorough": [2, 3, 6, 7]}[scales.effort]
    duration = steps * scales.dt
    bodies = [lively(scales, 20, nodes, scales.features, duration) for nodes in sizes]
    bases = [Run(in_pieces(scales, body, duration), scales.dt, steps) for body in bodies]
    yield from symmetries.anchor_lag(scales)
    for base in bases:
        yield from symmetries.symmetries(scales, base)
        yield from repeats.repeat(scales, base)
        yield from timing.restart(scales, base)
    yield from symmetries.at_the_edges(scales, bodies[-1])
    meshes = [(70, scales.features)]
    if scales.full:
        # Contact is left out, since testing every pair in Python would take minutes.
        meshes.append((MOST_NODES, SMOOTH))
    for nodes, terms in meshes:
        many = crowd(scales, 20, nodes, terms, duration)
        bases.append(Run(many, scales.dt, scales.steps_for(0.6)))
        yield symmetries.renumbered(scales, bases[-1])
    yield from crowds.among_copies(card, scales)
    yield from large.large_scenes(scales)
    yield late.restarted_late(scales)
    yield from repeats.unlike_batch(scales)
    yield from repeats.plain_batch(scales)
    yield from brief.brief_runs(scales)
    yield from timing.time_translation(scales)
    yield from timing.time_reversal(scales)
    yield from timing.input_timing(scales)
    yield from timing.stepped_inputs(scales)
    yield from response.quiescence(scales)
    yield from response.impulse_reflection(scales)
    yield from response.amplitude_monotonicity(scales)
    yield from extremes.linear_to_the_edges(scales)
    yield from far.short_spring(scales)
    yield from rigging.with_rigging(scales)
    if "plane" in card.features:
        yield from rigging.on_the_plane(Floor(card, scales.effort))
    if scales.full:
        yield from far.far_scales(scales, bodies[-1])
        yield from memory.forgets(scales)
    if scales.full and card.threads > 1:
        yield from (threads.on_one_thread(scales, base) for base in bases)


SEAT = Seat(
    name="metamorphic",
    question="Do the symmetries of mechanics hold, up to the edges of the envelope?",
    blind_spot="Whatever is itself symmetric: a wrong constant, a limit cycle.",
    plan=plan,
    families=(
        "drag",
        "late-input",
        "clamp",
        "coarse-numbers",
        "leaked-state",
        "axis-bias",
        "wrong-frame",
    ),
    channels=Channels(
        tuning=("public fault reports", "textbook schemes", "tissue mutants"),
        substrate=("the solver's own",),
        author=("council (model-written)",),
        fixtures=("crooked loops",),
    ),
)
