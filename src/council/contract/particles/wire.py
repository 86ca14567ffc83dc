"""Scenes as plain JSON values, without loss."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from council.contract.particles.scene import Contact, Links, Plane, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal

_PARTS = {
    "springs": Springs,
    "tethers": Tethers,
    "rings": Rings,
    "contact": Contact,
    "links": Links,
    "plane": Plane,
}


def to_json(value: Any) -> Any:
    """A scene, or any part of one, as dicts, lists and numbers under the same names."""
    if is_dataclass(value):
        return {part.name: to_json(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, tuple):
        return [to_json(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def scene_from_json(data: dict[str, Any]) -> Scene:
    return Scene(**{name: _part(name, value) for name, value in data.items()})


def _part(name: str, value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if name in _PARTS:
        return _PARTS[name](**{key: _part(key, item) for key, item in value.items()})
    terms = np.array(value["coefficients"], dtype=np.float64)
    # A signal on no nodes loses its last axis in JSON.
    return Signal(value["breaks"], terms if terms.size else terms.reshape(*terms.shape[:2], 0, 3))
