"""The parent's own Python files, and their trees with one edit made or with every site switched."""

from __future__ import annotations

import ast
import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from council.contract.card import Card
from council.modules import PACKAGE, bundled_folder, files_along, imported_names, top_folder
from council.mutation import switch
from council.mutation.operators import OPERANDS
from council.mutation.shards import late_feature
from council.mutation.sites import Site, Visit, Walk, after_docstring

if TYPE_CHECKING:
    from council.mutation.power import Survivor

# Rewritten code knows the switch's functions by names that cannot clash with the user's.
_HIDDEN = {name: f"__{name}__" for name in ("site", "tick", *switch.HELPERS)}
_ALIASES = ", ".join(f"{name} as {hidden}" for name, hidden in _HIDDEN.items())
_PRELUDE = f"from {switch.__name__} import {_ALIASES}"
# Libraries that change files only through Python's own calls.
_AUDITED = {"council", "llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names} - {
    *("ctypes", "dbm", "importlib", "multiprocessing", "pty", "runpy", "shelve", "subprocess"),
}


class SiteInFile(NamedTuple):
    file: str
    site: Site

    @property
    def place(self) -> str:
        return _place(self.file, self.site)


@dataclass(frozen=True)
class Mutant:
    file: str
    site: Site
    edit: int  # its position among the site's edits
    size: float | None = None  # the rung of a ladder

    @property
    def factor(self) -> float:
        return 1 + (self.size or 0)

    @property
    def family(self) -> str:
        return self.site.choice.edits[self.edit].family

    @property
    def place(self) -> str:
        return _place(self.file, self.site)

    @property
    def id(self) -> str:
        if self.size:
            return f"{self.place}:{self.edit}@{self.size:g}"
        return f"{self.place}:{self.edit}"

    @property
    def diff(self) -> str:
        return self.site.diff(_filled(self, self.site, {}))


class Sources:
    """One reading of the files. A library or a command has none."""

    def __init__(self, card: Card) -> None:
        self.text: dict[Path, bytes] = {}
        self._packages: dict[Path, set[str]] = {}  # that each file imports
        self.libraries: set[str] = set()  # the packages among those that are not its own
        self._along = cache(_python_along)

        adapter = self._find_adapter(card.python)
        folder = Path.cwd()
        self.batches = False
        if adapter:
            folder = adapter.parent
            self._read_from(adapter)
            self.batches = b"simulate_batch" in self.text.get(adapter, b"")
        self.compiled = any("numba" in names for names in self._packages.values())

        # A file that imports llvmlite builds or stores machine code, and holds no arithmetic.
        editable = sorted(path for path in self.text if "llvmlite" not in self._packages[path])
        home = _home(adapter, folder)
        self.files = {_name(path, home): path for path in editable}
        late = _late_paths(card, folder)
        self.late_files = {name for name, path in self.files.items() if path in late}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(sorted(self.text.values())).encode()).hexdigest()

    @property
    def escapes_python(self) -> bool:
        """Whether it can change a file without Python's audit hook hearing of it."""
        native = any(b"ctypeslib" in text for text in self.text.values())
        return native or not self.libraries <= _AUDITED

    @cached_property
    def sites(self) -> list[SiteInFile]:
        """Every site, in the order of the switch's numbers."""
        found = []
        for file in self.files:
            sites: list[Site] = []
            self._walk(file, sites.append)
            found += [SiteInFile(file, site) for site in sites]
        return found

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The switch's number for each place."""
        return {each.place: number for number, each in enumerate(self.sites)}

    def switched(self) -> dict[Path, ast.Module]:
        """The trees with a call of the switch at every site."""
        trees = {}
        for file, path in self.files.items():
            trees[path] = self._runnable(file, partial(self._switch_call, file))
        return trees

    def _switch_call(self, file: str, site: Site) -> ast.expr:
        number = ast.Constant(self.numbers[_place(file, site)])
        function = ast.Name(_HIDDEN["site"], ast.Load())
        return ast.Call(function, [number, *site.choice.operands], [])

    def edited(self, mutant: Mutant | None) -> dict[Path, ast.Module]:
        """The trees with that one edit written out, if any, and nothing switched."""

        def plant(file: str, site: Site) -> ast.expr | None:
            if mutant and file == mutant.file and site.name == mutant.site.name:
                return _filled(mutant, site, _HIDDEN)
            return None

        trees = {}
        for file, path in self.files.items():
            trees[path] = self._runnable(file, partial(plant, file))
        return trees

    def _walk(self, file: str, visit: Visit, loop_head: ast.stmt | None = None) -> ast.Module:
        tree = ast.parse(self.text[self.files[file]], file)
        tree.body = Walk(visit, self.compiled, loop_head).block(tree.body)
        return tree

    def _runnable(self, file: str, visit: Visit) -> ast.Module:
        count_loop = ast.parse(f"{_HIDDEN['tick']}()").body[0]
        tree = self._walk(file, visit, count_loop)
        zero_filled(tree)
        tree.body.insert(_after_futures(tree), ast.parse(_PRELUDE).body[0])
        return ast.fix_missing_locations(tree)

    def _find_adapter(self, source: str | None) -> Path | None:
        """`source` is a file or a dotted name."""
        if source is None:
            return None
        if source.endswith(".py"):
            return Path(source).resolve()
        for folder in (Path.cwd(), *map(Path, sys.path), PACKAGE.parent):
            files = self._along(folder, source)
            if files:
                return files[-1]
        return None

    def _read_from(self, adapter: Path) -> None:
        """Read the adapter, and each of the parent's own files that its imports lead to."""
        folders = _import_folders(adapter)
        pending = [adapter]
        while pending:
            path = pending.pop()
            if path in self.text or not path.is_file():
                continue
            self.text[path] = path.read_bytes()
            imported = self._follow_imports(path, folders.searched)
            pending += [file for file in imported if folders.owns(file)]

    def _follow_imports(self, path: Path, searched: list[Path]) -> list[Path]:
        """Note the packages that a file imports anywhere in it, and give the files so found."""
        self._packages[path] = set()
        imported = []
        for level, name in _imports(self.text[path], str(path)):
            if level:  # a relative import
                imported += self._along(path.parents[level - 1], name)
                continue
            files = []
            for folder in searched:
                files += self._along(folder, name)
            package = name.partition(".")[0]
            self._packages[path].add(package)
            if not files:
                self.libraries.add(package)
            imported += files
        return imported


class _ImportFolders(NamedTuple):
    searched: list[Path]  # for an absolute import
    own: list[Path]  # whose files are the parent's

    def owns(self, file: Path) -> bool:
        return any(file.is_relative_to(folder) for folder in self.own)


def _import_folders(adapter: Path) -> _ImportFolders:
    top = top_folder(adapter)
    bundled = bundled_folder(adapter)
    if bundled:
        return _ImportFolders(searched=[top], own=[bundled])
    package = top / adapter.relative_to(top).parts[0]
    if "site-packages" in top.parts:
        return _ImportFolders(searched=[top], own=[package])
    searched = [adapter.parent, top, Path.cwd().resolve()]
    return _ImportFolders(searched, own=[package, *searched])


def _home(adapter: Path | None, folder: Path) -> Path:
    """The folder from which files are named in a mutant's id. `folder` holds the adapter."""
    bundled = bundled_folder(adapter) if adapter else None
    home = bundled or Path.cwd().resolve()
    return home if folder.is_relative_to(home) else folder


def _late_paths(card: Card, folder: Path) -> set[Path]:
    """The files of the feature that divides the shards."""
    feature = late_feature(card)
    if not feature:
        return set()
    return {(folder / name).resolve() for name in card.feature_files[feature]}


def _place(file: str, site: Site) -> str:
    return f"{file}:{site.name}"


class FileSet:
    """Tells quickly whether a module or a function comes from one of some files."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = set(paths)
        self._names = {path.name for path in self.paths}

    def __contains__(self, file: str) -> bool:
        # The name rules out nearly every file, and costs no call of the system.
        return file.rpartition("/")[2] in self._names and resolved(file) in self.paths


def file_of(module: object) -> str:
    """Empty if it has none. It reads the dict, since a lazy module would load on `getattr`."""
    return getattr(module, "__dict__", {}).get("__file__") or ""


@cache
def resolved(file: str) -> Path:
    """For a module's file, which is asked about again and again."""
    return Path(file).resolve()


def _after_futures(tree: ast.Module) -> int:
    """The first position in a module at which an import may be put."""
    start = after_docstring(tree)
    for position, statement in enumerate(tree.body):
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            start = position + 1
    return start


def zero_filled(tree: ast.Module) -> None:
    """No `empty` arrays, so that a mutant which skips a store gives the same answer each time."""
    nodes = list(ast.walk(tree))
    numpy_names = {"np"}
    for node in nodes:
        if isinstance(node, ast.alias) and node.name == "numpy":
            numpy_names.add(node.asname or node.name)
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in numpy_names:
            node.attr = node.attr.replace("empty", "zeros")
        elif isinstance(node, ast.ImportFrom) and node.module == "numpy":
            for alias in node.names:
                if "empty" in alias.name:
                    alias.asname = alias.asname or alias.name
                    alias.name = alias.name.replace("empty", "zeros")


def _python_along(folder: Path, name: str) -> list[Path]:
    files = [file for file in files_along(folder, name) if file.suffix == ".py"]
    return [resolved(str(file)) for file in files]


@cache
def _imports(text: bytes, file: str) -> list[tuple[int, str]]:
    return imported_names(ast.parse(text, file))


def _name(path: Path, home: Path) -> str:
    if path.is_relative_to(home):
        path = path.relative_to(home)
    return path.as_posix()


def _filled(mutant: Mutant, site: Site, names: dict[str, str]) -> ast.expr:
    """The mutant's form on the site's operands, with helpers renamed by `names`."""
    values = dict(zip(OPERANDS, site.choice.operands, strict=False))
    values["e"] = ast.Constant(mutant.factor)

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id in values:
                return values[node.id]
            return ast.Name(names.get(node.id, node.id), ast.Load())

    form = ast.parse(site.choice.edits[mutant.edit].form, mode="eval").body
    for node in ast.walk(form):
        ast.copy_location(node, site.node or site.statement)
    return Fill().visit(form)


def located(faults: Iterable[Survivor], card: Card) -> list[Survivor]:
    """Each with its line in the files as they are now."""
    lines = {each.place: each.site.statement.lineno for each in Sources(card).sites}
    found = []
    for fault in faults:
        place = fault.id.rpartition(":")[0]
        found.append(fault.model_copy(update={"line": lines.get(place)}))
    return found
