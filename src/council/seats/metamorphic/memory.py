"""A run must not remember the one before, even where the two differ in a single quantity.

That is where a cache shows that its key leaves the quantity out. The second run is held against
a copy that is rescaled by a hair, which no cache has seen and whose motion is known.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from council.contract.card import Feature
from council.contract.scene import Scene
from council.contract.seat import Run, Trial
from council.contract.signal import Signal
from council.seats.metamorphic.symmetries import rescale
from council.seats.shared.bodies import describe, lively
from council.seats.shared.stage import Stage

CHANGE = 1 - 2.0**-5
# Each quantity by its path in a scene, with the feature that it needs.
QUANTITIES: dict[str, Feature | None] = {
    "mass": None,
    "position": None,
    "velocity": None,
    "springs.stiffness": "springs",
    "springs.damping": "springs",
    "springs.rest_length": "springs",
    "springs.cubic": "cubic",
    "tethers.stiffness": "tethers",
    "tethers.damping": "tethers",
    "tethers.anchor": "tethers",
    "force": "force",
    "rings.stiffness": "area",
    "rings.rest_area": "area",
    "contact.stiffness": "contact",
    "contact.radius": "contact",
    "contact.indenter": "contact",
}


def forgets(stage: Stage) -> Iterator[Trial]:
    for seed, (path, feature) in enumerate(QUANTITIES.items(), 100):
        if feature is None or feature in stage.features:
            steps = stage.steps_for(0.6)
            scene = lively(stage, seed, 4, stage.features, steps * stage.dt)
            yield _after(stage, Run(scene, stage.dt, steps, alone=True), path)


def _after(stage: Stage, before: Run, path: str) -> Trial:
    hair = 1 + 2.0 ** (-21 if stage.card.numbers == "float32" else -40)
    second = replace(before, scene=_changed(before.scene, path))
    relation = replace(
        rescale(second, length=hair, mass=hair),
        how=f"After a scene that differs only in `{path}`",
    )
    return Trial(
        "repeat",
        describe(before.scene),
        [before, second, relation.image],
        lambda found: relation.judge(stage.card, *found[1:]),
        f"a cache, kept from one call to the next, whose key leaves out `scene.{path}`",
    )


def _changed(whole: Scene, path: str) -> Scene:
    name, _, rest = path.partition(".")
    part = getattr(whole, name)
    if rest:
        part = _changed(part, rest)
    else:
        part = part.slowed(1 / CHANGE) if isinstance(part, Signal) else part * CHANGE
    return replace(whole, **{name: part})
