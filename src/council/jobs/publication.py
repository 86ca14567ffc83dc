"""The fixed names under results/: copies of stored files, there only while they are current."""

from __future__ import annotations

import filecmp
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from council.jobs.files import RESULTS, write_atomically

MARK = ".published"  # lists our files in a folder, so that no one else's is ever removed


def publish(stored: Path, folder: Path) -> None:
    withdraw(folder)
    names = _names(stored)
    write_atomically(folder / MARK, json.dumps(names).encode())
    for name in names:
        write_atomically(folder / name, (stored / name).read_bytes())


def withdraw_stale(current: Mapping[Path, Path]) -> None:
    """Empty each published folder, unless it equals the stored folder that `current` gives it."""
    marks = (mark for depth in ("", "*/", "tables/*/") for mark in RESULTS.glob(depth + MARK))
    for folder in [mark.parent for mark in marks]:
        stored = current.get(folder)
        names = _names(stored) if stored else []
        if not (stored and names and names == _published(folder) and _same(stored, folder, names)):
            withdraw(folder)


def withdraw(folder: Path) -> None:
    paths = [folder / name for name in _published(folder)]
    for path in [*paths, folder / MARK]:
        path.unlink(missing_ok=True)
    for emptied in sorted({folder, *(path.parent for path in paths)} - {RESULTS}, reverse=True):
        with suppress(OSError):
            emptied.rmdir()


def _names(stored: Path) -> list[str]:
    return sorted(str(path.relative_to(stored)) for path in stored.rglob("*") if path.is_file())


def _published(folder: Path) -> list[str]:
    return json.loads((folder / MARK).read_bytes()) if (folder / MARK).exists() else []


def _same(stored: Path, folder: Path, names: list[str]) -> bool:
    filecmp.clear_cache()
    return filecmp.cmpfiles(stored, folder, names, shallow=False)[0] == names
