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
from council.jobs.inputs.imports import Imports
from council.jobs.inputs.mentions import texts_in
from council.jobs.inputs.syntax import C_FAMILY
from council.solvers.build import command_words, program_files, source_files

_SCRIPTS = {".py", ".sh", ".jl", ".js", ".m", ".R"}
_PROGRAM_TEXT = {*C_FAMILY, *_SCRIPTS, ".mk", ".f", ".f90", ".rs", ".go", ".zig", ".java"}
_BUILD_SETTINGS = {"CC", "CXX", "FC", "CPATH", "LIBRARY_PATH", "LDLIBS"}
_BUILD_SETTINGS |= {f"{tool}FLAGS" for tool in ("C", "CPP", "CXX", "F", "LD", "GO", "RUST")}
_INCLUDE = re.compile(rb'^[ \t]*#\s*include\s*["<]([^">\0\n]+)[">]', re.MULTILINE)
_SCRIPT = re.compile(rb"\w[\w./-]*\.(?:py|sh)\b")
_MENTIONS = dict.fromkeys(C_FAMILY, _INCLUDE) | {".sh": _SCRIPT}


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
    if build := _build_words(card):
        roots = roots - set(products(card)) | _build_inputs(build)
    roots = _with_includes({path.resolve() for path in roots}, build)
    search = sorted({Path.cwd(), *(home for path in roots for home in _import_roots(path))})
    files = imports.closure(roots, search)
    return frozenset(path for path in files if not (build and path.suffix == ".so"))


def own_files(card: Card, files: frozenset[Path]) -> frozenset[Path]:
    """Of a solver's files, all but the distributions, compiler and interpreter that it uses."""
    commands = (_build_words(card), command_words(card) if card.command is not None else [])
    tools = _existing(shutil.which(c[0]) or "" for c in commands if c and os.sep not in c[0])
    own = frozenset(path for path in files if not path.parent.name.endswith("-info"))
    return own - tools or own


def solver_texts(card: Card, files: frozenset[Path], imports: Imports) -> frozenset[str]:
    """What may name a solver's files and variables, beside the texts of its Python."""
    programs = _existing(program_files(card))
    texts = set(texts_in(card.options)) | build_variables(card, files, imports)
    for path in own_files(card, files):
        if path.suffix != ".py" and (path.suffix in _PROGRAM_TEXT or path in programs):
            texts.update(imports.texts(path))
    if card.python is None:
        texts |= {"LD_LIBRARY_PATH", "LD_PRELOAD"}
    # A library's settings start with its name, as NUMBA_DISABLE_JIT does.
    records = (path.parent.name for path in files if path.parent.name.endswith("-info"))
    return frozenset(texts | {re.split("[-_]", name)[0].upper() + "_" for name in records})


def build_variables(card: Card, files: Iterable[Path], imports: Imports) -> set[str]:
    """The environment variables that the card's build may read."""
    if not card.build:
        return set()
    recipes = (path for path in files if path.name == "Makefile" or path.suffix in (".mk", ".sh"))
    words = {word for path in recipes for word in imports.texts(path) if word.isidentifier()}
    return _BUILD_SETTINGS | words | set(re.findall(r"\$\{?(\w+)", str(card.build)))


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


def _build_words(card: Card) -> list[str]:
    return card.build.split() if isinstance(card.build, str) else card.build or []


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
