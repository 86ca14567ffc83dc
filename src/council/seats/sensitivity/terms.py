"""Each term of the force model, with a multiplier on it."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from council.contract.card import Feature
from council.contract.scene import Scene
from council.contract.transforms import with_drag

DRAG = "drag"  # the model has none, so its size is a rate in 1/s

# The feature that a term belongs to, and where its constant sits in a scene.
_CONSTANTS: dict[str, tuple[Feature, str, str]] = {
    "tether stiffness": ("tethers", "tethers", "stiffness"),
    "tether damping": ("tethers", "tethers", "damping"),
    "spring stiffness": ("springs", "springs", "stiffness"),
    "spring damping": ("springs", "springs", "damping"),
    "rest length": ("springs", "springs", "rest_length"),
    "cubic stiffness": ("cubic", "springs", "cubic"),
    "area stiffness": ("area", "rings", "stiffness"),
    "contact stiffness": ("contact", "contact", "stiffness"),
}


def terms_of(features: Set[Feature]) -> list[str]:
    names = [name for name, (feature, _, _) in _CONSTANTS.items() if feature in features]
    names += ["applied force"] * ("force" in features)
    # Beside a single term, a wrong mass is the same fault as a wrong constant.
    return names + ["mass"] * (len(names) > 1) + [DRAG]


def scaled(scene: Scene, term: str, excess: float) -> Scene:
    """The scene with that term multiplied by `1 + excess`."""
    factor = 1 + excess
    if term == DRAG:
        return with_drag(scene, abs(excess))
    if term == "mass":
        return replace(scene, mass=factor * scene.mass)
    if term == "applied force":
        return replace(scene, force=scene.force.mapped(lambda terms: factor * terms))
    _, name, constant = _CONSTANTS[term]
    part = getattr(scene, name)
    return replace(scene, **{name: replace(part, **{constant: factor * getattr(part, constant)})})
