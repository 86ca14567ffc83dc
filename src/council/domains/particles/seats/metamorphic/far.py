"""Scenes far from the operating point, where a cap on a step, a length or an acceleration shows.

The envelope bounds no length from below and no acceleration from above, so a solver may refuse
these scenes. It may not answer them wrongly.
The short plans hold only `short_spring`, so the rest add nothing to the seat's measured power.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from council.contract.particles.scales import SPEEDS_IN_SPEED
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.contract.transforms import carried
from council.domains.particles.seats.metamorphic import extremes
from council.domains.particles.seats.metamorphic.compare import Relation
from council.domains.particles.seats.metamorphic.symmetries import rescale
from council.seats.shared.bodies import calm, describe
from council.seats.shared.scales import SceneScales, power_of_two

# Convention: the share of a swing that is allowed beyond rounding. An epsilon guard weighs more on
# a short spring, and substeps round more in a long step. A cap takes far more than either.
SHARE = 0.01
SMALLEST = 32  # convention: times smaller than the operating point
SHORTEST = 256  # convention: times shorter, for a lone spring
MOST_BLUR = 1 / 32  # convention: where rounding explains this share of a swing, nothing would show
_ROUND_UP = 1 + 1e-9  # so that rounding does not take a ratio just under a power of two


def far_scales(scales: SceneScales, body: Scene) -> Iterator[Trial]:
    cause = "a cap on the step, an acceleration or a stiffness, or a floor under a length (if a "
    cause += "bound on the step is meant, declare `envelope.min_dt` or `envelope.max_dt`)"
    yield from _farthest(scales, _small_and_fast(scales, body), cause)
    if not scales.card.drag:
        yield from _farthest(scales, _slow(scales), cause)
    if "springs" in scales.features:
        yield from _farthest(scales, _crushed(scales), extremes.CAUSE)


def short_spring(scales: SceneScales) -> Iterator[Trial]:
    if "springs" in scales.features:
        cause = "a guard that drops a short spring, or a floor under its length"
        yield from _farthest(scales, _shortened(scales), cause)


def _shortened(scales: SceneScales) -> Iterator[Relation]:
    """The pair swings along its own spring, so no direction is rounded."""
    base = extremes.swinging_pair(scales)
    for shorter in _halvings(SHORTEST):
        if shorter > 1:
            how = f"With a spring of {scales.length / shorter:.3g} m, scaled back to the usual"
            yield replace(rescale(base, length=1 / shorter), how=how)


def _farthest(scales: SceneScales, relations: Iterable[Relation], cause: str) -> Iterator[Trial]:
    """The first relation whose step the card allows, and whose motion its numbers can show."""
    for relation in relations:
        runs = relation.base, relation.image
        starts = (Trajectory(run.scene.position, run.scene.velocity) for run in runs)
        blur = relation.limits(scales.card, *starts)[0]
        if scales.allows(relation.image.dt) and blur < MOST_BLUR * scales.swing:
            slack = SHARE * scales.swing, SHARE * scales.speed
            loose = replace(relation, slack=slack, origin="convention")
            trial = loose.trial(scales.card, describe(relation.base.scene), cause)
            yield replace(trial, refusable=True)
            return


def _halvings(most: float) -> Iterator[float]:
    """The powers of two from `most` down to one."""
    return (2.0**power for power in reversed(range(int(most).bit_length())))


def _small_and_fast(scales: SceneScales, body: Scene) -> Iterator[Relation]:
    """Masses shrink with times, so that they and the stiffnesses stay in the card's range."""
    card = scales.card
    base = Run(body, scales.dt, scales.steps_for(1))
    room = power_of_two(card.envelope.speed / (SPEEDS_IN_SPEED * scales.speed) * _ROUND_UP)
    for smaller in _halvings(min(SMALLEST, card.mass_range)):
        # A declared drag does not scale with time.
        fastest = 1 if card.drag else min(smaller * room, card.mass_range)
        for faster in _halvings(fastest):
            if smaller == faster == 1:
                continue
            relation = rescale(base, length=1 / smaller, mass=1 / faster, time=1 / faster)
            if card.grid:
                # An error in a spring's direction grows as its length shrinks.
                x, v = relation.gain
                relation = replace(relation, gain=(x * smaller, v * smaller))
            yield relation


def _slow(scales: SceneScales) -> Iterator[Relation]:
    """A calm body that is carried along: every scheme gets it exactly, in substeps or not."""
    body = carried(calm(scales, 29, 4, scales.features), 0.0, [scales.speed, 0, 0])
    base = Run(body, scales.dt, scales.steps_for(1))
    for slower in _halvings(scales.card.mass_range):
        if slower > 1:
            yield replace(rescale(base, mass=slower, time=slower), at_any_step=True)


def _crushed(scales: SceneScales) -> Iterator[Relation]:
    for left in (1 / 64, 1 / 32):
        relation = extremes.squeezed(scales, left)
        if not scales.card.grid:
            # A float resolves a short spring's direction as well as a long one's.
            relation = replace(relation, gain=(1, 1))
        yield relation
