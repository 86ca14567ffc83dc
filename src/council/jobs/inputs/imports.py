"""All that Python code imports, found without running it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from council.jobs.files import PACKAGE, digest_bytes
from council.jobs.inputs.digests import Digests
from council.modules import files_along

_DISTRIBUTION = "solver-council"
_RECORDS = ("METADATA", "RECORD", "PKG-INFO")


class Imports:
    def __init__(self, digests: Digests) -> None:
        self.digests = digests
        self._imported, self._environment = cache(self._find_imported), cache(self._find_installed)

    def closure(self, roots: Iterable[Path], search: Sequence[Path] = ()) -> frozenset[Path]:
        """The roots and all that they import, looked for in `search` and in the environment.

        An installed distribution appears as its METADATA and RECORD, which hold its version and
        the hashes of its files, together with those of the distributions that it requires.
        """
        found: set[Path] = set()
        pending = list(roots)
        while pending:
            if (path := pending.pop()) not in found:
                found.add(path)
                pending += self._imported(path, tuple(search))
        return frozenset(found)

    def module(self, name: str, search: Sequence[Path] = ()) -> list[Path]:
        """The files that importing `name` runs first: the module and its packages."""
        homes = [*search, *_homes(name.partition(".")[0])]
        return [path for home in homes for path in files_along(home, name)]

    def distribution(self, package: str) -> list[Path]:
        """The records of the distributions that provide a top-level package."""
        folders = self._installed.get(package, ()) if package != PACKAGE.name else ()
        return [Path(folder, name) for folder in folders for name in _RECORDS]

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
            found.update(file for home in search for file in files_along(home, name))
            if name.partition(".")[0] not in sys.stdlib_module_names:
                found.update(self._environment(name))
        return found

    def _find_installed(self, name: str) -> list[Path]:
        package = name.partition(".")[0]
        records = self.distribution(package)
        # An editable install has records, but they say nothing of its files.
        installed = {record.parents[1] for record in records}
        homes = [home for home in _homes(package) if home not in installed]
        return records + [path for home in homes for path in files_along(home, name)]

    @cached_property
    def _installed(self) -> dict[str, list[str]]:
        entries = (Path(entry).resolve() for entry in sys.path)
        folders = [info for entry in entries for info in sorted(entry.glob("*.*-info"))]
        state = repr([(str(folder), folder.stat().st_mtime_ns) for folder in folders])
        return self.digests.remembered(digest_bytes(state.encode()), lambda: _providers(folders))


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
    places = spec.submodule_search_locations or [str(spec.origin)] * spec.has_location
    return [Path(place).parent.resolve() for place in places]


def _providers(folders: Sequence[Path]) -> dict[str, list[str]]:
    """For each top-level package, the record folders of its distributions and their needs."""

    def canonical(text: str) -> str:
        return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", text)[0]).lower()

    installed = {canonical(f.stem.partition("-")[0]): f for f in reversed(folders)}
    needs = {
        name: [canonical(need) for need in requires if not re.search(r"extra\s*==", need)]
        for name, folder in installed.items()
        for requires in [metadata.PathDistribution(folder).requires or ()]
    }
    providers: dict[str, set[str]] = {}
    for name, folder in installed.items():
        reached: set[str] = set()
        pending = [name]
        while pending:
            if (need := pending.pop()) in installed and need not in reached | {_DISTRIBUTION}:
                reached.add(need)
                pending += needs[need]
        distribution = metadata.PathDistribution(folder)
        listing = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
        for package in set(re.findall(r"^\w+", listing, re.MULTILINE)):
            providers.setdefault(package, set()).update(str(installed[n]) for n in reached)
    return {package: sorted(records) for package, records in providers.items()}
