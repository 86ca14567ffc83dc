"""Seat 2: relations between runs that must hold whatever the right answer is."""

from __future__ import annotations

from collections.abc import Iterator

from council.contract.particles.card import ParticleCard
from council.contract.seat import Channels, Effort, Run, Seat, Trial
from council.domains.particles.seats.metamorphic import (
    extremes,
    far,
    memory,
    response,
    symmetries,
    threads,
    timing,
)
from council.seats.shared.bodies import crowd, in_pieces, lively
from council.seats.shared.stage import SMOOTH, Stage

MOST_NODES = 300  # past the 256 that an index of one byte can name


def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
    stage = Stage(card, effort)
    steps = stage.steps_for(2.5)
    sizes = {"short": [6], "standard": [2, 6], "thorough": [2, 3, 6, 7]}[effort]
    duration = steps * stage.dt
    bodies = [lively(stage, 20, nodes, stage.features, duration) for nodes in sizes]
    bases = [Run(in_pieces(stage, body, duration), stage.dt, steps) for body in bodies]
    yield from symmetries.anchor_lag(stage)
    for base in bases:
        yield from symmetries.symmetries(stage, base)
        yield from timing.repeat(stage, base)
        yield from timing.restart(stage, base)
    yield from symmetries.at_the_edges(stage, bodies[-1])
    # Contact is left out of the largest, since testing every pair in Python would take minutes.
    for nodes, terms in [(70, stage.features), (MOST_NODES, SMOOTH)][: 1 + stage.full]:
        many = crowd(stage, 20, nodes, terms, duration)
        bases.append(Run(many, stage.dt, stage.steps_for(0.6)))
        yield symmetries.renumbered(stage, bases[-1])
    yield from timing.time_translation(stage)
    yield from timing.time_reversal(stage)
    yield from timing.input_timing(stage)
    yield from response.quiescence(stage)
    yield from response.impulse_reflection(stage)
    yield from response.amplitude_monotonicity(stage)
    yield from extremes.linear_to_the_edges(stage)
    if stage.full:
        yield from far.far_scales(stage, bodies[-1])
        yield from memory.forgets(stage)
    if stage.full and card.threads > 1:
        yield from (threads.on_one_thread(stage, base) for base in bases)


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
