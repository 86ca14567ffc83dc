"""Which files Python would import, found without running any."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# What is worked out once for an installation, and serves every project, lies with its bytecode.
INSTALLATION_CACHE = PACKAGE / "__pycache__"
TWINS_PREFIX = "twins-"  # of a folder of the twins' compiled code


def bundled_folder(file: Path) -> Path | None:
    """The council's own folder of solvers that holds the file, if one does."""
    if PACKAGE not in file.parents:
        return None
    within = [folder for folder in file.parents if PACKAGE in folder.parents]
    return next((folder for folder in within if folder.name == "solvers"), None)


@cache  # a mutant that raises in every scene asks this of each frame
def is_council_core(file: Path) -> bool:
    """Whether it is the council's own code, and no bundled solver."""
    return PACKAGE in file.parents and bundled_folder(file) is None


def is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """It and every statement in it. They are a tenth of all that `ast.walk` visits."""
    yield node
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for inner in getattr(node, block, ()):
            yield from statements(inner)


def imported_names(tree: ast.Module) -> list[tuple[int, str]]:
    """Each dotted name, wherever its import stands, after the number of its leading dots."""
    found: set[tuple[int, str]] = set()
    for node in statements(tree):
        if isinstance(node, ast.Import):
            found.update((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = f"{node.module}." if node.module else ""
            found.update((node.level, package + alias.name) for alias in node.names)
    return sorted(found)


def files_along(folder: Path, name: str) -> Iterator[Path]:
    """The files that importing a dotted name from `folder` runs: its packages, then the module."""
    for part in name.split("."):
        for ending in ("/__init__.py", ".py", *EXTENSION_SUFFIXES):
            path = folder / (part + ending)
            if path.is_file():
                yield path
        folder = folder / part
        if not folder.is_dir():
            return


def top_folder(file: Path) -> Path:
    """The folder from which `file` is imported: the first above it that is no package."""
    return next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
