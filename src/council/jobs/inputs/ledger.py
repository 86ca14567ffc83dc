"""The files, variables and probes that a job was seen to use, though nothing else names them.

Each is entered with its digest at first sight, and joins a key only once it differs from that. So
finding one reruns nothing, an edit of it reruns its readers, and a revert is free.
"""

from __future__ import annotations

import json
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import source_from_cache
from pathlib import Path

from council.jobs.files import PACKAGE, STORE, located, locked, portable, write_atomically
from council.jobs.inputs import variables
from council.jobs.inputs.imports import Imports
from council.solvers.probes import ENVIRONMENT

UNSETTLED = "unsettled"  # equals no digest, so the next run starts afresh

_FILES, _VARIABLES, _PROBES = "read.json", "variables.json", "probes.json"
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/var/cache")
_CACHES = (".nbc", ".nbi", ".lock", ".partial")


def files(folder: Path) -> dict[Path, str]:
    """The files in a folder's ledger, with their first digests."""
    return {located(name): first for name, first in _read(folder / _FILES).items()}


def enter_files(folder: Path, digests: dict[Path, str]) -> list[Path]:
    """Returns those that another job saw with other content."""
    known = _add(folder / _FILES, {portable(path): digest for path, digest in digests.items()})
    return [path for path, now in digests.items() if known[portable(path)] not in (now, UNSETTLED)]


def enter_variables(folder: Path, names: Iterable[str]) -> None:
    if digests := variables.digests(names):
        _add(folder / _VARIABLES, digests)


def changed_variables(folder: Path) -> dict[str, str]:
    """The digests of those that differ from their first."""
    first = _read(folder / _VARIABLES)
    return dict(variables.digests(first).items() - first.items())


def probes(folder: Path) -> dict[str, str]:
    """The probes in a folder's ledger, with their first answers."""
    return _read(folder / _PROBES)


def enter_probes(folder: Path, found: dict[str, str], expected: Mapping[str, str]) -> bool:
    """Whether each found what the job's key takes it to have found."""
    if ENVIRONMENT in found:
        found = found | {ENVIRONMENT: expected[ENVIRONMENT]}
    return not found or found.items() <= {**_add(folder / _PROBES, found), **expected}.items()


def _read(ledger: Path) -> dict[str, str]:
    return json.loads(ledger.read_bytes()) if ledger.exists() else {}


def _add(ledger: Path, digests: dict[str, str]) -> dict[str, str]:
    with locked(ledger.parent):
        known = digests | _read(ledger)
        write_atomically(ledger, json.dumps(known, indent=1).encode())
    return known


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
    installed = [os.path.realpath(p) for p in (*site.getsitepackages(), site.getusersitepackages())]
    ignored = [os.path.realpath(p) for p in (sysconfig.get_path("stdlib"), STORE)]
    packages = set()
    for opened in {Path(os.path.normpath(name)) for name in read}:
        if opened.parent.name == "__pycache__":
            if opened.suffix != ".pyc" or opened.name.count(".") != 2:
                continue
            opened = Path(source_from_cache(str(opened)))
        real = os.path.realpath(opened)
        ours = _within(real, [str(PACKAGE)])
        if not ours and (inner := _within(real, installed)):
            packages.add(inner.partition(os.sep)[0].removesuffix(".py").partition(".cpython")[0])
        elif (ours or not _within(real, ignored)) and _is_input(Path(real)):
            # By the name that was opened, so that a link which is pointed elsewhere is seen.
            yield Path(real) if ours or not opened.exists() else opened
    for package in packages:
        yield from imports.distribution(package)


def _within(path: str, folders: Iterable[str]) -> str:
    """The rest of the path below a folder that holds it. Far quicker than `Path.parents`."""
    return next((path[len(f) + 1 :] for f in folders if path.startswith(f + os.sep)), "")


def _is_input(path: Path) -> bool:
    if path.suffix in _CACHES or path.is_dir() or not path.parent.is_dir():
        return False
    if Path.cwd() in path.parents or PACKAGE in path.parents:
        return True
    cached = any(part.startswith(".") for part in path.parts) and "cache" in str(path).lower()
    return path.exists() and not cached and not any(map(path.is_relative_to, _SYSTEM))
