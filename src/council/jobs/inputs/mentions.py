"""The files that code names in its text.

No ledger sees a file that compiled code or a subprocess opens, tests for or lists. But code can
seldom reach one without naming it, its folder or its pattern.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from glob import glob
from pathlib import Path

from council.jobs.files import RESULTS

_OUTPUTS = (".log", ".out", ".pyc", ".o", ".a", ".d", ".mod")
# Beyond the project a named file is as likely to be written, so only these kinds count.
_READ_NATIVELY = (".h5", ".hdf5", ".nc", ".parquet", ".db", ".sqlite", ".xml", ".urdf", ".mjb")
_PATH = re.compile(r"[^\0]*[/.][^\0]*|[^*?\0]*")  # a pattern with no dot or slash is just a message
_DEPTH = 3  # of folders whose names stand in separate pieces of text


def mentioned(texts: Collection[str], homes: Iterable[Path]) -> set[Path]:
    """What the texts name from these homes, or from the folders that they name in turn."""
    found: set[Path] = set()
    folders = set(homes)
    for _ in range(_DEPTH):
        new = {path for folder in folders for name in texts for path in _matches(folder, name)}
        folders = {path for path in new - found if path.is_dir()}
        found |= new
    return found


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def _matches(folder: Path, name: str) -> Iterator[Path]:
    # A placeholder of a format string stands for anything. Path.glob refuses absolute patterns.
    pattern = re.sub(r"\{[^{}]*\}|%\d*[sd]", "*", name)
    if not (re.search(r"\w", pattern) and _PATH.fullmatch(pattern)):
        return
    inside = not pattern.startswith(("/", ".."))
    for match in glob(pattern, root_dir=folder, recursive=inside):  # noqa: PTH207
        path = Path(os.path.normpath(folder / match))
        if Path.cwd() in path.parents and not path.is_relative_to(RESULTS.absolute()):
            if path.suffix not in _OUTPUTS and "__pycache__" not in path.parts:
                yield path
        elif path.suffix in _READ_NATIVELY and path.name != "junit.xml":
            yield path
