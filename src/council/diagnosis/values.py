"""What the unchanged solver was seen to do: the lines that it ran, and the values that it held."""

from __future__ import annotations

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_LOOKS = 20  # at each function's values as it returns, and at each expression; a convention
_MOST_KEYS = 32  # a larger dict is data, and its keys are no names; a convention
_DEPTH = 3  # of attributes, as in `self.scene.springs.damping`
MODULE = "<module>"

Where = tuple[str, str]  # a file, and the name of a function in it


class Kind(NamedTuple):
    """Values of one kind could have been mistaken for each other."""

    sort: str  # "real", "whole", "truth", "function", or the name of a class
    shape: tuple[int, ...] = ()


REAL = Kind("real")
WHOLE = Kind("whole")
FUNCTION = Kind("function")
_SORTS = {"f": "real", "c": "real", "i": "whole", "u": "whole", "b": "truth"}
Kinds = dict[str, Kind]


@dataclass
class Seen:
    lines: Counter[tuple[str, int]] = field(default_factory=Counter)  # runs, by file and line
    later_lines: set[tuple[str, int]] = field(default_factory=set)  # that only a failing scene ran
    # Of each name, and of each dotted name that it leads to.
    names: dict[Where, Kinds] = field(default_factory=lambda: defaultdict(dict))
    expressions: dict[Where, Kinds] = field(default_factory=lambda: defaultdict(dict))
    keys: list[tuple[str, ...]] = field(default_factory=list)  # of each small dict that it held
    negative: set[str] = field(default_factory=set)  # the texts that stood for a negative float
    nonzero: set[str] = field(default_factory=set)  # the names that held more than zeros
    directions: set[str] = field(default_factory=set)  # the names that held unit vectors
    # For an object that was called, its other methods that take the same arguments.
    methods: dict[str, list[str]] = field(default_factory=dict)
    raised: tuple[str, int] | None = None  # the innermost line of the last exception
    _looks: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def note(self, file: str, function: str, text: str, value: Any) -> Any:
        """The `value` of the expression with that text, which is handed back."""
        self._looks[file, function, text] += 1
        if self._looks[file, function, text] <= _LOOKS:
            kind = _kind(value)
            if kind:
                self.expressions[file, function].setdefault(text, kind)
            if isinstance(value, float) and value < 0:
                self.negative.add(text)
            if kind == FUNCTION and text not in self.methods:
                self.methods[text] = _methods_like(value)
        return value

    @contextmanager
    def watching(self, files: Mapping[str, str]) -> Iterator[None]:
        """`files` gives the name for each path that is watched."""
        last_error = None

        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal last_error
            file = files.get(frame.f_code.co_filename)
            if file is None:
                return None
            if event == "line":
                self.lines[file, frame.f_lineno] += 1
            elif event == "exception" and argument[1] is not last_error:
                last_error = argument[1]
                self.raised = file, frame.f_lineno
            elif event == "return":
                self._look((file, frame.f_code.co_name), frame)
            return on_event

        sys.settrace(on_event)
        try:
            yield
        finally:
            sys.settrace(None)

    def _look(self, where: Where, frame: FrameType) -> None:
        self._looks[where] += 1
        if self._looks[where] > _LOOKS and where[1] != MODULE:
            return
        for name, value in _named(frame.f_locals):
            kind = _kind(value)
            if kind is None:
                continue
            self.names[where].setdefault(name, kind)
            if not isinstance(value, np.ndarray | np.generic | int | float) or np.any(value):
                self.nonzero.add(name)
            if _is_direction(value):
                self.directions.add(name)
            if isinstance(value, dict) and len(value) <= _MOST_KEYS:
                keys = tuple(key for key in value if isinstance(key, str))
                if keys not in self.keys:
                    self.keys.append(keys)


def _named(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """With their attributes. Only an object's own methods see its private ones."""
    hidden = "__" if prefix in ("", "self.") else "_"
    for name, value in list(values.items()):
        is_plain = isinstance(name, str) and name.isidentifier() and not name.startswith(hidden)
        if not is_plain or isinstance(value, ModuleType | type):
            continue
        yield prefix + name, value
        if prefix.count(".") < _DEPTH and not callable(value):
            yield from _named(getattr(value, "__dict__", {}), f"{prefix}{name}.")


def _kind(value: object) -> Kind | None:
    if isinstance(value, list | tuple) and value:
        first = _kind(value[0])
        return Kind(first.sort, (len(value), *first.shape)) if first else None
    if isinstance(value, np.ndarray | np.generic | int | float | complex):
        array = np.asarray(value)
        sort = _SORTS.get(array.dtype.kind)
        return Kind(sort, array.shape) if sort else None
    if value is None or isinstance(value, ModuleType | type):
        return None
    return FUNCTION if callable(value) else Kind(type(value).__name__)


def _is_direction(value: object) -> bool:
    if not (isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size):
        return False
    return value.shape[-1:] in ((2,), (3,)) and np.allclose((value**2).sum(axis=-1), 1)


def _methods_like(called: Callable[..., Any]) -> list[str]:
    names = []
    own = inspect.getattr_static(type(called), "__call__", None)
    for name, method in vars(type(called)).items():
        if inspect.isfunction(own) and inspect.isfunction(method) and not name.startswith("_"):
            with suppress(ValueError):
                if _arguments(method) == _arguments(own):
                    names.append(name)
    return names


def _arguments(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)
