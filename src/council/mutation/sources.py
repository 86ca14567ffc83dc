"""A Python solver's own files, and their trees with one edit made or with every site switched."""

from __future__ import annotations

import ast
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from council.contract.card import Card
from council.modules import PACKAGE, bundled_folder, files_along, imported_names, top_folder
from council.mutation import switch
from council.mutation.power import Power
from council.mutation.shards import late_feature
from council.mutation.sites import Site, Visit, Walk

_HIDDEN = {name: f"__{name}__" for name in ("site", "tick", *switch.HELPERS)}
_PRELUDE = f"from {switch.__name__} import " + ", ".join(f"{a} as {b}" for a, b in _HIDDEN.items())
# Libraries that change files only through Python's own calls.
_AUDITED = {"council", "llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names} - {
    *("ctypes", "dbm", "importlib", "multiprocessing", "pty", "runpy", "shelve", "subprocess"),
}


@dataclass(frozen=True)
class Mutant:
    file: str
    site: Site
    edit: int
    size: float | None = None

    @property
    def factor(self) -> float:
        return 1 + (self.size or 0)

    @property
    def family(self) -> str:
        return self.site.choice.edits[self.edit].family

    @property
    def place(self) -> str:
        return f"{self.file}:{self.site.name}"

    @property
    def id(self) -> str:
        return f"{self.place}:{self.edit}" + (f"@{self.size:g}" if self.size else "")

    @property
    def diff(self) -> str:
        return self.site.diff(_filled(self, self.site, {}))


class Sources:
    """One reading of the files. A library or a command has none."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self.text: dict[Path, bytes] = {}
        self._packages: dict[Path, set[str]] = {}  # that each file imports
        self.libraries: set[str] = set()  # the packages among those that are not its own
        self._along = cache(_python_along)
        self._top_folder = cache(top_folder)
        adapter = self._adapter()
        pending = adapter[:]
        while pending:
            if (path := pending.pop()) not in self.text and path.is_file():
                self.text[path] = path.read_bytes()
                pending += self._imported(path, adapter[0])
        self.compiled = any("numba" in names for names in self._packages.values())
        self.batches = any(b"simulate_batch" in self.text.get(path, b"") for path in adapter)
        folder = adapter[0].parent if adapter else Path.cwd()
        home = (adapter and bundled_folder(adapter[0])) or Path.cwd().resolve()
        home = home if folder.is_relative_to(home) else folder
        # A file that imports llvmlite builds or stores machine code, and holds no arithmetic.
        own = sorted(path for path in self.text if "llvmlite" not in self._packages[path])
        self.files = {_name(path, home): path for path in own}
        feature = late_feature(card)
        names = card.feature_files[feature] if feature else ()
        late = {(folder / name).resolve() for name in names}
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
    def sites(self) -> list[tuple[str, Site]]:
        """Every site with its file, in the order of the switch's numbers."""
        found: dict[str, list[Site]] = {file: [] for file in self.files}
        for file, sites in found.items():
            self._walk(file, sites.append)
        return [(file, site) for file, sites in found.items() for site in sites]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {f"{file}:{site.name}": n for n, (file, site) in enumerate(self.sites)}

    def switched(self) -> dict[Path, ast.Module]:
        def tree(file: str) -> ast.Module:
            def visit(site: Site) -> ast.expr:
                number = ast.Constant(self.numbers[f"{file}:{site.name}"])
                function = ast.Name(_HIDDEN["site"], ast.Load())
                return ast.Call(function, [number, *site.choice.operands], [])

            return self._runnable(file, visit)

        return {path: tree(file) for file, path in self.files.items()}

    def edited(self, mutant: Mutant | None) -> dict[Path, ast.Module]:
        """The trees with that one edit written out, if any, and nothing switched."""

        def plant(site: Site) -> ast.expr | None:
            chosen = mutant and site.name == mutant.site.name
            return _filled(mutant, site, _HIDDEN) if mutant and chosen else None

        return {
            path: self._runnable(file, plant if mutant and file == mutant.file else lambda _: None)
            for file, path in self.files.items()
        }

    def _walk(self, file: str, visit: Visit, loop_head: ast.stmt | None = None) -> ast.Module:
        tree = ast.parse(self.text[self.files[file]], file)
        tree.body = Walk(visit, self.compiled, loop_head).block(tree.body)
        return tree

    def _runnable(self, file: str, visit: Visit) -> ast.Module:
        tree = self._walk(file, visit, ast.parse(f"{_HIDDEN['tick']}()").body[0])
        _zero_filled(tree)
        futures = [n for n, s in enumerate(tree.body) if getattr(s, "module", "") == "__future__"]
        start = futures[-1] + 1 if futures else ast.get_docstring(tree) is not None
        tree.body.insert(start, ast.parse(_PRELUDE).body[0])
        return ast.fix_missing_locations(tree)

    def _adapter(self) -> list[Path]:
        source = self._card.python
        if source is None or source.endswith(".py"):
            return [Path(source).resolve()] if source else []
        homes = [Path.cwd(), *map(Path, sys.path), PACKAGE.parent]
        return [path for home in homes for path in self._along(home, source)[-1:]][:1]

    def _imported(self, path: Path, adapter: Path) -> Iterator[Path]:
        """The solver's own files that a file imports, wherever in it the import stands."""
        top = self._top_folder(adapter)
        bundled = bundled_folder(adapter)
        installed = "site-packages" in top.parts
        own = [bundled] if bundled else [top / adapter.relative_to(top).parts[0]]
        homes = [top] if bundled or installed else [adapter.parent, top, Path.cwd().resolve()]
        own += [] if bundled or installed else homes
        imports = _imports(self.text[path], str(path))
        self._packages[path] = {name.partition(".")[0] for level, name in imports if not level}
        for level, name in imports:
            starts = [path.parents[level - 1]] if level else homes
            files = [file for home in starts for file in self._along(home, name)]
            if not (level or files):
                self.libraries.add(name.partition(".")[0])
            yield from (f for f in files if any(f.is_relative_to(folder) for folder in own))


@cache
def resolved(file: str) -> Path:
    """For a module's file, which is asked about again and again."""
    return Path(file).resolve()


def _zero_filled(tree: ast.Module) -> None:
    """No `empty` arrays, so that a mutant which skips a store gives the same answer each time."""
    nodes = list(ast.walk(tree))
    numpy = {n.asname or n.name for n in nodes if isinstance(n, ast.alias) and n.name == "numpy"}
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in {"np", *numpy}:
            node.attr = node.attr.replace("empty", "zeros")
        elif isinstance(node, ast.ImportFrom) and node.module == "numpy":
            for each in (each for each in node.names if "empty" in each.name):
                each.asname = each.asname or each.name
                each.name = each.name.replace("empty", "zeros")


def _python_along(folder: Path, name: str) -> list[Path]:
    return [resolved(str(file)) for file in files_along(folder, name) if file.suffix == ".py"]


@cache
def _imports(text: bytes, file: str) -> list[tuple[int, str]]:
    return imported_names(ast.parse(text, file))


def _name(path: Path, home: Path) -> str:
    return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()


def _filled(mutant: Mutant, site: Site, names: dict[str, str]) -> ast.expr:
    """The mutant's form on the site's operands, with helpers renamed by `names`."""
    values = dict(zip("ab", site.choice.operands, strict=False), e=ast.Constant(mutant.factor))

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return values.get(node.id) or ast.Name(names.get(node.id, node.id), ast.Load())

    form = ast.parse(site.choice.edits[mutant.edit].form, mode="eval").body
    for node in ast.walk(form):
        ast.copy_location(node, site.node or site.statement)
    return Fill().visit(form)


def locate(power: Power, card: Card) -> Power:
    """`power` with each survivor's line in the files as they are now."""
    lines = {f"{file}:{site.name}": site.statement.lineno for file, site in Sources(card).sites}
    survivors = [
        survivor.model_copy(update={"line": lines.get(survivor.id.rpartition(":")[0])})
        for survivor in power.survivors
    ]
    return power.model_copy(update={"survivors": survivors})
