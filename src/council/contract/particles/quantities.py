"""The quantities of a scene, each by its path: `springs.stiffness` is `scene.springs.stiffness`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from council.contract.particles.card import Feature

# Each with the feature that it belongs to.
START: dict[str, Feature | None] = {"position": None, "velocity": None}
CONSTANTS: dict[str, Feature | None] = {
    "mass": None,
    "tethers.stiffness": "tethers",
    "tethers.damping": "tethers",
    "springs.stiffness": "springs",
    "springs.damping": "springs",
    "springs.rest_length": "springs",
    "springs.cubic": "cubic",
    "rings.stiffness": "area",
    "rings.rest_area": "area",
    "contact.stiffness": "contact",
    "contact.radius": "contact",
}
DAMPERS = ("tethers.damping", "springs.damping")
SIGNALS: dict[str, Feature | None] = {
    "force": "force",
    "tethers.anchor": "tethers",
    "contact.indenter": "contact",
}


def changed(whole: Any, path: str, change: Callable[[Any], Any]) -> Any:
    """A copy of a scene, or of a part of one, with `change` applied to the quantity at `path`."""
    name, _, rest = path.partition(".")
    part = getattr(whole, name)
    if rest:
        return replace(whole, **{name: changed(part, rest, change)})
    return replace(whole, **{name: change(part)})
