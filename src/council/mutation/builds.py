"""Open a solver from its own files or from rewritten trees. Only for a forked child."""

from __future__ import annotations

import ast
import fcntl
import hashlib
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from council.contract.card import Card
from council.contract.solver import Solver
from council.launcher.notes import unwatched
from council.modules import TWINS_PREFIX
from council.mutation.isolation import COMPILING, allow
from council.mutation.sources import FileSet, Sources, file_of, resolved
from council.transports.build import source_files
from council.transports.load import open_solver

_KEPT_FOR = 7 * 24 * 3600  # s that compiled code stays unused before it is deleted; a convention
_KEY_LENGTH = 20  # hex digits, in the name of a folder
_TREES: dict[Path, ast.Module] = {}  # that stand for those files in this process


def open_build(
    card: Card,
    sources: Sources,
    trees: dict[Path, ast.Module],
    cache: Path,
    prepare: Callable[[Solver], object],
) -> Solver:
    """The parent with `trees` in place of its files. `prepare` runs it, to make it compile."""
    with importing(card, sources, trees, cache):
        solver = open_solver(card)
        prepare(solver)
    return solver


@contextmanager
def importing(
    card: Card, sources: Sources, trees: dict[Path, ast.Module], cache: Path
) -> Iterator[None]:
    """From now on, `trees` stand for the files. What numba compiles within the block is kept."""
    _import_from(trees)
    with ExitStack() as stack:
        if sources.compiled:
            parts = _key_parts(card, sources, trees)
            stack.enter_context(compiling(cache, parts, sources.text, rewritten=bool(trees)))
        yield


def _key_parts(card: Card, sources: Sources, trees: dict[Path, ast.Module]) -> list[str]:
    """All of the parent that its compiled code depends on."""
    parts = [sources.digest, card.model_dump_json()]
    parts += [ast.dump(tree) for tree in trees.values()]
    with unwatched():
        for path in source_files(card):
            parts.append(hashlib.sha256(path.read_bytes()).hexdigest())
    return parts


@contextmanager
def compiling(
    cache: Path,
    parts: Iterable[str],
    files: Iterable[Path],
    *,
    rewritten: bool = False,
    twins: bool = False,
) -> Iterator[None]:
    """Keep what numba compiles from `files` under a key of `parts`, for one process at a time.

    numba's own index adds the processor's features to that key. The `twins` are no user's code.
    """
    from council.mutation import native

    ours = [Path(module.__file__ or "").read_text("utf-8") for module in (native, native.switch)]
    described = repr([*parts, *ours, *_installed(), sys.version])
    key = hashlib.sha256(described.encode()).hexdigest()[:_KEY_LENGTH]
    folder = cache / (TWINS_PREFIX + key if twins else key)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        allowed = allow(COMPILING)
        fcntl.flock(lock, fcntl.LOCK_EX)
        allow(allowed)
        _prune(cache)
        with native.take_over(FileSet(files), folder, rewritten, plain=twins):
            yield


def _installed() -> list[str]:
    """The name and version of each installed distribution."""
    names: set[str] = set()
    with unwatched():
        for entry in sys.path:
            names.update(record.name for record in Path(entry).glob("*.dist-info"))
    return sorted(names)


def _prune(cache: Path) -> None:
    for lock in cache.glob("*/lock"):
        with suppress(OSError):  # another job may be at it too
            if time.time() - lock.stat().st_mtime > _KEPT_FOR:
                shutil.rmtree(lock.parent)


def _import_from(trees: dict[Path, ast.Module]) -> None:
    """Have Python forget those files, and take them from the trees when they are next imported."""
    _forget(FileSet(trees))
    if trees and not _TREES:
        _patch_loader()
    _TREES.update(trees)


def _patch_loader() -> None:
    plain_get_code = SourceFileLoader.get_code
    plain_source_to_code = SourceFileLoader.source_to_code

    def from_tree(path: str) -> CodeType:
        return compile(_TREES[resolved(path)], path, "exec", dont_inherit=True)

    def get_code(self: SourceFileLoader, name: str) -> CodeType | None:
        if str(self.path) in FileSet(_TREES):
            return from_tree(str(self.path))
        return plain_get_code(self, name)

    def source_to_code(self: Any, data: Any, path: str, **options: Any) -> CodeType:
        if str(path) in FileSet(_TREES):
            return from_tree(str(path))
        return plain_source_to_code(self, data, path, **options)

    # Python's own loader takes the first, and so neither reads nor writes a .pyc. The loader of
    # users' files has a `get_code` of its own, and takes the second.
    loader: Any = SourceFileLoader
    loader.get_code = get_code
    loader.source_to_code = source_to_code


def _forget(files: FileSet) -> None:
    # Most of a process's thousands of modules are ruled out by their names.
    endings = tuple({part for path in files.paths for part in (path.stem, path.parent.name)})
    for name in [name for name in sys.modules if name.endswith(endings)]:
        if file_of(sys.modules[name]) in files:
            del sys.modules[name]
            package, _, attribute = name.rpartition(".")
            if package in sys.modules:
                vars(sys.modules[package]).pop(attribute, None)
