"""What launched Python tells the trace, beyond the paths that the kernel reports.

A note is a test for a path that does not exist. So it reaches the trace from any fork or worker,
and does nothing where there is no trace.
"""

from __future__ import annotations

import importlib.metadata
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum, auto
from importlib.machinery import FileFinder
from types import FrameType
from typing import Any

PREFIX = "/council-note/"

# These list the environment only to find settings whose names the keys know, or to hand it on.
_KNOWN_LISTERS = {"council", "numba", "numpy", "scipy", "subprocess"}
# As they are imported, these may start a program to learn about the machine.
_KNOWN_STARTERS = {"glfw", "mujoco", "numba", "numpy", "scipy", "subprocess"}
_GO_BETWEENS = {"os", "collections", "copy"}


class Note(StrEnum):
    module = auto()  # FOLDER/NAME: an import looked there
    variable = auto()  # NAME: it was asked for
    environment = auto()  # it was listed
    spoilt = auto()  # the machine had a hand in the result
    unwatched = auto()
    watched = auto()


def note(kind: Note, text: str = "") -> None:
    os.access(f"{PREFIX}{kind}/{text}", os.F_OK)


@contextmanager
def unwatched() -> Iterator[None]:
    """For the council's own errands. A program started here is unwatched until it `tell`s."""
    note(Note.unwatched)
    try:
        yield
    finally:
        note(Note.watched)


def tell() -> None:
    """From now on, note this process's imports and the variables that it asks for."""
    # Python lists each folder on its path. Only the names that it then looks for matter.
    finder: Any = FileFinder
    metadata: Any = importlib.metadata
    finder._fill_cache = unwatched()(finder._fill_cache)
    metadata.FastPath.children = unwatched()(metadata.FastPath.children)
    find_spec = finder.find_spec

    def noted(self: FileFinder, name: str, target: object = None) -> object:
        spec = find_spec(self, name, target)
        if name not in sys.stdlib_module_names and not (spec and "-packages" in self.path):
            note(Note.module, f"{self.path}/{name.rpartition('.')[2]}")
        return spec

    finder.find_spec = noted
    popen: Any = subprocess.Popen
    start = popen.__init__

    def started(*arguments: Any, **options: Any) -> None:
        with unwatched() if _importing_a_known_library(sys._getframe(1)) else nullcontext():
            start(*arguments, **options)

    popen.__init__ = started
    os.environ.__class__ = os.environb.__class__ = _Environment
    note(Note.watched)


class _Listed(str):
    """A variable's name that came from a listing, and not from the code."""


class _Environment(os._Environ):
    def __getitem__(self, name: Any) -> Any:
        if isinstance(name, str | bytes) and not isinstance(name, _Listed):
            note(Note.variable, os.fsdecode(name))
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[Any]:
        if _package_of_caller(sys._getframe(1)) not in _KNOWN_LISTERS:
            note(Note.environment)
        return (_Listed(name) if isinstance(name, str) else name for name in super().__iter__())


def _package_of_caller(frame: FrameType | None) -> str:
    while frame:
        if _package(frame) not in _GO_BETWEENS:
            return _package(frame)
        frame = frame.f_back
    return ""


def _importing_a_known_library(frame: FrameType | None) -> bool:
    while frame and _package(frame) in _KNOWN_STARTERS:
        if frame.f_code.co_name == "<module>":
            return True
        frame = frame.f_back
    return False


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
