"""What launched code may ask of its launch."""

from __future__ import annotations

import json
import os
from functools import cache
from pathlib import Path

from council.launcher import confine, notes
from council.launcher.view import View

_HOOKED = "COUNCIL_WRITABLE"  # set where only Python's audit hook confines: the folders it allows
_views: list[View] = []  # the one that this process has entered, if any


def settle(view: View, hooked: list[Path] | None) -> None:
    """For the launched process. `hooked` holds the writable folders, unless the system confines."""
    _views[:] = [view]
    if hooked:
        os.environ[_HOOKED] = json.dumps(list(map(str, hooked)))
    resume()


def resume() -> None:
    """For a Python process that launched code has started, before it runs any of the user's."""
    if not system_confines():
        confine.by_audit_hook(list(map(Path, json.loads(os.environ[_HOOKED]))))
    notes.tell()


def is_launched() -> bool:
    """Whether this is the launched process, or a fork of it."""
    return bool(_views)


def system_confines() -> bool:
    """False where compiled code and other programs could write outside the view."""
    return _HOOKED not in os.environ


@cache
def bar_programs() -> None:
    """For a mutant's process: where a program's writes cannot be refused, it may start none."""
    if not system_confines():
        confine.bar_programs()


def compiled() -> Path:
    """The folder for compiled code, which outlives the launch."""
    return _views[0].cache


def redirect_paths() -> None:
    """Before a build: have the project's absolute path, as in CMake's cache, lead to the view."""
    for view in _views:
        view.redirect_paths()


def adopt() -> None:
    """After the unchanged solver has run: what it changed in the project is to stay so."""
    for view in _changed_views():
        with notes.unwatched():
            view.adopt()


def mend() -> None:
    """After a planted item has run: put back whatever else of the project it changed."""
    for view in _changed_views():
        with notes.unwatched():
            view.mend()


def _changed_views() -> list[View]:
    return [view for view in _views if not view.is_quiet()]
