"""A scene of point masses in a phrase, and its numbers in a list."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.words import amount, count, listed

LISTED = 4  # values; more are given as a range. A convention
_DESCRIBED = {"springs", "cubic", "tethers", "force", "area", "contact", "pins"}


def describe(scene: Scene) -> str:
    springs, tethers, features = scene.springs, scene.tethers, scene.features
    parts = []
    if "springs" in features:
        parts.append(_elements(len(springs.pairs), "spring", springs.stiffness, springs.damping))
    if "cubic" in features:
        parts.append("a cubic term")
    if "tethers" in features:
        held = int(np.count_nonzero(tethers.stiffness + tethers.damping))
        anchor = "a fixed anchor" if _is_constant(tethers.anchor) else "a moving anchor"
        parts.append(_elements(held, "tether", tethers.stiffness, tethers.damping, f" to {anchor}"))
    if "force" in features:
        parts.append("a constant force" if _is_constant(scene.force) else "a force that changes")
    if "area" in features:
        parts.append(count(len(scene.rings.nodes), "ring"))
    if "contact" in features:
        parts.append("contact")
    if "pins" in features:
        pins = int(scene.pinned.sum())
        parts.append("a pin" if pins == 1 else count(pins, "pin"))
    parts += sorted(features - _DESCRIBED)
    nodes = len(scene.mass)
    if not parts:
        return "one free node" if nodes == 1 else count(nodes, "free node")
    return f"{'one node' if nodes == 1 else count(nodes, 'node')} with {listed(parts)}"


def _elements(number: int, noun: str, stiffness: Array, damping: Array, end: str = "") -> str:
    remark = end
    if damping.any() and not stiffness.any():
        noun, remark = "damper", f"{end} (no stiffness)"
    elif not damping.any():
        noun = f"undamped {noun}"
    if number > 1:
        return count(number, noun) + remark
    return f"{'an' if noun.startswith('u') else 'a'} {noun}{remark}"


def _is_constant(signal: Signal) -> bool:
    terms = signal.coefficients
    return not terms[:, 1:].any() and bool((terms == terms[0]).all())


def parameters(scene: Scene) -> dict[str, str]:
    springs, tethers, features = scene.springs, scene.tethers, scene.features
    shown = {
        "mass": _values(scene.mass, "kg"),
        "position": _values(scene.position, "m"),
        "velocity": _values(scene.velocity, "m/s"),
    }
    if "springs" in features:
        shown["springs.pairs"] = _values(springs.pairs, "")
        shown["springs.stiffness"] = _values(springs.stiffness, "N/m")
        shown["springs.damping"] = _values(springs.damping, "N·s/m")
        shown["springs.rest_length"] = _values(springs.rest_length, "m")
    if "cubic" in features:
        shown["springs.cubic"] = _values(springs.cubic, "N/m³")
    if "tethers" in features:
        shown["tethers.stiffness"] = _values(tethers.stiffness, "N/m")
        shown["tethers.damping"] = _values(tethers.damping, "N·s/m")
        shown["tethers.anchor"] = _signal(tethers.anchor, "m")
    if "force" in features:
        shown["force"] = _signal(scene.force, "N")
    if "area" in features:
        shown["rings.stiffness"] = _values(scene.rings.stiffness, "N/m³")
        shown["rings.rest_area"] = _values(scene.rings.rest_area, "m²")
    if "contact" in features:
        shown["contact.stiffness"] = amount(scene.contact.stiffness, "N/m")
        shown["contact.radius"] = _values(scene.contact.radius, "m")
    return shown


def _signal(signal: Signal, unit: str) -> str:
    start = _values(signal(0.0), unit)
    if _is_constant(signal):
        return start
    return f"{start} at the start, changing by {_values(signal.rate(0.0), f'{unit}/s')}"


def _values(values: np.ndarray, unit: str) -> str:
    if len(values) > LISTED:
        text = f"{len(values):,} of them, from {values.min():.4g} to {values.max():.4g}"
    elif values.ndim == 1:
        text = ", ".join(f"{value:z.4g}" for value in values)
    else:
        text = ", ".join(f"({_values(row, '')})" for row in values)
    return f"{text} {unit}".strip()
