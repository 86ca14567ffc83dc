"""Edits of one expression that is wrong as it stands: its number, name, operation or indices."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from council.diagnosis.ranks import ADDED, CHANGED, EXCHANGED, FAR_FETCHED, REMOVED, Edits
from council.diagnosis.scope import Scope
from council.diagnosis.trees import Place
from council.diagnosis.values import REAL, WHOLE
from council.mutation import operators

_SMALL = 0.05  # a number below this may be orders of magnitude off; a convention
_FURTHER_FORMS: dict[type, tuple[str, ...]] = {
    ast.Add: ("a", "b"),
    ast.Sub: ("b - a", "a", "b"),
    ast.Mult: ("a / b", "b", "a @ b"),
    ast.Div: ("b / a",),
    ast.FloorDiv: ("a / b",),
    ast.Pow: ("a ** -b", "a * b", "a"),
    ast.MatMult: ("b @ a", "a * b"),
    ast.BitXor: ("a ** b",),
}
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
# Arguments whose default is often not what was meant, by the function that takes them.
_KEYWORDS = {
    "axis": (("0", "1", "-1"), ("roll", "sum", "mean", "norm", "diff", "cumsum", "max", "repeat")),
    "endpoint": (("False",), ("linspace",)),
    "indexing": (("'ij'",), ("meshgrid",)),
    "keepdims": (("True",), ("sum", "mean", "norm")),
    "order": (("'F'",), ("ravel", "reshape", "flatten")),
}
_OTHER_TEXT = {"ij": "xy", "xy": "ij", "F": "C", "C": "F", "left": "right", "right": "left"}


def of_value(place: Place, scope: Scope) -> Edits:
    node = place.node
    if isinstance(node, ast.Subscript):
        yield from _shifted(node)
    if not is_read(place):
        return
    if isinstance(place.holder, ast.Expr):  # its value is thrown away, so only a call will do
        yield from (edit for edit in _of_operation(node) if edit[0] == EXCHANGED)
        return
    value = operators.number(node)
    if value is not None:
        yield from _of_number(place, value, scope)
        return
    yield from _of_operation(node)
    yield from _of_name(node, scope)
    yield from _of_keywords(place)
    yield from _lookalikes(node, scope)
    # With two branches, a fixed test would hide the faulty one, and mend nothing.
    if place.field == "test" and not getattr(place.holder, "orelse", None):
        yield from ((FAR_FETCHED, "True"), (REMOVED, "False"))


def is_read(place: Place) -> bool:
    """Whether it is an expression that gives a value of its own."""
    node = place.node
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    if isinstance(node, ast.Starred) or any(isinstance(part, ast.Slice) for part in parts):
        return False
    return not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _of_number(place: Place, value: float, scope: Scope) -> Edits:
    changed = [eval(edit.form, {"a": value}) for edit in operators.constant(value)]
    changed += [value - 1, -value, value * 2, type(value)(0), type(value)(1)]
    if isinstance(value, float) or value % 2 == 0:
        changed.append(type(value)(value / 2))
    elif isinstance(place.holder, ast.BinOp):
        changed.append(value / 2)
    if 0 < value < _SMALL:  # a tolerance or a guard
        changed += [float(f"{value * factor:.12g}") for factor in (1e-3, 1e-6, 1e-9)]
    is_limit = place.field in ("args", "defaults", "value")
    if isinstance(value, int) and is_limit and value >= 1:  # such as a count of iterations
        changed += [value * 10, value * 100]
    for number in changed:
        if number != idle_number(place):
            yield CHANGED, repr(number)
    digits = repr(value)
    for position, (one, other) in enumerate(pairwise(digits)):
        if (one + other).isdigit() and "0" not in (one, other):
            yield EXCHANGED, digits[:position] + other + one + digits[position + 2 :]
    is_index = picks(place)
    for name, kind in scope.names.items():
        if name.count(".") <= 1 and (kind == WHOLE or (kind == REAL and not is_index)):
            yield REMOVED if is_index or isinstance(place.holder, ast.Compare) else ADDED, name
    if isinstance(value, float):
        for name in scope.near(REAL):
            yield ADDED, f"{value!r} * {name}"


def picks(place: Place) -> bool:
    """Whether it is an index, or a part of one."""
    if place.field in ("slice", "lower", "upper", "step"):
        return True
    subscripts = [node for node in ast.walk(place.statement) if isinstance(node, ast.Subscript)]
    return any(place.holder is each.slice for each in subscripts)


def idle_number(place: Place) -> int | None:
    """The number that would have no effect in that place, and is better left out than written."""
    if not isinstance(place.holder, ast.BinOp):
        return None
    if place.field == "left":
        return {ast.Add: 0, ast.Mult: 1}.get(type(place.holder.op))
    return {ast.Add: 0, ast.Sub: 0, ast.Mult: 1, ast.Div: 1}.get(type(place.holder.op))


def _of_operation(node: ast.expr) -> Edits:
    choice = operators.operation(node)
    if choice:
        for edit in choice.edits:
            rank, text = _formed(edit.form, *choice.operands)
            is_odd = {choice.original, edit.form} in ({"a + b", "a * b"}, {"a - b", "a * b"})
            yield ADDED if is_odd else rank, text
    match node:
        case ast.BinOp(left=left, op=operator, right=right):
            for form in _FURTHER_FORMS.get(type(operator), ()):
                yield _formed(form, left, right)
            yield from _regrouped(node)
        case ast.BoolOp(op=operator, values=values):
            other = ast.Or() if isinstance(operator, ast.And) else ast.And()
            yield CHANGED, ast.unparse(ast.BoolOp(other, values))
            yield from ((REMOVED, ast.unparse(value)) for value in values)
        case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
            yield REMOVED, ast.unparse(operand)
        case ast.Constant(value=bool() as truth):
            yield CHANGED, repr(not truth)
        case ast.IfExp(test=test, body=body, orelse=orelse):
            yield EXCHANGED, ast.unparse(ast.IfExp(test, orelse, body))
        case ast.Call(func=function, args=arguments, keywords=keywords):
            for exchanged in _exchanged(arguments):
                yield EXCHANGED, ast.unparse(ast.Call(function, exchanged, keywords))
            for argument in arguments:
                if not isinstance(argument, ast.Starred):
                    yield REMOVED, ast.unparse(argument)
            if isinstance(function, ast.Attribute):
                yield REMOVED, ast.unparse(function.value)
        case ast.Tuple(elts=parts):
            for exchanged in _exchanged(parts):
                yield REMOVED, ast.unparse(ast.Tuple(exchanged, ast.Load()))
        case ast.List(elts=parts):  # as in a row of a tableau
            for exchanged in _exchanged(parts):
                yield EXCHANGED, ast.unparse(ast.List(exchanged, ast.Load()))
        case ast.Attribute(value=inner, attr="T") | ast.Subscript(value=inner):
            yield REMOVED, ast.unparse(inner)


def _formed(form: str, *operands: ast.expr) -> tuple[int, str]:
    """A form of the mutation seat's, on these operands."""
    texts = dict(zip(operators.OPERANDS, map(ast.unparse, operands), strict=False))
    rank = CHANGED
    if len(operands) > 1 and form in operators.OPERANDS:
        dropped = operands[1 - operators.OPERANDS.index(form)]
        rank = REMOVED if operators.number(dropped) is None else CHANGED
    elif form.startswith("b"):
        rank = EXCHANGED
    return rank, re.sub(r"\b[ab]\b", lambda name: f"({texts[name[0]]})", form)


def _regrouped(node: ast.BinOp) -> Edits:
    """Brackets that are missing, or in the wrong place."""
    left, right = node.left, node.right
    if isinstance(left, ast.BinOp) and type(left.op) is not type(node.op):
        inner = ast.BinOp(left.right, node.op, right)
        yield REMOVED, ast.unparse(ast.BinOp(left.left, left.op, inner))
    if isinstance(right, ast.BinOp):
        inner = ast.BinOp(left, node.op, right.left)
        yield REMOVED, ast.unparse(ast.BinOp(inner, right.op, right.right))


def _exchanged(parts: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for position, (first, second) in enumerate(pairwise(parts)):
        yield [*parts[:position], second, first, *parts[position + 2 :]]


def _of_name(node: ast.expr, scope: Scope) -> Edits:
    """Another name for a value of the same kind, or for a function that is often mistaken."""
    if not isinstance(node, ast.Name | ast.Attribute):
        return
    text = ast.unparse(node)
    owner, dot, last = text.rpartition(".")
    for group in _MISTAKEN:
        if last in group:
            yield from ((CHANGED, f"{owner}{dot}{other}") for other in group)
    kind = scope.names.get(text)
    for name, other in scope.names.items():
        is_near = name.rpartition(".")[0] in ("", "self", owner)
        if other == kind and (is_near or name in scope.expressions or name in scope.forgotten):
            yield EXCHANGED, name


def _of_keywords(place: Place) -> Edits:
    node = place.node
    is_option = isinstance(node, ast.Constant) and isinstance(place.holder, ast.keyword)
    if is_option and node.value in _OTHER_TEXT:
        yield CHANGED, repr(_OTHER_TEXT[node.value])
    if not isinstance(node, ast.Call):
        return
    for given in node.keywords:
        kept = [each for each in node.keywords if each is not given]
        yield REMOVED, ast.unparse(ast.Call(node.func, node.args, kept))
    for name, (values, functions) in _KEYWORDS.items():
        if operators.callee(node) in functions and name not in [each.arg for each in node.keywords]:
            for value in values:
                keywords = [*node.keywords, ast.keyword(name, ast.Name(value))]
                yield EXCHANGED, ast.unparse(ast.Call(node.func, node.args, keywords))


def _lookalikes(node: ast.expr, scope: Scope) -> Edits:
    """Another of the function's own expressions: one that holds this one, or is held like it."""
    kind, text = scope.kind(node), ast.unparse(node)
    if kind is None or kind.sort not in ("real", "whole"):
        return
    if isinstance(node, ast.Subscript):  # a value that has a name, such as a newer state
        yield from ((REMOVED, name) for name in scope.near(kind))
    for other_text, other in scope.nodes.items():
        if scope.expressions[other_text] != kind:
            continue
        if isinstance(other, ast.BinOp) and text in map(ast.unparse, (other.left, other.right)):
            yield ADDED, other_text
        elif isinstance(other, ast.Subscript) and isinstance(node, ast.Subscript):
            if ast.unparse(other.value) == ast.unparse(node.value):
                yield REMOVED, other_text
        elif isinstance(other, ast.Subscript) and isinstance(node, ast.Name):
            yield ADDED, other_text


def _shifted(node: ast.Subscript) -> Edits:
    """A slice that lies one place off, as `1:-1` does from `:-2` and `2:`, or runs one too far."""
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    for position, part in enumerate(parts):
        if not isinstance(part, ast.Slice) or part.step:
            continue
        low, high = (operators.number(end) if end else 0 for end in (part.lower, part.upper))
        if low is None or high is None or high > 0:
            continue
        for rank, below, above in ((EXCHANGED, 1, 1), (EXCHANGED, -1, -1), (REMOVED, 1, -1)):
            if low + below >= 0 >= high + above:
                ends = [ast.Constant(end) if end else None for end in (low + below, high + above)]
                moved = [*parts[:position], ast.Slice(*ends), *parts[position + 1 :]]
                index = ast.Tuple(moved) if len(moved) > 1 else moved[0]
                yield rank, ast.unparse(ast.Subscript(node.value, index))
    if len(parts) == 2:
        yield EXCHANGED, ast.unparse(ast.Subscript(node.value, ast.Tuple(parts[::-1])))
