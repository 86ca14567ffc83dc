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
from council.mutation.isolation import COMPILING, allow
from council.mutation.sources import Sources, resolved
from council.transports.build import source_files
from council.transports.load import open_solver

_KEPT_FOR = 7 * 24 * 3600  # s that compiled code stays unused before it is deleted


def open_build(
    card: Card,
    sources: Sources,
    trees: dict[Path, ast.Module],
    cache: Path,
    warm: Callable[[Solver], object],
) -> Solver:
    """The solver with `trees` in place of its files. `warm` runs it once, to make it compile."""
    _import_from(trees)
    with ExitStack() as stack:
        if sources.compiled:
            with unwatched():
                declared = [
                    hashlib.sha256(path.read_bytes()).hexdigest() for path in source_files(card)
                ]
            parts = [sources.digest, card.model_dump_json(), *map(ast.dump, trees.values())]
            stack.enter_context(compiling(cache, parts + declared, sources.text, bool(trees)))
        solver = open_solver(card)
        warm(solver)
    return solver


@contextmanager
def compiling(
    cache: Path, parts: Iterable[str], files: Iterable[Path], rewritten: bool = False
) -> Iterator[None]:
    """Keep what numba compiles from `files` under a key of `parts`, for one process at a time.

    numba's own index adds the processor's features to that key.
    """
    from council.mutation import native

    ours = [Path(module.__file__ or "").read_text("utf-8") for module in (native, native.switch)]
    with unwatched():
        records = {info.name for entry in sys.path for info in Path(entry).glob("*.dist-info")}
    installed = sorted(records)
    key = hashlib.sha256(repr([*parts, *ours, *installed, sys.version]).encode()).hexdigest()[:20]
    folder = cache / key
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        allowed = allow(COMPILING)
        fcntl.flock(lock, fcntl.LOCK_EX)
        allow(allowed)
        _prune(cache)
        with native.take_over(set(files), folder, rewritten):
            yield


def _prune(cache: Path) -> None:
    for lock in cache.glob("*/lock"):
        with suppress(OSError):  # another job may be at it too
            if time.time() - lock.stat().st_mtime > _KEPT_FOR:
                shutil.rmtree(lock.parent)


def _import_from(trees: dict[Path, ast.Module]) -> None:
    """Have Python forget those files, and take them from the trees when they are next imported."""
    names = {path.name for path in trees}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if hasattr(module, "__dict__") else None
        if file and file.rpartition("/")[2] in names and resolved(file) in trees:
            del sys.modules[name]
            package, _, attribute = name.rpartition(".")
            if package in sys.modules:
                vars(sys.modules[package]).pop(attribute, None)
    get_code, source_to_code = SourceFileLoader.get_code, SourceFileLoader.source_to_code

    def rewritten(path: str) -> CodeType | None:
        tree = trees.get(resolved(path)) if Path(path).name in names else None
        return compile(tree, path, "exec", dont_inherit=True) if tree else None

    def from_source(self: Any, data: Any, path: str, **options: Any) -> CodeType:
        return rewritten(path) or source_to_code(self, data, path, **options)

    # The first passes by the .pyc files, so none is read or written. Users' files take the second.
    loader: Any = SourceFileLoader
    loader.get_code = lambda self, name: rewritten(self.path) or get_code(self, name)
    loader.source_to_code = from_source
