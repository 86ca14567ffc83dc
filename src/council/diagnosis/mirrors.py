"""A statement as it would read for another axis, or for the opposite wall."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from council.diagnosis.scope import Scope

Pairs = Sequence[tuple[str, str]]

_AXES: Pairs = (("x", "y"), ("X", "Y"))
_ENDS: Pairs = (
    ("left", "right"),
    ("lower", "upper"),
    ("sub", "sup"),
    ("below", "above"),
    ("low", "high"),
    ("lo", "hi"),
    ("west", "east"),
    ("south", "north"),
    ("bottom", "top"),
    ("first", "last"),
)
_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")  # with its attributes
_END_INDEX = re.compile(r"(?<=[\[ ])-?\d(?=[\],])")
_SIDE = re.compile(r"(?<='\w)[-+](?=')")


def mirror_images(node: ast.stmt, scope: Scope) -> Iterator[str]:
    """Each differs from the statement."""
    text = ast.unparse(node)
    across = _renamed(text, _AXES, scope)
    opposite = _renamed(text, _ENDS, scope)
    opposite = _END_INDEX.sub(lambda index: str(-1 - int(index[0])), opposite)
    opposite = _SIDE.sub(lambda sign: "+" if sign[0] == "-" else "-", opposite)
    images = across, _renamed(across, [("i", "j")], scope), opposite
    return (image for image in dict.fromkeys(images) if image != text)


def are_opposite(one: str, other: str) -> bool:
    return any(one.replace(*pair) == other or other.replace(*pair) == one for pair in _ENDS)


def _renamed(text: str, pairs: Pairs, scope: Scope) -> str:
    """A name is changed only into one that exists, and is of its kind but for the shape."""

    def twin(match: re.Match[str]) -> str:
        name = match[0]
        while name and name not in scope.names:  # as a method is not
            name = name.rpartition(".")[0]
        owner, dot, last = name.rpartition(".")
        for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
            changed = owner + dot + last.replace(one, other)
            if changed != name and changed in scope.names:
                return changed + match[0].removeprefix(name)
        return match[0]

    return _NAME.sub(twin, text)
