"""The ways to make a scene of point masses simpler, one respect at a time."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from council.contract.particles.card import OperatingPoint
from council.contract.particles.scene import Scene
from council.contract.particles.wire import scene_from_json, to_json
from council.errors import InputError

Data = dict[str, Any]  # a scene as plain values
Place = tuple[str, ...]  # the keys that lead to one of them

FEW_NODES = 8  # up to here, each node is left out in turn; a convention

_BY_NODE: tuple[Place, ...] = (
    ("mass",),
    ("position",),
    ("velocity",),
    ("pinned",),
    ("tethers", "stiffness"),
    ("tethers", "damping"),
    ("contact", "radius"),
)
_SIGNALS_BY_NODE: tuple[Place, ...] = (("force",), ("tethers", "anchor"))
_PAIRED = ("springs", "links")
_TERMS: dict[Place, str] = {
    ("contact", "stiffness"): "without contact",
    ("force", "coefficients"): "without the applied force",
    ("gravity",): "without gravity",
    ("springs", "cubic"): "without the cubic term",
    ("springs", "damping"): "without damping in the springs",
    ("springs", "stiffness"): "without stiffness in the springs",
    ("tethers", "damping"): "without damping in the tethers",
    ("tethers", "stiffness"): "without stiffness in the tethers",
    ("velocity",): "with a start from rest",
}
_SIGNALS: dict[Place, str] = {
    ("force",): "with a constant force",
    ("tethers", "anchor"): "with the anchors held still",
    ("contact", "indenter"): "with the indenters held still",
}


class SceneChange(NamedTuple):
    scene: Scene
    phrase: str
    simpler: bool


def scene_changes(scene: Scene, point: OperatingPoint) -> Iterator[SceneChange]:
    data = to_json(scene)
    for simpler, changes in ((True, _simpler(data)), (False, _less_special(data, point))):
        for changed, phrase in changes:
            if changed != data:
                with suppress(InputError):  # it is no valid scene
                    yield SceneChange(scene_from_json(changed), phrase, simpler)


def _simpler(data: Data) -> Iterator[tuple[Data, str]]:
    for nodes in _fewer_nodes(data):
        yield _on_nodes(data, nodes), ""
    no_rings: Data = {"nodes": [], "stiffness": [], "rest_area": []}
    yield _with(data, ("rings",), no_rings), "without the rings"
    yield from _fewer_pairs(data)
    for place, phrase in _TERMS.items():
        values = _at(data, place)
        if values is not None and np.any(values):
            yield _with(data, place, np.zeros_like(values).tolist()), phrase
    for place, phrase in _SIGNALS.items():
        terms = np.array(_at(data, place)["coefficients"])
        if terms.size and (len(terms) > 1 or terms[:, 1:].any()) and terms.any():
            constant = {"breaks": [0.0], "coefficients": terms[:1, :1].tolist()}
            yield _with(data, place, constant), phrase
    if len(set(data["mass"])) > 1:
        yield _with(data, ("mass",), [max(data["mass"])] * len(data["mass"])), "with equal masses"


def _less_special(data: Data, point: OperatingPoint) -> Iterator[tuple[Data, str]]:
    """A zero may be what the fault needs, or only what is left when the rest was taken away."""
    for part in ("springs", "tethers"):
        for term, other in (("stiffness", "damping"), ("damping", "stiffness")):
            present = np.array(data[part][other]) > 0
            if present.any() and not np.any(data[part][term]):
                usual = (getattr(point, term) * present).tolist()
                yield _with(data, (part, term), usual), f"with {term} in the {part} too"
    if min(data["mass"]) == max(data["mass"]) != 1:
        yield _with(data, ("mass",), [1.0] * len(data["mass"])), "with masses of 1 kg"


def _fewer_nodes(data: Data) -> Iterator[Sequence[int]]:
    count = len(data["mass"])
    nodes = list(range(count))
    if count > 1:
        yield from (nodes[:1], nodes[-1:])
    if count > 2:
        yield from (sorted(pair) for pair in data["springs"]["pairs"][:FEW_NODES])
        yield from (nodes[: count // 2], nodes[count // 2 :])
    if count > FEW_NODES:
        yield from (nodes[: -count // 8], nodes[count // 8 :])
    elif count > 2:
        yield from (nodes[:node] + nodes[node + 1 :] for node in nodes)


def _fewer_pairs(data: Data) -> Iterator[tuple[Data, str]]:
    for part in _PAIRED:
        rows = list(range(len(data[part]["pairs"]))) if part in data else []
        if rows:
            yield _with(data, (part,), _rows(data[part], [])), ""
        if 1 < len(rows) <= 2 * FEW_NODES:
            for row in rows:
                yield _with(data, (part,), _rows(data[part], rows[:row] + rows[row + 1 :])), ""


def _on_nodes(data: Data, nodes: Sequence[int]) -> Data:
    """Those nodes alone, with all that joins only them."""
    number = {node: new for new, node in enumerate(nodes)}
    for place in _BY_NODE:
        values = _at(data, place)
        if values is not None:
            data = _with(data, place, [values[node] for node in nodes])
    for signal in _SIGNALS_BY_NODE:
        place = (*signal, "coefficients")
        data = _with(data, place, np.array(_at(data, place))[:, :, nodes].tolist())
    for part, key in (*((part, "pairs") for part in _PAIRED), ("rings", "nodes")):
        if part not in data:
            continue
        within = [row for row, group in enumerate(data[part][key]) if number.keys() >= set(group)]
        kept = _rows(data[part], within)
        for row, group in enumerate(kept[key]):
            kept[key][row] = [number[node] for node in group]
        data = _with(data, (part,), kept)
    return data


def _rows(columns: Data, rows: Sequence[int]) -> Data:
    kept = {}
    for name, values in columns.items():
        kept[name] = [values[row] for row in rows]
    return kept


def _at(data: Any, place: Place) -> Any:
    for key in place:
        data = data.get(key)
    return data


def _with(data: Data, place: Place, value: Any) -> Data:
    changed = copy.copy(data)
    key, *rest = place
    changed[key] = _with(data[key], tuple(rest), value) if rest else value
    return changed
