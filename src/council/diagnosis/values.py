"""What the unchanged solver was seen to do: the lines that it ran, and the values that it held."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_LOOKS = 20  # at each function's values as it returns; a convention
_MOST_KEYS = 32  # a larger dict is data, and its keys are no names; a convention
_DEPTH = 2  # of attributes, as in `scene.springs.damping`
MODULE = "<module>"


class Kind(NamedTuple):
    """Values of one kind could have been mistaken for each other."""

    sort: str  # "real", "whole", "truth", or "function"
    shape: tuple[int, ...] = ()


REAL = Kind("real")
WHOLE = Kind("whole")
_SORTS = {"f": "real", "c": "real", "i": "whole", "u": "whole", "b": "truth"}


@dataclass
class Seen:
    lines: Counter[tuple[str, int]] = field(default_factory=Counter)  # runs, by file and line
    later_lines: set[tuple[str, int]] = field(default_factory=set)  # that only a failing scene ran
    # By file and function, the kind of each name, and of each dotted name that it leads to.
    kinds: dict[tuple[str, str], dict[str, Kind]] = field(default_factory=lambda: defaultdict(dict))
    keys: list[tuple[str, ...]] = field(default_factory=list)  # of each small dict that it held
    negative: set[str] = field(default_factory=set)  # the names that held a negative float
    raised: tuple[str, int] | None = None  # the innermost line of the last exception

    def in_scope(self, file: str, functions: tuple[str, ...]) -> dict[str, Kind]:
        names: dict[str, Kind] = {}
        for function in (MODULE, *functions):
            names |= self.kinds.get((file, function), {})
        return names

    @contextmanager
    def watching(self, files: Mapping[str, str]) -> Iterator[None]:
        """`files` gives the name for each path that is watched."""
        looks: Counter[tuple[str, str]] = Counter()
        last_error = None

        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal last_error
            file = files.get(frame.f_code.co_filename)
            if file is None:
                return None
            scope = file, frame.f_code.co_name
            if event == "line":
                self.lines[file, frame.f_lineno] += 1
            elif event == "exception" and argument[1] is not last_error:
                last_error = argument[1]
                self.raised = file, frame.f_lineno
            elif event == "return" and (looks[scope] < _LOOKS or scope[1] == MODULE):
                looks[scope] += 1
                self.kinds[scope] = dict(_kinds(frame.f_locals)) | self.kinds[scope]
                self.negative.update(_negative(frame.f_locals))
                self.keys += [keys for keys in _keys(frame.f_locals) if keys not in self.keys]
            return on_event

        sys.settrace(on_event)
        try:
            yield
        finally:
            sys.settrace(None)


def near(names: dict[str, Kind], kind: Kind) -> list[str]:
    """The plain names of that kind, and the object's own."""
    return [name for name in names if names[name] == kind and "." not in name.removeprefix("self.")]


def _kinds(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Kind]]:
    for name, value in list(values.items()):
        if not name.isidentifier() or name.startswith("__") or (prefix and name.startswith("_")):
            continue
        kind = _kind(value)
        if kind:
            yield prefix + name, kind
        elif prefix.count(".") < _DEPTH and not isinstance(value, ModuleType | type):
            yield from _kinds(getattr(value, "__dict__", {}), f"{prefix}{name}.")


def _negative(values: Mapping[str, Any]) -> list[str]:
    return [name for name, value in values.items() if isinstance(value, float) and value < 0]


def _keys(values: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    """Of the dicts among the values, and among their attributes."""
    for name, value in list(values.items()):
        if name.startswith("__") or isinstance(value, ModuleType | type):
            continue
        for held in (value, *getattr(value, "__dict__", {}).values()):
            if isinstance(held, dict) and len(held) <= _MOST_KEYS:
                yield tuple(key for key in held if isinstance(key, str))


def _kind(value: object) -> Kind | None:
    if isinstance(value, list | tuple) and value:
        first = _kind(value[0])
        return Kind(first.sort, (len(value), *first.shape)) if first else None
    if isinstance(value, np.ndarray | np.generic | int | float | complex):
        array = np.asarray(value)
        sort = _SORTS.get(array.dtype.kind)
        return Kind(sort, array.shape) if sort else None
    if callable(value) and not isinstance(value, type):
        return Kind("function")
    return None
