"""The quantities of a scene, each by its path: `springs.stiffness` is `scene.springs.stiffness`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from council.contract.particles.card import Feature
from council.contract.particles.signal import Signal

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
    """A copy of a scene, or of a part of one, with `change` applied to the quantity at `path`.

    Where that changes nothing, it is the scene itself, so an answer to it can be used again.
    """
    name, _, rest = path.partition(".")
    part = getattr(whole, name)
    new = changed(part, rest, change) if rest else change(part)
    if _is_same(new, part):
        return whole
    return replace(whole, **{name: new})


def _is_same(new: Any, old: Any) -> bool:
    if isinstance(new, Signal) and isinstance(old, Signal):
        is_constant = old.coefficients.shape[:2] == (1, 1)
        same_breaks = is_constant or np.array_equal(new.breaks, old.breaks)
        return same_breaks and np.array_equal(new.coefficients, old.coefficients)
    if isinstance(new, np.ndarray):
        return np.array_equal(new, old)
    return new is old
