"""Run the solver with one edit made, in about a millisecond, and count the work that it does.

Only the outermost statement that holds the edit is compiled again. Every module is then run afresh,
so no edit meets another's state. It changes how its process imports, so it is for a forked child.
"""

from __future__ import annotations
import __future__

import ast
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from council.contract.card import Card
from council.contract.solver import Solver
from council.diagnosis.noting import NOTE, note_values
from council.diagnosis.trees import Repair, inner_statements, parsed, places, replaced
from council.modules import top_folder
from council.mutation.sites import after_docstring
from council.mutation.sources import Sources, resolved, zero_filled
from council.transports.load import open_solver
from council.transports.python import given

_TICK = "__count_operations__"
_OPERATIONS = ast.BinOp | ast.Call | ast.Subscript | ast.AugAssign | ast.Compare
_BLOCKS = ("body", "orelse", "finalbody")


class Stopped(BaseException):
    """The operations that were allowed are spent. No solver's `except Exception` catches it."""


class Rebuilder:
    """It is also the finder and the loader of the solver's own modules."""

    def __init__(self, card: Card, sources: Sources) -> None:
        assert card.python
        self.operations = 0  # that the solver's own code has made
        self.most_operations = float("inf")
        self.note: Callable[..., Any] | None = None  # it hears of every value, and bars any edit
        self._card = card
        self._source = card.python
        self._paths = sources.files
        self._places = {}
        self._code: dict[Path, dict[ast.stmt, CodeType]] = {}
        self._noting_code: dict[Path, dict[ast.stmt, CodeType]] = {}
        for file, path in sources.files.items():
            tree, noting = ast.parse(sources.text[path]), ast.parse(sources.text[path])
            self._places[file] = places(tree)
            self._code[path] = _runnable(tree, path)
            note_values(file, noting)
            self._noting_code[path] = _runnable(noting, path)
        self._edited: dict[ast.stmt, CodeType] = {}
        self._specs: dict[str, ModuleSpec | None] = {}
        self._counter: Callable[[int], None] = self._tick

    def install(self) -> None:
        folders = [Path.cwd()]
        if self._source.endswith(".py"):
            file = Path(self._source).resolve()
            folders = [file.parent, top_folder(file), *folders]
        sys.path[:0] = map(str, folders)
        sys.meta_path.insert(0, self)
        for name, module in list(sys.modules.items()):
            origin = getattr(module, "__dict__", {}).get("__file__")
            if origin and Path(origin) in self._code:
                self._specs[name] = self._spec(name, origin)

    def use_numba(self, compiles: bool) -> None:
        """Compiled code counts nothing. It has its indices checked, and uses no cache."""
        numba: Any = sys.modules["numba"]
        numba.config.DISABLE_JIT = not compiles
        numba.config.BOUNDSCHECK = True
        numba.core.dispatcher.Dispatcher.enable_caching = lambda dispatcher: None
        self._counter = _idle_counter() if compiles else self._tick

    def solver(self, repair: Repair | None) -> Solver:
        self._edited = {}
        if repair:
            place, path = self._places[repair.file][repair.node], self._paths[repair.file]
            nodes = parsed(place, repair.text)
            if isinstance(place.node, ast.stmt):
                _keep_lines(place.node, nodes)
                _count_operations(nodes)
            with replaced(place, nodes, repair.statements):
                tops = nodes if place.node is place.top else [place.top]
                self._edited[place.top] = _compiled(tops, path)
        self._forget()
        with given(self._adapter()):
            return open_solver(self._card)

    def _forget(self) -> None:
        for name, spec in self._specs.items():
            package, _, attribute = name.rpartition(".")
            if spec and sys.modules.pop(name, None) and package in sys.modules:
                vars(sys.modules[package]).pop(attribute, None)

    def _adapter(self) -> ModuleType:
        if not self._source.endswith(".py"):
            return import_module(self._source)
        name = self._adapter_spec.name
        if "." in name or self.find_spec(name, None):
            return import_module(name)
        module = module_from_spec(self._adapter_spec)  # its name is taken, or is no identifier
        self.exec_module(module)
        return module

    @cached_property
    def _adapter_spec(self) -> ModuleSpec:
        file = Path(self._source).resolve()
        parts = file.with_suffix("").relative_to(top_folder(file)).parts
        return self._spec(".".join(parts).removesuffix(".__init__"), str(file))

    def _spec(self, name: str, origin: str) -> ModuleSpec:
        loader: Any = self
        package = [str(Path(origin).parent)] if origin.endswith("__init__.py") else None
        spec = spec_from_file_location(
            name, origin, loader=loader, submodule_search_locations=package
        )
        assert spec
        return spec

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._specs:
            found = None if name in sys.modules else PathFinder.find_spec(name, path)
            self._specs[name] = None
            if found and found.origin and resolved(found.origin) in self._code:
                self._specs[name] = self._spec(name, found.origin)
        return self._specs[name]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes the usual one."""

    def exec_module(self, module: ModuleType) -> None:
        namespace = vars(module)
        namespace[_TICK] = self._counter
        namespace[NOTE] = self.note
        files = self._noting_code if self.note else self._code
        for top, code in files[resolved(namespace["__file__"])].items():
            exec(self._edited.get(top, code), namespace)

    def _tick(self, operations: int) -> None:
        self.operations += operations
        if self.operations > self.most_operations:
            raise Stopped


@cache
def _idle_counter() -> Callable[[int], None]:
    return sys.modules["numba"].njit(lambda operations: None)


def _keep_lines(old: ast.stmt, nodes: list[ast.stmt]) -> None:
    """The statements that an edit only moves keep their lines, so that their runs are counted."""
    originals = inner_statements(old)
    if not originals:
        return
    for statement in ast.walk(ast.Module(nodes, [])):
        original = isinstance(statement, ast.stmt) and originals.get(ast.unparse(statement))
        if original:
            for node in ast.walk(statement):
                ast.copy_location(node, original)


def _runnable(tree: ast.Module, path: Path) -> dict[ast.stmt, CodeType]:
    zero_filled(tree)
    _count_operations(tree.body)
    return {top: _compiled([top], path) for top in tree.body}


def _compiled(statements: list[ast.stmt], path: Path) -> CodeType:
    """Annotations are never evaluated, as under the import that a file may start with."""
    flags = __future__.annotations.compiler_flag
    return compile(ast.Module(statements, []), str(path), "exec", flags, dont_inherit=True)


def _count_operations(statements: list[ast.stmt]) -> None:
    """Have each block within them begin by counting its own operations."""
    for statement in statements:
        for holder in list(ast.walk(statement)):
            if not isinstance(holder, ast.stmt) or isinstance(holder, ast.ClassDef):
                continue
            for field in _BLOCKS:
                block = getattr(holder, field, None)
                if block:
                    tick = ast.parse(f"{_TICK}({_operations(block)})").body[0]
                    for node in ast.walk(tick):
                        ast.copy_location(node, holder)
                    start = after_docstring(holder) if isinstance(holder, ast.FunctionDef) else 0
                    block.insert(start, tick)


def _operations(block: list[ast.stmt]) -> int:
    simple = [statement for statement in block if not hasattr(statement, "body")]
    return 1 + sum(isinstance(node, _OPERATIONS) for each in simple for node in ast.walk(each))
