"""Edits of whole statements: their order, their block, their update, or a name throughout."""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import combinations, pairwise
from typing import TypeGuard

from council.diagnosis.mirrors import mirror_images
from council.diagnosis.name_edits import are_alike
from council.diagnosis.ranks import ADDED, CHANGED, EXCHANGED, REMOVED, TELLTALE, Edits
from council.diagnosis.scope import Scope
from council.diagnosis.trees import Place, following, places, replaced
from council.mutation import operators

_SIMPLE = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Break | ast.Continue
MOVABLE = _SIMPLE | ast.If | ast.For | ast.While


def of_order(place: Place) -> Iterator[tuple[int, list[ast.stmt], int]]:
    """Statements that stand in the wrong order or block.

    Each edit comes with its rank, and with the number of statements that it replaces.
    """
    node, after = place.node, following(place)
    if isinstance(after, MOVABLE):
        yield EXCHANGED, [after, node], 2
    if isinstance(node, ast.If | ast.For | ast.While) and not node.orelse:
        changed = copy.copy(node)
        if isinstance(after, _SIMPLE):
            changed.body = [*node.body, after]
            yield EXCHANGED, [changed], 2
        if isinstance(node, ast.If | ast.While):
            other = ast.While if isinstance(node, ast.If) else ast.If
            yield EXCHANGED, [other(node.test, node.body, [])], 1
        if len(node.body) > 1 and isinstance(node.body[-1], _SIMPLE):
            changed.body = node.body[:-1]
            yield EXCHANGED, [changed, node.body[-1]], 1


def of_statement(node: ast.stmt) -> Edits:
    match node:
        case ast.AugAssign(target=target, value=value) | ast.Assign(targets=[target], value=value):
            left, right = ast.unparse(target), ast.unparse(value)
            if not isinstance(target, ast.Tuple):
                for rank, update in _updates(node):
                    yield rank, f"{left} {update} {right}"
            if isinstance(node, ast.AugAssign):
                yield from _unshared(node, left, right)
            else:
                yield ADDED, f"{left} = None"
        case ast.Break():
            yield CHANGED, "continue"
        case ast.Continue():
            yield CHANGED, "break"
    if isinstance(node, _SIMPLE):
        yield REMOVED, "pass"


def _updates(node: ast.stmt) -> Edits:
    yield from ((CHANGED, update) for update in ("=", "+=", "-="))
    if isinstance(node, ast.AugAssign):
        rank = ADDED if isinstance(node.op, ast.Add | ast.Sub) else CHANGED
        yield from ((rank, "*="), (rank, "/="))


def of_lost_sum(place: Place) -> Edits:
    """A name is given a start before a loop, which then overwrites it and never reads it."""
    match place.node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value) if place.loop:
            within = [each for each in ast.walk(place.loop) if _is_named(each, name)]
            around = [each for each in ast.walk(place.top) if _is_named(each, name)]
            earlier = [each for each in around if each.lineno < place.loop.lineno]
            last = max(earlier, key=lambda each: each.lineno, default=None)
            if len(within) == 1 and last and isinstance(last.ctx, ast.Store):
                right = ast.unparse(value)
                yield TELLTALE, f"{name} += {right}"
                yield TELLTALE, f"{name} = max({name}, {right})"
                yield TELLTALE, f"{name} = min({name}, {right})"


def _is_named(node: ast.AST, name: str) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and node.id == name


def renamed(node: ast.stmt, scope: Scope) -> Edits:
    """A name that is wrong throughout a statement, or two that are exchanged throughout it."""
    if not isinstance(node, _SIMPLE | ast.Return):
        return
    yield from ((REMOVED, text) for text in mirror_images(node, scope))
    uses = {}
    for place in places(ast.Module([node], [])):
        if isinstance(place.node, ast.Name | ast.Attribute):
            uses[place] = ast.unparse(place.node)
    used = Counter(name for name in uses.values() if name in scope.names)
    stored = {name for place, name in uses.items() if isinstance(place.node.ctx, ast.Store)}
    renamings = []
    for one, other in combinations(used, 2):
        if scope.names[one] == scope.names[other]:
            renamings.append({one: other, other: one})
    for name, times in used.items():
        if times > 1 or name in stored:
            renamings += [{name: other} for other in scope.near(scope.names[name])]
    for renaming in renamings:
        old, new = next(iter(renaming.items()))
        rank = REMOVED if are_alike(old, new) else ADDED
        if rank == REMOVED and len(renaming) == 1 and old not in stored:  # as in a copied line
            rank = CHANGED
        with ExitStack() as edits:
            for place, name in uses.items():
                if name in renaming:
                    edits.enter_context(replaced(place, [ast.Name(renaming[name])]))
            text = ast.unparse(node)
        yield rank, text


def numbers_exchanged(node: ast.stmt) -> Edits:
    """Two indices, or two coefficients, that follow each other and stand in each other's place."""
    if not isinstance(node, _SIMPLE | ast.Return):
        return
    indices: list[Place] = []
    coefficients: list[Place] = []
    for place in places(ast.Module([node], [])):
        is_signed = operators.number(place.holder) is not None  # the sign is part of the number
        if operators.number(place.node) is not None and not is_signed:
            group = indices if place.field == "slice" else coefficients
            group.append(place)
    for one, other in (*pairwise(indices), *pairwise(coefficients)):
        first, second = copy.copy(one.node), copy.copy(other.node)
        with replaced(one, [second]), replaced(other, [first]):
            text = ast.unparse(node)
        yield EXCHANGED, text


def _unshared(node: ast.AugAssign, left: str, right: str) -> Edits:
    """An update in place reaches every alias, and counts a repeated index only once."""
    if isinstance(node.target, ast.Name):
        yield REMOVED, f"{left} = {ast.unparse(ast.BinOp(node.target, node.op, node.value))}"
    elif isinstance(node.target, ast.Subscript) and isinstance(node.op, ast.Add | ast.Sub):
        function = "add" if isinstance(node.op, ast.Add) else "subtract"
        array, index = ast.unparse(node.target.value), ast.unparse(node.target.slice)
        if ":" not in index:
            yield REMOVED, f"np.{function}.at({array}, ({index}), {right})"
