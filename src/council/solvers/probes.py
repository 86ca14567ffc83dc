"""What a user's code learns without reading a file: that a path exists, or what a listing holds.

A probe is "exists PATH", "lists PATH" or ENVIRONMENT. The probing that Python and libraries do on
their own account is left out, since it would rerun much and tells the user's code nothing.
"""

from __future__ import annotations

import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import FrameType
from typing import Any

ENVIRONMENT = "environment"

_PACKAGE = str(Path(__file__).parents[1]) + os.sep
# These modules probe only for their caller.
_GO_BETWEENS = {"os", "posixpath", "genericpath", "pathlib", "glob", "collections", "copy"}
_BOOKKEEPING = {"__pycache__", ".snakemake", ".git"}


def answer(probe: str, root: Path) -> str:
    """What a probe of a path finds now. A relative path starts at the project's `root`."""
    verb, _, name = probe.partition(" ")
    path = root / name
    try:
        if verb == "exists":
            return "folder" if path.is_dir() else "file" if path.exists() else "missing"
        names = sorted(entry.name for entry in path.iterdir() if not _generated(entry, root))
    except (OSError, ValueError):
        return "missing"
    return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()[:20]


def _generated(path: Path, root: Path) -> bool:
    path = Path(os.path.normpath(path))
    return path.is_relative_to(root / "results") or not _BOOKKEEPING.isdisjoint(path.parts)


class Probes:
    """Gathers in `found` each probe by code from an `own` file, with its answer at that time.

    The working directory is the project's `root`, or a mirror of it.
    """

    def __init__(self, root: Path, own: Callable[[str], bool]) -> None:
        self.found: dict[str, str] = {}
        self._root, self._mirror, self._own = root, Path.cwd(), own
        sys.addaudithook(self._hear)
        for name in ("stat", "lstat", "access"):  # these raise no audit event
            setattr(os, name, self._overheard(getattr(os, name)))
        environ: Any = type(os.environ)
        names = environ.__iter__

        def listed(mapping: object) -> object:
            if self._asked(sys._getframe(1)):
                self.found[ENVIRONMENT] = ""  # the plan knows it, without what a job adds to it
            return names(mapping)

        environ.__iter__ = listed

    def _overheard(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def overheard(path: Any, *arguments: Any, **options: Any) -> Any:
            self._note("exists", path)
            return function(path, *arguments, **options)

        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if function in able:  # shutil looks here
                able.add(overheard)
        return overheard

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("os.listdir", "os.scandir"):
            self._note("lists", arguments[0] or ".")
        elif event == "open" and not arguments[2] & os.O_CREAT:
            self._note("exists", arguments[0])

    def _note(self, verb: str, name: object) -> None:
        if not isinstance(name, str | bytes | os.PathLike):
            return
        if not self._asked(sys._getframe(1).f_back, os.fspath(name)):
            return
        seen = Path(os.fsdecode(name)).absolute()
        homes = (home for home in (self._mirror, self._root) if seen.is_relative_to(home))
        path = next((seen.relative_to(home) for home in homes), seen)
        probe, real = f"{verb} {path}", self._root / path
        if probe in self.found or _generated(real, self._root):
            return
        if verb == "exists" and (seen in self._root.parents or seen in self._mirror.parents):
            return
        if os.path.lexists(real) or not os.path.lexists(seen):  # else it wrote this in the mirror
            self.found[probe] = answer(probe, self._root)

    def _asked(self, frame: FrameType | None, name: str | bytes | None = None) -> bool:
        """Whether the user's code made this call, or gave this very name to a library that did."""
        library = None
        while frame and not self._own(file := frame.f_code.co_filename):
            if file.startswith((_PACKAGE, "<frozen importlib")):
                return False
            if str(frame.f_globals.get("__name__")).partition(".")[0] not in _GO_BETWEENS:
                library = frame
            frame = frame.f_back
        if not (frame and library):
            return bool(frame)
        parameters, _, _, values = inspect.getargvalues(library)
        given = map(values.get, parameters)
        return any(isinstance(each, str | Path) and str(each) == name for each in given)
