"""Files that a job was seen to read, though no import or card names them.

Each is entered with its digest at first sight, and joins a key only once it differs from that. So
finding one reruns nothing, an edit of it reruns its readers, and a revert is free.
"""

from __future__ import annotations

import json
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.util import source_from_cache
from pathlib import Path

from council.jobs.files import PACKAGE, RESULTS, located, locked, portable, write_atomically
from council.jobs.imports import Imports

UNSETTLED = "unsettled"  # equals no digest, so the next run starts afresh

_NAME = "read.json"
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/var/cache")
_CACHES = (".nbc", ".nbi", ".lock", ".partial")


def entries(folder: Path) -> dict[Path, str]:
    """The files in a folder's ledger, with their first digests."""
    if not (folder / _NAME).exists():
        return {}
    return {
        located(name): first for name, first in json.loads((folder / _NAME).read_bytes()).items()
    }


def enter(folder: Path, digests: dict[Path, str]) -> list[Path]:
    """Add files to the ledger. Returns those that another job saw with other content."""
    with locked(folder):
        known = digests | entries(folder)
        text = json.dumps({portable(path): first for path, first in known.items()}, indent=1)
        write_atomically(folder / _NAME, text.encode())
    return [path for path, digest in digests.items() if known[path] not in (digest, UNSETTLED)]


def watch_reads() -> set[Path]:
    """A set that gathers the files which this process opens for reading from now on."""
    seen: set[Path] = set()
    copying = False

    def hear(event: str, arguments: tuple) -> None:
        nonlocal copying
        if event == "shutil.copyfile":  # into a solver's scratch directory, which reads for itself
            copying = True
        elif event == "open" and isinstance(arguments[0], str | os.PathLike):
            if not copying and arguments[2] & os.O_ACCMODE == os.O_RDONLY:
                seen.add(Path(arguments[0]).absolute())
            copying = False

    sys.addaudithook(hear)
    return seen


def dependencies(read: Iterable[Path], imports: Imports) -> Iterator[Path]:
    """Of the files that were read, those whose edit could change a result."""
    installed = [Path(p).resolve() for p in (*site.getsitepackages(), site.getusersitepackages())]
    ignored = [Path(sysconfig.get_path("stdlib")).resolve(), RESULTS.resolve()]
    for opened in {Path(os.path.normpath(name)) for name in read}:
        if opened.parent.name == "__pycache__":
            if opened.suffix != ".pyc" or opened.name.count(".") != 2:
                continue
            opened = Path(source_from_cache(str(opened)))
        path = opened.resolve()
        site_folder = next((folder for folder in installed if folder in path.parents), None)
        if site_folder and PACKAGE not in path.parents:
            package = path.relative_to(site_folder).parts[0]
            yield from imports.distribution(package.removesuffix(".py").partition(".cpython")[0])
        elif not any(folder in path.parents for folder in ignored) and _is_input(path):
            # By the name that was opened, so that a link which is pointed elsewhere is seen.
            yield path if PACKAGE in path.parents or not opened.exists() else opened


def _is_input(path: Path) -> bool:
    if path.suffix in _CACHES or path.is_dir() or not path.parent.is_dir():
        return False
    if Path.cwd() in path.parents or PACKAGE in path.parents:
        return True
    hidden = any(part.startswith(".") for part in path.parts)
    return path.exists() and not hidden and not any(map(path.is_relative_to, _SYSTEM))
