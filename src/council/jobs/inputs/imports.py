"""All that Python code imports, found without running it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from council.jobs.files import PACKAGE, digest_bytes
from council.jobs.inputs.digests import Digests
from council.modules import files_along

_DISTRIBUTION = "solver-council"
_RECORDS = ("METADATA", "RECORD", "PKG-INFO")


class ImportFinder:
    def __init__(self, digests: Digests) -> None:
        self.digests = digests
        self._imported = cache(self._find_imported)
        self._environment = cache(self._find_installed)

    def closure(self, roots: Iterable[Path], search: Sequence[Path] = ()) -> frozenset[Path]:
        """The roots and all that they import, looked for in `search` and in the environment.

        An installed distribution appears as its METADATA and RECORD, which hold its version and
        the hashes of its files, together with those of the distributions that it requires.
        """
        found: set[Path] = set()
        pending = list(roots)
        while pending:
            path = pending.pop()
            if path not in found:
                found.add(path)
                pending += self._imported(path, tuple(search))
        return frozenset(found)

    def module(self, name: str, search: Sequence[Path] = ()) -> list[Path]:
        """The files that importing `name` runs first: the module and its packages."""
        homes = [*search, *_homes(name.partition(".")[0])]
        return _module_files(homes, name)

    def distribution(self, package: str) -> list[Path]:
        """The records of the distributions that provide a top-level package."""
        if package == PACKAGE.name:
            return []
        records = []
        for folder in self._installed.get(package, ()):
            records += [Path(folder, name) for name in _RECORDS]
        return records

    def _find_imported(self, path: Path, search: tuple[Path, ...]) -> set[Path]:
        if path.suffix != ".py":
            return set()
        if search and PACKAGE in path.parents:
            return self._imported(path, ())
        found: set[Path] = set()
        for level, name in self.digests.syntax(path).imports:
            if level:
                home = path.joinpath(*[".."] * level).resolve()
                found.update(files_along(home, name))
                found.update(filter(Path.is_file, [home / "__init__.py"]))
                continue
            found.update(_module_files(search, name))
            if name.partition(".")[0] not in sys.stdlib_module_names:
                found.update(self._environment(name))
        return found

    def _find_installed(self, name: str) -> list[Path]:
        package = name.partition(".")[0]
        records = self.distribution(package)
        # An editable install has records, but they say nothing of its files.
        installed = {record.parents[1] for record in records}
        homes = [home for home in _homes(package) if home not in installed]
        return records + _module_files(homes, name)

    @cached_property
    def _installed(self) -> dict[str, list[str]]:
        folders = []
        for entry in sys.path:
            folders += sorted(Path(entry).resolve().glob("*.*-info"))
        state = repr([(str(folder), folder.stat().st_mtime_ns) for folder in folders])
        name = digest_bytes(state.encode())
        return self.digests.remembered(name, lambda: _providers(folders), installed=True)


def _module_files(homes: Iterable[Path], name: str) -> list[Path]:
    files: list[Path] = []
    for home in homes:
        files += files_along(home, name)
    return files


def _homes(package: str) -> list[Path]:
    """The folders in which the environment finds a top-level name."""
    if package == PACKAGE.name:
        return [PACKAGE.parent]
    try:
        spec = find_spec(package)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    if spec.submodule_search_locations:
        return [Path(folder).parent.resolve() for folder in spec.submodule_search_locations]
    if spec.has_location:
        return [Path(str(spec.origin)).parent.resolve()]
    return []


def _providers(folders: Sequence[Path]) -> dict[str, list[str]]:
    """For each top-level package, the record folders of its distributions and their needs."""
    installed: dict[str, Path] = {}
    for folder in folders:
        name = _canonical(folder.stem.partition("-")[0])
        installed.setdefault(name, folder)  # the first on the path is the one that Python finds
    needs = {name: _requirements(folder) for name, folder in installed.items()}
    providers: dict[str, set[str]] = {}
    for name, folder in installed.items():
        records = {str(installed[need]) for need in _with_all_needs(name, needs)}
        for package in _top_level_packages(folder):
            providers.setdefault(package, set()).update(records)
    return {package: sorted(records) for package, records in providers.items()}


def _canonical(requirement: str) -> str:
    """The distribution's name with which the text starts, spelt as PEP 503 has it."""
    name = re.split(r"[^\w.-]", requirement)[0]
    return re.sub(r"[-_.]+", "-", name).lower()


def _requirements(folder: Path) -> list[str]:
    """The distributions that it requires, its extras aside."""
    declared = metadata.PathDistribution(folder).requires or ()
    required = [need for need in declared if not re.search(r"extra\s*==", need)]
    return [_canonical(need) for need in required]


def _with_all_needs(name: str, needs: Mapping[str, Sequence[str]]) -> set[str]:
    """It and what it requires, directly or not, of all that is installed but the council."""
    reached: set[str] = set()
    pending = [name]
    while pending:
        need = pending.pop()
        if need in needs and need not in reached and need != _DISTRIBUTION:
            reached.add(need)
            pending += needs[need]
    return reached


def _top_level_packages(folder: Path) -> set[str]:
    distribution = metadata.PathDistribution(folder)
    listing = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
    return set(re.findall(r"^\w+", listing, re.MULTILINE))
