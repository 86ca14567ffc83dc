"""The store's cache of numba's code."""

from __future__ import annotations

import fcntl
import pickletools
import shutil
import uuid
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path

from council.jobs.files import COMPILED
from council.jobs.inputs.digests import Digests
from council.modules import INSTALLATION_CACHE, TWINS_PREFIX


def borrow_twins() -> None:
    """Spare a project the compile of the twins, if another has done it."""
    _copy_twins(INSTALLATION_CACHE, COMPILED)


def keep_twins() -> None:
    """For the installation, where no launched code can write."""
    if INSTALLATION_CACHE.is_dir():
        _copy_twins(COMPILED, INSTALLATION_CACHE)


def _copy_twins(source: Path, target: Path) -> None:
    """A folder's name is its key. Each is copied whole, and not while a job compiles into it."""
    for folder in source.glob(f"{TWINS_PREFIX}*"):
        if (target / folder.name).exists() or not any(folder.rglob("*.nbc")):
            continue
        unfinished = target / f".{uuid.uuid4().hex}.partial"
        with suppress(OSError), (folder / "lock").open() as lock:  # the target may be read-only
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            shutil.copytree(folder, unfinished, copy_function=shutil.copyfile)
            unfinished.rename(target / folder.name)
        shutil.rmtree(unfinished, ignore_errors=True)


def discard_damaged(digests: Digests) -> None:
    """numba would raise on a file that is cut short, and never write it anew."""
    for path in COMPILED.rglob("*.nb[ic]"):
        if digests.of_content(str(path), "pickles", partial(_state, path)) != "whole":
            path.unlink(missing_ok=True)


def _state(path: Path) -> str:
    pickles = 2 if path.suffix == ".nbi" else 1  # an index starts with numba's version
    try:
        with path.open("rb") as file:
            for _ in range(pickles):
                deque(pickletools.genops(file), maxlen=0)
    except (OSError, ValueError):
        return "damaged"
    return "whole"
