"""What one function has at hand: its names, its own expressions, and what it never uses."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from council.diagnosis.trees import Place
from council.diagnosis.values import FUNCTION, MODULE, REAL, Kind, Kinds, Seen

_WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True, eq=False)
class Scope:
    names: Kinds  # dotted ones too
    expressions: Kinds  # by their text
    # What holds a value and is never read, and the calls that are never made. A slip that leaves
    # something out often leaves one of these behind.
    forgotten: Kinds
    negative: Collection[str]
    directions: Collection[str]
    summed: Collection[str]  # the attributes that some statement adds to
    reads: Counter[str]  # of each plain name, in the outermost definition

    def kind(self, node: ast.expr) -> Kind | None:
        text = ast.unparse(node)
        return self.expressions.get(text) or self.names.get(text)

    def near(self, kind: Kind) -> list[str]:
        """The plain names of that kind, and the object's own."""
        return [name for name in self._plain if self.names[name] == kind]

    @cached_property
    def _plain(self) -> list[str]:
        return [name for name in self.names if "." not in name.removeprefix("self.")]

    @cached_property
    def nodes(self) -> dict[str, ast.expr]:
        """The function's own expressions, parsed."""
        return {text: ast.parse(text, mode="eval").body for text in self.expressions}

    @cached_property
    def forgotten_words(self) -> set[str]:
        return {_last_word(text) for text in self.forgotten}


class Scopes:
    def __init__(self, trees: Mapping[str, ast.Module], seen: Seen) -> None:
        self.seen = seen
        self._known: dict[tuple[str, ast.stmt, tuple[str, ...]], Scope] = {}
        self._read_anywhere: set[str] = set()
        for tree in trees.values():
            self._read_anywhere.update(_reads(tree))
        self._attributes = _attributes(trees.values())
        self._summed = _summed(trees.values())

    def at(self, file: str, place: Place) -> Scope:
        key = file, place.top, place.functions
        if key not in self._known:
            self._known[key] = self._scope(*key)
        return self._known[key]

    def _scope(self, file: str, top: ast.stmt, functions: tuple[str, ...]) -> Scope:
        seen, reads = self.seen, _reads(top)
        names = dict(seen.names.get((file, MODULE), {}))
        unread = {name for name in names if name not in self._read_anywhere | self._attributes}
        for function in functions:
            own = seen.names.get((file, function), {})
            names |= own
            unread |= own.keys() - reads.keys()
        expressions = seen.expressions.get((file, functions[-1] if functions else MODULE), {})

        forgotten: Kinds = {}
        words = {"_", *functions}
        for name in sorted(names, key=lambda name: name.count(".")):  # the shortest way to each
            word = _last_word(name)
            is_unread = word not in self._attributes if "." in name else name in unread
            is_setting = names[name] == REAL and "." in name.removeprefix("self.")  # as `atol` is
            if is_unread and name in seen.nonzero and word not in words and not is_setting:
                forgotten[name] = names[name]
                words.add(word)
        scope = Scope(
            names, expressions, forgotten, seen.negative, seen.directions, self._summed, reads
        )
        forgotten |= self._calls_never_made(scope)
        return scope

    def _calls_never_made(self, scope: Scope) -> Kinds:
        """Each is given the arguments of a call that is made, and is taken to be of its kind."""
        calls: Kinds = {}
        uncalled = [name for name, kind in scope.forgotten.items() if kind == FUNCTION]
        for text, node in scope.nodes.items():
            if not isinstance(node, ast.Call) or scope.expressions[text].sort != "real":
                continue
            function = ast.unparse(node.func)
            methods = set(self.seen.methods.get(function, ())) - self._attributes
            others = [f"{function}.{method}" for method in sorted(methods)]
            if any(scope.kind(argument) == REAL for argument in node.args):  # such as a time
                others += uncalled
            for other in others:
                call = ast.Call(ast.Name(other), node.args, node.keywords)
                calls[ast.unparse(call)] = scope.expressions[text]
        return calls


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def _last_word(text: str) -> str:
    """Of a dotted name, or of the one that is called."""
    return text.partition("(")[0].rpartition(".")[2]


def _reads(tree: ast.AST) -> Counter[str]:
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return Counter(use.id for use in uses if isinstance(use.ctx, ast.Load))


def _attributes(trees: Iterable[ast.Module]) -> set[str]:
    """Those that are read."""
    found = set()
    for tree in trees:
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                found.add(node.attr)
    return found


def _summed(trees: Iterable[ast.Module]) -> set[str]:
    found = set()
    for tree in trees:
        for node in ast.walk(tree):
            if isinstance(node, ast.AugAssign):
                target: ast.expr = node.target
                if isinstance(target, ast.Subscript):
                    target = target.value
                if isinstance(target, ast.Attribute):
                    found.add(target.attr)
    return found
