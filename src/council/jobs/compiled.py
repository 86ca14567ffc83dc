"""The store's cache of numba's code."""

from __future__ import annotations

import pickletools
from collections import deque
from functools import partial
from pathlib import Path

from council.jobs.files import COMPILED
from council.jobs.inputs.digests import Digests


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
