"""A run must not remember the one before, even where the two differ in a single quantity.

That is where a cache shows that its key leaves the quantity out. The second run is held against
a copy that is rescaled by a hair, which no cache has seen and whose motion is known.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from council.contract.arrays import Array
from council.contract.particles.quantities import CONSTANTS, SIGNALS, START, changed
from council.contract.particles.signal import Signal
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic.symmetries import rescale
from council.seats.shared.bodies import describe, lively
from council.seats.shared.floor import Floor
from council.seats.shared.rigs import rigged
from council.seats.shared.scales import SceneScales

CHANGE = 1 - 2.0**-5  # convention: the factor on the one quantity that differs
# Conventions: a rescaling that the solver's numbers can still tell from none.
HAIR = 1 + 2.0**-40
HAIR_WITH_FEW_DIGITS = 1 + 2.0**-21


def forgets(scales: SceneScales) -> Iterator[Trial]:
    for seed, (path, feature) in enumerate((START | CONSTANTS | SIGNALS).items(), 100):
        if feature is None or feature in scales.features:
            steps = scales.steps_for(0.6)
            scene = lively(scales, seed, 4, scales.features, steps * scales.dt)
            yield _after(scales, Run(scene, scales.dt, steps, alone=True), path)
    for before, path in _rigged(scales):
        yield _after(scales, replace(before, alone=True), path)


def _rigged(scales: SceneScales) -> Iterator[tuple[Run, str]]:
    """The constants of gravity and the plane that can change while the start stays valid."""
    steps = scales.steps_for(0.6)
    if "gravity" in scales.features:
        yield Run(rigged(scales, 120, {"springs", "gravity"}, 0), scales.dt, steps), "gravity"
    floor = Floor(scales.card, scales.effort)
    if "plane" in scales.features and floor.has_weight:
        slide = floor.slide(scales.dt, steps, 0.5).run
        yield replace(slide, steps=steps // 2), "plane.friction"


def _after(scales: SceneScales, before: Run, path: str) -> Trial:
    hair = HAIR_WITH_FEW_DIGITS if scales.card.has_few_digits else HAIR
    second = replace(before, scene=changed(before.scene, path, _nudged))
    relation = replace(
        rescale(second, length=hair, mass=hair),
        how=f"After a scene that differs only in `{path}`",
    )
    return Trial(
        "repeat",
        describe(before.scene),
        [before, second, relation.image],
        lambda found: relation.judge(scales.card, *found[1:]),
        f"a cache, kept from one call to the next, whose key leaves out `scene.{path}`",
    )


def _nudged(quantity: Array | Signal) -> Array | Signal:
    if isinstance(quantity, Signal):
        return quantity.slowed(1 / CHANGE)
    return quantity * CHANGE
