"""The files that a solver's card names, and the Python that those import."""

from __future__ import annotations

from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from council.contract.card import Card
from council.errors import InputError
from council.jobs.inputs.imports import ImportFinder
from council.modules import top_folder
from council.transports.build import program_files, source_files


def solver_files(card: Card, imports: ImportFinder) -> frozenset[Path]:
    """What the card builds is left out: the build's own job stands for it."""
    roots = set(_adapter(card, imports))
    roots.update(*feature_files(card, imports).values())
    if not card.build:
        roots.update(program_files(card))
    with suppress(InputError):  # the solver's jobs report it, and the other solvers go on
        roots.update(source_files(card))
    roots = {path.resolve() for path in roots}
    search = {Path.cwd()}
    for path in roots:
        search.update(_import_roots(path))
    return imports.closure(roots, sorted(search))


def own_files(files: frozenset[Path]) -> frozenset[Path]:
    """Of a solver's files, all but the distributions that it uses."""
    return frozenset(path for path in files if not path.parent.name.endswith("-info")) or files


def feature_files(card: Card, imports: ImportFinder) -> dict[str, set[Path]]:
    """The card names them relative to its adapter's folder."""
    adapter = _adapter(card, imports)
    folder = adapter[-1].parent if adapter else Path.cwd()
    files: dict[str, set[Path]] = {}
    for feature, names in card.feature_files.items():
        files[feature] = {(folder / name).resolve() for name in names}
    return files


def unused_files(card: Card, without: Set[str], imports: ImportFinder) -> frozenset[Path]:
    """The files that, by the card, serve only the features in `without`."""
    used, unused = set(), set()
    for feature, files in feature_files(card, imports).items():
        if feature in without:
            unused |= files
        else:
            used |= files
    return frozenset(unused - used)


def _adapter(card: Card, imports: ImportFinder) -> list[Path]:
    if card.python is None:
        return []
    if card.python.endswith(".py"):
        return [Path(card.python).resolve()]
    package = card.python.partition(".")[0]
    return imports.distribution(package) + imports.module(card.python, [Path.cwd()])


def _import_roots(path: Path) -> list[Path]:
    """A script's folder, and the first above it that is no package."""
    if path.suffix != ".py":
        return []
    return [path.parent, top_folder(path)]
