"""Scenes far from the operating point, where a cap on a step, a length or an acceleration shows.

The envelope bounds no length from below and no acceleration from above, so a solver may refuse
these scenes. It may not answer them wrongly.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from council.contract.particles.card import FixedPoint
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.contract.transforms import carried
from council.domains.particles.seats.metamorphic import extremes
from council.domains.particles.seats.metamorphic.compare import Relation
from council.domains.particles.seats.metamorphic.symmetries import rescale
from council.seats.shared.bodies import calm, describe
from council.seats.shared.stage import Stage, power_of_two

# Convention: the share of a swing that is allowed beyond rounding. An epsilon guard weighs more on
# a short spring, and substeps round more in a long step. A cap takes far more than either.
SHARE = 0.01
SMALLEST = 32  # times smaller than the operating point


def far_scales(stage: Stage, body: Scene) -> Iterator[Trial]:
    cause = "a cap on the step, an acceleration or a stiffness, or a floor under a length (if a "
    cause += "bound on the step is meant, declare `envelope.min_dt` or `envelope.max_dt`)"
    yield from _farthest(stage, _small_and_fast(stage, body), cause)
    if not stage.card.drag:
        yield from _farthest(stage, _slow(stage), cause)
    if "springs" in stage.features:
        yield from _farthest(stage, _crushed(stage), extremes.CAUSE)


def _farthest(stage: Stage, relations: Iterable[Relation], cause: str) -> Iterator[Trial]:
    """The first relation whose step the card allows, and whose motion its numbers can show."""
    for relation in relations:
        runs = relation.base, relation.image
        starts = (Trajectory(run.scene.position, run.scene.velocity) for run in runs)
        blur = relation.limits(stage.card, *starts)[0]
        if stage.allows(relation.image.dt) and blur < stage.swing / 32:
            slack = SHARE * stage.swing, SHARE * stage.speed
            loose = replace(relation, slack=slack, origin="convention")
            trial = loose.trial(stage.card, describe(relation.base.scene), cause)
            yield replace(trial, refusable=True)
            return


def _halvings(most: float) -> Iterator[float]:
    """The powers of two from `most` down to one."""
    return (2.0**power for power in reversed(range(int(most).bit_length())))


def _small_and_fast(stage: Stage, body: Scene) -> Iterator[Relation]:
    """Masses shrink with times, so that they and the stiffnesses stay in the card's range."""
    card, base = stage.card, Run(body, stage.dt, stage.steps_for(1))
    room = power_of_two(card.envelope.speed / (5 * stage.speed) * (1 + 1e-9))
    for smaller in _halvings(min(SMALLEST, card.mass_range)):
        # A declared drag does not scale with time.
        for faster in _halvings(1 if card.drag else min(smaller * room, card.mass_range)):
            if smaller * faster > 1:
                relation = rescale(base, length=1 / smaller, mass=1 / faster, time=1 / faster)
                if isinstance(card.numbers, FixedPoint):
                    # An error in a spring's direction grows as its length shrinks.
                    x, v = relation.gain
                    relation = replace(relation, gain=(x * smaller, v * smaller))
                yield relation


def _slow(stage: Stage) -> Iterator[Relation]:
    """A calm body that is carried along: every scheme gets it exactly, in substeps or not."""
    body = carried(calm(stage, 29, 4, stage.features), 0.0, [stage.speed, 0, 0])
    base = Run(body, stage.dt, stage.steps_for(1))
    for slower in _halvings(stage.card.mass_range):
        if slower > 1:
            yield replace(rescale(base, mass=slower, time=slower), at_any_step=True)


def _crushed(stage: Stage) -> Iterator[Relation]:
    for left in (1 / 64, 1 / 32):
        relation = extremes.squeezed(stage, left)
        # A float resolves a short spring's direction as well as a long one's.
        fixed = isinstance(stage.card.numbers, FixedPoint)
        yield relation if fixed else replace(relation, gain=(1, 1))
