"""Edits of one expression that is wrong as it stands: its number, operation or indices."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from council.diagnosis.name_edits import lookalikes, of_name
from council.diagnosis.ranks import ADDED, CHANGED, EXCHANGED, FAR_FETCHED, REMOVED, Edits
from council.diagnosis.scope import Scope
from council.diagnosis.trees import Place
from council.diagnosis.values import REAL, WHOLE
from council.mutation import operators

_SMALL = 0.05  # a number below this may be orders of magnitude off; a convention
_FURTHER_FORMS: dict[type, tuple[str, ...]] = {
    ast.Add: ("a", "b"),
    ast.Sub: ("b - a", "a", "b"),
    ast.Mult: ("a / b", "b"),
    ast.Div: ("b / a",),
    ast.FloorDiv: ("a / b",),
    ast.Pow: ("a ** -b", "a * b", "a"),
    ast.MatMult: ("b @ a", "a * b"),
    ast.BitXor: ("a ** b",),
}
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
    if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
        for parts in _reordered(node.elts):
            yield EXCHANGED, ast.unparse(ast.Tuple(parts))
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
    yield from _as_matrix_product(node, scope)
    yield from of_name(node, scope)
    yield from _of_keywords(place)
    yield from lookalikes(node, scope)
    if place.field == "test" and not isinstance(node, ast.Compare | ast.UnaryOp):
        yield EXCHANGED, f"not ({ast.unparse(node)})"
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
            for regrouped in _regrouped(node):
                yield EXCHANGED if _mixes_sum_and_product(node) else REMOVED, ast.unparse(regrouped)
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
            for exchanged in _reordered(parts):
                yield REMOVED, ast.unparse(ast.Tuple(exchanged, ast.Load()))
        case ast.List(elts=parts):  # as in a row of a tableau
            for exchanged in _reordered(parts):
                yield EXCHANGED, ast.unparse(ast.List(exchanged, ast.Load()))
        case ast.Attribute(value=inner, attr="T") | ast.Subscript(value=inner):
            yield REMOVED, ast.unparse(inner)


def _as_matrix_product(node: ast.expr, scope: Scope) -> Edits:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        kinds = scope.kind(node.left), scope.kind(node.right)
        if all(kind and kind.shape for kind in kinds):
            yield _formed("a @ b", node.left, node.right)


def _mixes_sum_and_product(node: ast.BinOp) -> bool:
    operations = [each for each in (node, node.left, node.right) if isinstance(each, ast.BinOp)]
    return len({isinstance(each.op, ast.Add | ast.Sub) for each in operations}) > 1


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


def _regrouped(node: ast.BinOp) -> Iterator[ast.BinOp]:
    """Brackets that are missing, or in the wrong place."""
    left, outer, right = node.left, node.op, node.right
    if isinstance(left, ast.BinOp) and type(left.op) is not type(outer):
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, outer, right))
        yield ast.BinOp(ast.BinOp(left.left, outer, right), left.op, left.right)
    if isinstance(right, ast.BinOp):
        yield ast.BinOp(ast.BinOp(left, outer, right.left), right.op, right.right)
        if isinstance(outer, ast.Mult) != isinstance(right.op, ast.Mult):
            yield ast.BinOp(right.left, right.op, ast.BinOp(left, outer, right.right))


def _reordered(parts: list[ast.expr]) -> Iterator[list[ast.expr]]:
    yield from _exchanged(parts)
    yield parts[::-1]


def _exchanged(parts: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for position, (first, second) in enumerate(pairwise(parts)):
        yield [*parts[:position], second, first, *parts[position + 2 :]]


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
