"""Statements that are often left out: a hand-over, a reset, a copy, a mask, a pair's other half."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator

from council.diagnosis.mirrors import mirror_images
from council.diagnosis.name_edits import are_alike
from council.diagnosis.ranks import ADDED, ARRAY_ADDED, EXCHANGED, REMOVED, Edits
from council.diagnosis.scope import Scope
from council.diagnosis.trees import Place
from council.diagnosis.values import REAL
from council.mutation import operators

_LOOP = ast.For | ast.While


def of_missing_statement(place: Place, scope: Scope) -> Edits:
    """Each text holds the place's own statement too."""
    own = ast.unparse(place.node)
    for rank, text in _before(place, scope):
        yield rank, f"{text}\n{own}"
    if isinstance(place.node, ast.Return | ast.Break | ast.Continue):
        return
    for edits in (_handed_over, _cleared, _called_again, _masked, _other_half, _jumps):
        for rank, text in edits(place, scope):
            yield rank, f"{own}\n{text}"


def _before(place: Place, scope: Scope) -> Edits:
    """An array is written in place, though it is the caller's, or holds the last round's sums."""
    block = getattr(place.holder, place.field)
    earlier = block[: block.index(place.node)]
    if not isinstance(place.holder, ast.FunctionDef | _LOOP):
        return
    for name in _written_in_place(place.node):
        kind = scope.names.get(name)
        is_first = not any(
            name in _written_in_place(each) or name in _set(each) for each in earlier
        )
        if not (kind and kind.sort == "real" and is_first):
            continue
        yield ADDED, f"{name}[:] = 0" if kind.shape else f"{name} = 0.0"
        if kind.shape and isinstance(place.holder, ast.FunctionDef):
            yield EXCHANGED, f"{name} = {name}.copy()"


def _handed_over(place: Place, scope: Scope) -> Edits:
    """After the last use of two names, the new value takes the old one's place."""
    block = getattr(place.holder, place.field)
    used_later = set()
    for statement in block[block.index(place.node) + 1 :]:
        used_later |= _used(statement)
    used_here, fresh = _used(place.node), _set(place.loop or place.holder)
    used_at_all = _used(place.loop or place.holder)
    for name, kind in scope.names.items():
        if kind.sort != "real" or name not in used_at_all or name in used_later:
            continue
        if not (place.loop or name.startswith("self.")):  # nothing would read it again
            continue
        for other in scope.near(kind):
            is_last_use = other not in used_later and used_here & {name, other}
            if other == name or not is_last_use:
                continue
            is_stale = name not in fresh
            if other in fresh:
                rank = EXCHANGED if are_alike(name, other) else ADDED
                yield rank if is_stale else ARRAY_ADDED, f"{name} = {other}"
            if kind == REAL and other in used_at_all:  # a clock moves on
                yield ADDED if is_stale else ARRAY_ADDED, f"{name} += {other}"


def _cleared(place: Place, scope: Scope) -> Edits:
    """A method that uses an object's sums ends by clearing them."""
    function = place.holder
    if not isinstance(function, ast.FunctionDef) or place.node is not function.body[-1]:
        return
    for name in sorted(_used(function) - set(_set(function))):
        kind, attribute = scope.names.get(name), name.partition(".")[2]
        if kind and kind.sort == "real" and kind.shape and attribute in scope.summed:
            yield EXCHANGED, f"{name}[:] = 0"


def _called_again(place: Place, scope: Scope) -> Edits:
    """What is done to one array, such as filling its ghost cells, is done to a new one too."""
    changed = _set(place.node) + _written_in_place(place.node)
    if hasattr(place.node, "body") or not changed:
        return
    for node in ast.walk(place.top):
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
            continue
        call = node.value
        for position, argument in enumerate(call.args):
            kind = scope.kind(argument)
            for name in changed:
                if kind and kind.shape and kind == scope.names.get(name):
                    arguments = [*call.args[:position], ast.Name(name), *call.args[position + 1 :]]
                    yield REMOVED, ast.unparse(ast.Call(call.func, arguments, call.keywords))


def _jumps(place: Place, scope: Scope) -> Edits:
    """A branch that should end its round of the loop, as a rejected step does."""
    branch = place.holder
    if place.loop and isinstance(branch, ast.If) and place.node is branch.body[-1]:
        yield from ((EXCHANGED, "continue"), (REMOVED, "break"))


def _masked(place: Place, scope: Scope) -> Edits:
    for mask, rows in scope.forgotten.items():
        if rows.sort != "truth" or len(rows.shape) != 1:
            continue
        for name in _set(place.node):
            kind = scope.names.get(name)
            if not kind or kind.sort != "real" or rows.shape[0] not in kind.shape[:2]:
                continue
            leading = "" if kind.shape[0] == rows.shape[0] else ":, "
            for chosen in (mask, f"~{mask}"):
                yield REMOVED, f"{name}[{leading}{chosen}] = 0"


def _other_half(place: Place, scope: Scope) -> Edits:
    """The reaction on a spring's other end, or the same condition at the opposite wall."""
    node = place.node
    if not _written_in_place(node) or hasattr(node, "body"):
        return
    for text in mirror_images(node, scope):
        yield REMOVED, text
    match node:
        case ast.AugAssign(
            target=ast.Subscript(value=array, slice=index), op=ast.Add() | ast.Sub()
        ):
            opposite = "-=" if isinstance(node.op, ast.Add) else "+="
            for other in _other_ends(index, scope):
                target = ast.unparse(ast.Subscript(array, other))
                yield ADDED, f"{target} {opposite} {ast.unparse(node.value)}"
        case ast.Expr(value=ast.Call(func=function, args=[array, index, amount])):
            for other in _other_ends(index, scope):
                arguments = [array, other, ast.UnaryOp(ast.USub(), amount)]
                yield ADDED, ast.unparse(ast.Call(function, arguments, []))


def _other_ends(index: ast.expr, scope: Scope) -> Iterator[ast.expr]:
    first = index.elts[0] if isinstance(index, ast.Tuple) else index
    kind = scope.kind(first)
    for name in scope.near(kind) if kind else ():
        other: ast.expr = ast.Name(name)
        if isinstance(index, ast.Tuple):
            other = copy.copy(index)
            other.elts = [ast.Name(name), *index.elts[1:]]
        yield other


def _used(node: ast.AST) -> set[str]:
    nodes = [each for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute)]
    return set(map(ast.unparse, nodes))


def _set(node: ast.AST) -> list[str]:
    """The names that are given a value, as a whole or by an update."""
    nodes = [each for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute)]
    return [ast.unparse(each) for each in nodes if isinstance(each.ctx, ast.Store)]


def _written_in_place(statement: ast.stmt) -> list[str]:
    names = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            names.append(ast.unparse(node.value))
        elif isinstance(node, ast.AugAssign) and not isinstance(node.target, ast.Subscript):
            names.append(ast.unparse(node.target))
        elif isinstance(node, ast.Call) and operators.callee(node) == "at" and node.args:
            names.append(ast.unparse(node.args[0]))
    return list(dict.fromkeys(names))
