"""Edits of a name, or of an expression, that stands in the place of one like it."""

from __future__ import annotations

import ast
import re
from difflib import SequenceMatcher

from council.diagnosis.mirrors import are_opposite
from council.diagnosis.ranks import ADDED, CHANGED, EXCHANGED, REMOVED, Edits
from council.diagnosis.scope import Scope
from council.diagnosis.values import REAL
from council.mutation import operators

# Both are conventions.
FEW_NAMES = 3  # of one kind: among so few, any may stand for another
SAME_LETTERS = 0.5  # the share that makes two names alike

_PART = re.compile(r"[^\W\d_]+")
_BLANK = ("zeros", "zeros_like")
_MISTAKEN = (
    ("min", "max"),
    ("minimum", "maximum"),
    ("argmin", "argmax"),
    ("add", "subtract"),
    ("sin", "cos"),
    ("floor", "ceil", "rint"),
    ("int", "round"),
    ("any", "all"),
    ("sum", "mean", "max"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("float32", "float64"),
    ("int", "float"),
    ("asarray", "array"),
    ("tile", "repeat"),
    ("append", "appendleft"),
    ("pop", "popleft"),
    ("tril", "triu"),
    ("fft", "ifft"),
    ("fft2", "ifft2"),
    ("real", "imag"),
)


def are_alike(one: str, other: str) -> bool:
    """As `dx` and `dy`, `i` and `j`, `v` and `v_new`, or `h` and `self.h`."""
    one, other = (name.rpartition(".")[2].lower() for name in (one, other))
    if len(one) == len(other) == 1 or one.startswith(other) or other.startswith(one):
        return True
    if set(_PART.findall(one)) & set(_PART.findall(other)) or are_opposite(one, other):
        return True
    return SequenceMatcher(None, one, other).ratio() >= SAME_LETTERS


def of_name(node: ast.expr, scope: Scope) -> Edits:
    """Another name for a value of the same kind, or for a function that is often mistaken."""
    if not isinstance(node, ast.Name | ast.Attribute):
        return
    text = ast.unparse(node)
    owner, dot, last = text.rpartition(".")
    for group in _MISTAKEN:
        if last in group:
            yield from ((CHANGED, f"{owner}{dot}{other}") for other in group)
    kind = scope.names.get(text)
    others = []
    for name, other in scope.names.items():
        is_near = name.rpartition(".")[0] in ("", "self", owner)
        is_at_hand = is_near or name in scope.expressions or name in scope.forgotten
        if other == kind and is_at_hand and name != text:
            others.append(name)
    for name in others:
        if are_alike(text, name):
            yield CHANGED, name
        else:
            yield EXCHANGED if len(others) <= FEW_NAMES else REMOVED, name


def lookalikes(node: ast.expr, scope: Scope) -> Edits:
    """Another of the function's own expressions: one that holds this one, or is built like it."""
    kind, text = scope.kind(node), ast.unparse(node)
    if kind is None or kind.sort not in ("real", "whole"):
        return
    if isinstance(node, ast.Subscript):  # a value that has a name, such as a newer state
        yield from ((REMOVED, name) for name in scope.near(kind))
    for other_text, other in scope.nodes.items():
        if scope.expressions[other_text] != kind:
            continue
        if isinstance(other, ast.BinOp) and text in map(ast.unparse, (other.left, other.right)):
            is_offset = isinstance(other.op, ast.Add | ast.Sub) and not kind.shape  # as `t + dt`
            yield EXCHANGED if is_offset else ADDED, other_text
        elif isinstance(other, ast.Subscript) and isinstance(node, ast.Subscript):
            if ast.unparse(other.value) == ast.unparse(node.value):
                yield REMOVED, other_text
        elif isinstance(other, ast.Subscript) and isinstance(node, ast.Name):
            yield ADDED, other_text
        elif isinstance(other, ast.Call) and isinstance(node, ast.Call):
            yield from _of_call(node, other, scope)


def _of_call(node: ast.Call, other: ast.Call, scope: Scope) -> Edits:
    if operators.callee(node) not in _BLANK:
        if len(other.args) == len(node.args):
            yield REMOVED, ast.unparse(ast.Call(other.func, node.args, node.keywords))
        return
    # A loop's first value was left at zero. It is what the loop computes, at the time zero.
    yield REMOVED, ast.unparse(other)
    for position, argument in enumerate(other.args):
        if scope.kind(argument) == REAL:
            arguments = [*other.args[:position], ast.Constant(0.0), *other.args[position + 1 :]]
            yield REMOVED, ast.unparse(ast.Call(other.func, arguments, other.keywords))
