"""Each term of the force model, with a multiplier on it."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from council.contract.particles.card import Feature
from council.contract.particles.quantities import CONSTANTS, DAMPERS, changed
from council.contract.particles.scene import Scene
from council.contract.transforms import with_drag

DRAG = "drag"  # the model has none, so its size is a rate in 1/s

# The quantity that each term is proportional to.
_PATHS = {
    "tether stiffness": "tethers.stiffness",
    "tether damping": "tethers.damping",
    "spring stiffness": "springs.stiffness",
    "spring damping": "springs.damping",
    "rest length": "springs.rest_length",
    "cubic stiffness": "springs.cubic",
    "area stiffness": "rings.stiffness",
    "contact stiffness": "contact.stiffness",
}


def terms_of(features: Set[Feature], has_dampers: bool = True) -> list[str]:
    names = [name for name, path in _PATHS.items() if CONSTANTS[path] in features]
    if not has_dampers:
        names = [name for name in names if _PATHS[name] not in DAMPERS]
    if "force" in features:
        names.append("applied force")
    if len(names) > 1:  # beside a single term, a wrong mass is the same fault as a wrong constant
        names.append("mass")
    return [*names, DRAG]


def scaled(scene: Scene, term: str, excess: float) -> Scene:
    """The scene with that term multiplied by `1 + excess`."""
    factor = 1 + excess
    if term == DRAG:
        return with_drag(scene, abs(excess))
    if term == "applied force":
        return replace(scene, force=scene.force.mapped(lambda terms: factor * terms))
    path = "mass" if term == "mass" else _PATHS[term]
    return changed(scene, path, lambda constant: factor * constant)
