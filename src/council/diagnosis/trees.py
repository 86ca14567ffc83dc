"""The places in a file's syntax tree, numbered so that comments and layout do not matter."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

_DOCUMENTED = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


class Repair(NamedTuple):
    """One edit that might mend a fault."""

    file: str
    node: int  # its number among the file's places
    text: str  # the code that takes its place
    rank: int  # lower for the undoing of a commoner slip
    statements: int = 1  # that the text replaces, where the node is one


@dataclass(frozen=True, eq=False)
class Place:
    node: Any  # a statement or an expression
    holder: Any  # the node that holds it
    field: str  # of the holder
    statement: ast.stmt  # the innermost that it is part of
    top: ast.stmt  # the outermost
    functions: tuple[str, ...]  # the names of those that it stands in, the innermost last
    loop: ast.stmt | None  # the innermost that it stands in


def places(tree: ast.Module) -> list[Place]:
    found: list[Place] = []

    def visit(holder: ast.AST, around: Place | None) -> None:
        functions = around.functions if around else ()
        loop = around.loop if around else None
        if isinstance(holder, ast.FunctionDef):
            functions += (holder.name,)
        if isinstance(holder, ast.For | ast.While):
            loop = holder
        for field, node in _children(holder):
            if isinstance(node, ast.stmt):
                top = around.top if around else node
                here = Place(node, holder, field, node, top, functions, loop)
            elif around:
                here = Place(node, holder, field, around.statement, around.top, functions, loop)
            else:
                continue
            if isinstance(node, ast.stmt | ast.expr):
                found.append(here)
            if not isinstance(node, ast.JoinedStr):  # each version of Python cuts these its own way
                visit(node, here)

    visit(tree, None)
    return found


def _children(holder: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    docstring = None
    if isinstance(holder, _DOCUMENTED) and ast.get_docstring(holder) is not None:
        docstring = holder.body[0]
    for field, value in ast.iter_fields(holder):
        for node in value if isinstance(value, list) else [value]:
            if isinstance(node, ast.AST) and node is not docstring:
                yield field, node


def parsed(place: Place, text: str) -> list[Any]:
    """The nodes that are to stand in that place."""
    if isinstance(place.node, ast.stmt):
        return ast.parse(text).body
    if isinstance(getattr(place.node, "ctx", None), ast.Store):
        assignment: Any = ast.parse(f"{text} = 0").body[0]
        return list(assignment.targets)
    return [ast.parse(text, mode="eval").body]


@contextmanager
def replaced(place: Place, nodes: list[Any], statements: int = 1) -> Iterator[None]:
    """Within this block, the tree holds the `nodes` in that place."""
    before = getattr(place.holder, place.field)
    after = nodes[0]
    if isinstance(before, list):
        position = before.index(place.node)
        after = [*before[:position], *nodes, *before[position + statements :]]
    setattr(place.holder, place.field, after)
    try:
        yield
    finally:
        setattr(place.holder, place.field, before)


def following(place: Place) -> ast.stmt | None:
    """The next statement of the same block."""
    block = getattr(place.holder, place.field)
    rest = block[block.index(place.node) + 1 :]
    return rest[0] if rest else None


def inner_statements(node: ast.AST) -> dict[str, ast.stmt]:
    """The simple statements within a compound one, by their text. Repeated ones are left out."""
    if not (isinstance(node, ast.stmt) and hasattr(node, "body")):
        return {}
    statements = [each for each in ast.walk(node) if isinstance(each, ast.stmt)]
    texts = {each: ast.unparse(each) for each in statements if not hasattr(each, "body")}
    times = Counter(texts.values())
    return {text: statement for statement, text in texts.items() if times[text] == 1}
