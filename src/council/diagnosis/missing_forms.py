"""Small formulas that are often left out: a bound, a projection, or a term that a sibling has."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from council.diagnosis.mirrors import mirror_images
from council.diagnosis.ranks import ADDED, CHANGED, EXCHANGED, REMOVED, Edits
from council.diagnosis.scope import Scope
from council.diagnosis.trees import Place
from council.diagnosis.value_edits import is_read
from council.diagnosis.values import REAL, Kind
from council.mutation import operators

_SIGNS = {ast.Add: "+", ast.Sub: "-"}


def of_missing_form(place: Place, scope: Scope) -> Edits:
    kind = scope.kind(place.node) if is_read(place) else None
    if kind is None or kind.sort != "real" or isinstance(place.holder, ast.Expr):
        return
    text = f"({ast.unparse(place.node)})"
    yield from _of_call(place.node)
    yield from _projected(text, kind, scope)
    if isinstance(place.holder, ast.Assign):
        yield from _bounded(place, text, kind, scope)
    if isinstance(place.holder, ast.Call) and place.field == "args":
        for term in _terms_of_siblings(place.holder, scope):
            yield EXCHANGED, f"{text} {term}"


def _of_call(node: ast.expr) -> Edits:
    """The larger of two sizes needs no signs, and a wave number is in radians."""
    if not isinstance(node, ast.Call):
        return
    if operators.callee(node) in ("max", "maximum") and len(node.args) > 1:
        sizes: list[ast.expr] = [ast.Call(ast.Name("abs"), [each], []) for each in node.args]
        yield CHANGED, ast.unparse(ast.Call(node.func, sizes, node.keywords))
    if operators.callee(node) in ("fftfreq", "rfftfreq"):
        yield REMOVED, f"2 * np.pi * {ast.unparse(node)}"


def _projected(text: str, kind: Kind, scope: Scope) -> Edits:
    """Only its part along a direction that is at hand, or only its part across that."""
    for name in scope.near(kind):
        if name not in scope.directions or text == f"({name})":
            continue
        along = f"({text} * {name}).sum(axis=-1, keepdims=True) * {name}"
        if len(kind.shape) == 1:
            along = f"({text} @ {name}) * {name}"
        yield REMOVED, along
        yield ADDED, f"{text} - {along}"


def _bounded(place: Place, text: str, kind: Kind, scope: Scope) -> Edits:
    """An overlap is never negative, and a step ends where its span does."""
    if kind.shape:
        yield ADDED, f"np.maximum({text}, 0.0)"
    elif ast.unparse(place.node) in scope.negative:
        yield REMOVED, f"max({text}, 0.0)"
    if kind == REAL and place.loop:
        for room in dict.fromkeys(_rooms(scope, place.loop)):
            yield REMOVED, f"min({text}, {room})"


def _rooms(scope: Scope, loop: ast.stmt) -> Iterator[str]:
    """The differences of two numbers that the loop compares or subtracts."""
    for node in ast.walk(loop):
        match node:
            case (
                ast.Compare(left=low, ops=[ast.Lt() | ast.LtE()], comparators=[high])
                | ast.BinOp(left=high, op=ast.Sub(), right=low)
            ) if scope.kind(low) == scope.kind(high) == REAL:
                yield ast.unparse(ast.BinOp(high, ast.Sub(), low))


def _terms_of_siblings(call: ast.Call, scope: Scope) -> Iterator[str]:
    """With their signs, those that other calls of the same function add to an argument."""
    function = ast.unparse(call.func)
    for text, other in scope.nodes.items():
        if not isinstance(other, ast.Call) or text == ast.unparse(call):
            continue
        if ast.unparse(other.func) != function:
            continue
        for argument in other.args:
            while isinstance(argument, ast.BinOp) and type(argument.op) in _SIGNS:
                images = mirror_images(ast.Expr(argument.right), scope)
                for term in ast.unparse(argument.right), *images:
                    yield f"{_SIGNS[type(argument.op)]} ({term})"
                argument = argument.left
