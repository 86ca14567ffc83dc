"""A solver in a user's Python files, compiled from source and kept apart from every other."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
import tempfile
import traceback
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import iter_modules
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from council.errors import InputError
from council.launcher.notes import unwatched
from council.modules import is_installed, top_folder

_GIVEN: ContextVar[Any] = ContextVar("given", default=None)
# Users' modules, which `sys.modules` holds only while their solver runs.
USERS_MODULES: weakref.WeakSet[ModuleType] = weakref.WeakSet()


@contextmanager
def given(adapter: Any) -> Iterator[None]:
    """Within this block, that module or that one function stands for a card's `python`."""
    token = _GIVEN.set(adapter)
    try:
        yield
    finally:
        _GIVEN.reset(token)


def open_python(source: str, signature: str, optional: Sequence[str] = ()) -> Any:
    """The adapter in `source`: a file relative to the working directory, or a dotted name.

    It must define the function that `signature` shows, and may define the `optional` ones.
    """
    required = signature.partition("(")[0]
    adapter = _GIVEN.get()
    if adapter is not None:
        return SimpleNamespace(**{required: adapter}) if callable(adapter) else adapter
    if source.startswith("council.") and not source.endswith(".py"):
        return _bundled_adapter(source)
    file = _adapter_file(source)
    folders = [Path.cwd()]
    if file:
        folders = [file.parent, top_folder(file), Path.cwd()]
    imports = SolverImports([str(folder) for folder in dict.fromkeys(folders)])
    module = _import_adapter(source, file, imports)

    if not callable(getattr(module, required, None)):
        raise InputError(f"{source} defines no function `{signature}`; add one")
    names = [name for name in (required, *optional) if hasattr(module, name)]
    functions = {name: imports.bound(getattr(module, name)) for name in names}
    return SimpleNamespace(**functions)


def _adapter_file(source: str) -> Path | None:
    """None for a dotted name."""
    if not source.endswith(".py"):
        return None
    root = Path.cwd()
    file = root / source
    if not file.is_file():
        raise InputError(f"there is no file {source} in {root}; correct `python` on the card")
    return file


def _import_adapter(source: str, file: Path | None, imports: SolverImports) -> ModuleType:
    """Whatever the import raises becomes an error that names the user's line."""
    try:
        with imports.active():
            return imports.load(file) if file else import_module(source)
    except SyntaxError as error:
        raise InputError(f"{error.filename or source}:{error.lineno}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename in imports.files]
        place = f"{own[-1].filename}:{own[-1].lineno}" if own else source
        raise InputError(f"{place}: {type(error).__name__} on import: {error}") from error


def _bundled_adapter(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{name} needs the module {error.name}, which is not installed; "
            "the optional engines come with the council's extra `engines`"
        ) from None


class SolverImports:
    """One solver's own modules and search path. Python sees them only while the solver runs."""

    def __init__(self, folders: list[str]) -> None:
        self.files: set[str] = set()
        self._path = folders + sys.path
        self._modules: dict[str, ModuleType] = {}
        PathFinder.invalidate_caches()
        with unwatched():
            self._names = _own_names(folders)
        self._numba_cache = tempfile.mkdtemp(prefix="council-numba-")
        weakref.finalize(self, shutil.rmtree, self._numba_cache, ignore_errors=True)

    def load(self, file: Path) -> ModuleType:
        parts = file.with_suffix("").relative_to(top_folder(file)).parts
        if len(parts) > 1 and parts[0] in self._names:
            return import_module(".".join(parts).removesuffix(".__init__"))
        name = file.stem if file.stem in self._names else "council_adapter"
        self._names.add(name)
        loader = _FreshLoader(name, str(file), self._numba_cache)
        self.files.add(loader.path)
        spec = spec_from_file_location(name, file, loader=loader)
        assert spec
        module = module_from_spec(spec)
        sys.modules[name] = module
        loader.exec_module(module)
        return module

    def bound(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            with self.active():
                return function(*arguments, **options)

        return call

    @contextmanager
    def active(self) -> Iterator[None]:
        callers_modules = self._take()
        callers_path = sys.path
        sys.modules.update(self._modules)
        sys.path = self._path
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._path = sys.path
            sys.path = callers_path
            self._modules = self._take()
            sys.modules.update(callers_modules)

    def _take(self) -> dict[str, ModuleType]:
        """Remove from `sys.modules` all that stands under this solver's names, and give it."""
        names = self._names & sys.modules.keys()
        packages = tuple(f"{name}." for name in names if _is_package(sys.modules[name]))
        if packages:
            names.update(name for name in list(sys.modules) if name.startswith(packages))
        return {name: sys.modules.pop(name) for name in names}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module as Python would, and claim it if it is the user's."""
        if path is not None and name.partition(".")[0] not in self._names:
            return None
        spec = _find_plainly(name, path, target)
        if spec and _is_users(spec):
            self._names.add(name.partition(".")[0])
            if isinstance(spec.loader, SourceFileLoader):
                self.files.add(spec.loader.path)
                spec.loader = _FreshLoader(name, spec.loader.path, self._numba_cache)
        return spec


def _is_package(module: object) -> bool:
    return "__path__" in getattr(module, "__dict__", ())


def _own_names(folders: list[str]) -> set[str]:
    """The top-level names that are a solver's, even where the caller has imported the like."""
    names = set()
    for found in iter_modules(folders):
        if found.name not in sys.modules or _is_users(sys.modules[found.name].__spec__):
            names.add(found.name)
    return names - {"council"}


def _find_plainly(
    name: str, path: Sequence[str] | None, target: ModuleType | None
) -> ModuleSpec | None:
    """What Python's own finders give."""
    finders = [finder for finder in sys.meta_path if not isinstance(finder, SolverImports)]
    for finder in finders:
        spec = finder.find_spec(name, path, target)
        if spec:
            return spec
    return None


class _FreshLoader(SourceFileLoader):
    """Trusts neither a .pyc nor numba's cache: both go by a file's size and date."""

    def __init__(self, name: str, path: str, numba_cache: str) -> None:
        super().__init__(name, path)
        self._numba_cache = numba_cache

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        USERS_MODULES.add(module)
        before = _cache_numba_in(self._numba_cache)
        try:
            super().exec_module(module)
        finally:
            _cache_numba_in(before)


def _cache_numba_in(folder: str) -> str:
    """Returns the folder that was set before; an empty name is numba's default."""
    before = os.environ.pop("NUMBA_CACHE_DIR", "")
    if folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
    config = sys.modules.get("numba.core.config")
    if config:
        config.reload_config()
    return before


def _is_users(spec: ModuleSpec | None) -> bool:
    """Whether a module comes from neither Python, an installed distribution nor the council."""
    if not spec or spec.name.partition(".")[0] in ("council", "__main__"):
        return False
    places: Sequence[str | None] = [spec.origin]
    if not spec.has_location:  # a namespace package has only folders
        places = spec.submodule_search_locations or []
    paths = [Path(place) for place in places if place]
    return bool(paths) and not any(_is_library(path) for path in paths)


def _is_library(path: Path) -> bool:
    return is_installed(str(path)) or path.is_relative_to(sysconfig.get_path("stdlib"))
