"""The files that a solver's results depend on, as far as its card and its code tell."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from council.contract.card import Card, Feature
from council.errors import InputError
from council.jobs.imports import Imports
from council.solvers.build import command_words, program_files, source_files

_C_FAMILY = {".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".hxx", ".inc"}
_PROGRAM_TEXT = {*_C_FAMILY, ".py", ".sh", ".mk", ".f", ".f90", ".rs", ".go", ".zig", ".java"}
_INCLUDE = re.compile(rb'^[ \t]*#\s*include\s*["<]([^">\0\n]+)[">]', re.MULTILINE)
_SCRIPT = re.compile(rb"\w[\w./-]*\.(?:py|sh)\b")
_MENTIONS = dict.fromkeys(_C_FAMILY, _INCLUDE) | {".sh": _SCRIPT}


def solver_files(card: Card, imports: Imports) -> frozenset[Path]:
    """Its adapter or program, its declared sources, and all that those import or include.

    What the card builds is left out: the sources, the compiler and the command stand for it.
    """
    roots = {*_adapter(card, imports), *program_files(card)}
    roots.update(*feature_files(card, imports).values())
    with suppress(InputError):  # the solver's jobs report it, and the other solvers go on
        roots.update(source_files(card))
    words = command_words(card) if card.command is not None else []
    roots |= _existing(word.partition("=")[2] for word in words)
    if "-m" in words[:-1]:
        roots.update(imports.module(f"{words[words.index('-m') + 1]}.__main__", [Path.cwd()]))
    build = card.build.split() if isinstance(card.build, str) else card.build or []
    if build:
        roots = roots - set(products(card)) | _build_inputs(build)
    roots = _with_includes({path.resolve() for path in roots}, build)
    search = sorted({Path.cwd(), *(home for path in roots for home in _import_roots(path))})
    files = imports.closure(roots, search)
    return frozenset(path for path in files if not (build and path.suffix == ".so"))


def feature_files(card: Card, imports: Imports) -> dict[Feature, set[Path]]:
    """The card names them relative to its adapter's folder."""
    adapter = _adapter(card, imports)
    folder = adapter[-1].parent if adapter else Path.cwd()
    return {
        feature: {(folder / name).resolve() for name in names}
        for feature, names in card.feature_files.items()
    }


def unused_files(card: Card, features: Iterable[Feature], imports: Imports) -> frozenset[Path]:
    """The files that, by the card, serve only features other than these."""
    files = feature_files(card, imports)
    return frozenset().union(*files.values()).difference(*(files.get(f, ()) for f in features))


def products(card: Card) -> list[Path]:
    """What a build is taken to make: the library, or the command's files less its scripts."""
    return [path for path in program_files(card) if path.suffix not in _PROGRAM_TEXT]


def _adapter(card: Card, imports: Imports) -> list[Path]:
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
    return [path.parent, next(up for up in path.parents if not (up / "__init__.py").is_file())]


def _build_inputs(words: list[str]) -> set[Path]:
    names = [word for word in words if Path(word).suffix in _PROGRAM_TEXT]
    names += [shutil.which(words[0]) or words[0], "Makefile" * ("make" in words)]
    return _existing(names)


def _with_includes(roots: set[Path], build: list[str]) -> set[Path]:
    folders = [Path(word.removeprefix("-I")) for word in (".", *build)]
    found: set[Path] = set()
    pending = list(roots)
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            if path.suffix in _MENTIONS and path.is_file():
                names = map(os.fsdecode, _MENTIONS[path.suffix].findall(path.read_bytes()))
                pending += _existing(f / n for n in names for f in (path.parent, *folders))
    return found


def _existing(names: Iterable[str | Path]) -> set[Path]:
    # Path.is_file raises on a word too long to be a name.
    return {Path(name).resolve() for name in names if os.path.isfile(name)}  # noqa: PTH113
