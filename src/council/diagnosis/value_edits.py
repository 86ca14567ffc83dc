"""Edits of one expression: a number, a name, an operation, or something that it lacks."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from itertools import combinations, pairwise

from council.diagnosis.ranks import (
    ADDED,
    ARRAY_ADDED,
    CHANGED,
    EXCHANGED,
    FAR_FETCHED,
    REMOVED,
    Edits,
)
from council.diagnosis.trees import Place
from council.diagnosis.values import REAL, WHOLE, Kind, near
from council.mutation import operators

_SMALL = 0.05  # a number below this may be orders of magnitude off; a convention
_NORMS = ("max", "amax", "sum", "mean")
_FURTHER_FORMS: dict[type, tuple[str, ...]] = {
    ast.Add: ("a", "b"),
    ast.Sub: ("b - a", "a", "b"),
    ast.Mult: ("a / b", "b", "a @ b"),
    ast.Div: ("b / a",),
    ast.FloorDiv: ("a / b",),
    ast.Pow: ("a ** -b", "a * b", "a"),
    ast.MatMult: ("b @ a", "a * b"),
}
_MISTAKEN = (
    ("min", "max"),
    ("minimum", "maximum"),
    ("argmin", "argmax"),
    ("add", "subtract"),
    ("sin", "cos"),
    ("floor", "ceil"),
    ("any", "all"),
    ("sum", "mean", "max"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("float32", "float64"),
    ("asarray", "array"),
)


def of_value(place: Place, names: dict[str, Kind]) -> Edits:
    node = place.node
    if isinstance(node, ast.Slice | ast.Starred) or _holds_slice(node):
        return
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return
    if isinstance(place.holder, ast.Expr):  # its value is thrown away, so only a call will do
        yield from (edit for edit in _of_operation(node) if edit[0] == EXCHANGED)
        return
    value = operators.number(node)
    if value is not None:
        yield from _of_number(place, value, names)
        return
    yield from _of_operation(node)
    yield from _of_name(node, names)
    # With two branches, a fixed test would hide the faulty one, and mend nothing.
    if place.field == "test" and not getattr(place.holder, "orelse", None):
        yield from ((FAR_FETCHED, "True"), (REMOVED, "False"))
    text = f"({ast.unparse(node)})"
    kind = WHOLE if _is_count(node, names) else names.get(ast.unparse(node))
    if _counts(place, kind):
        yield from ((REMOVED, f"{text} + 1"), (REMOVED, f"{text} - 1"))
    elif is_term(place, kind):
        yield from _of_term(text, kind, names)
        if kind == REAL and place.field == "args":  # a stage's time, as in `t + c * h`
            for one, other in combinations(near(names, REAL), 2):
                yield ADDED, f"{text} + {one} * {other}"
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and _is_kept(place):
        yield REMOVED, f"{text}.copy()"
    is_matrix = kind and len(kind.shape) == 2 and kind.shape[0] == kind.shape[1]
    if is_matrix or (isinstance(node, ast.Call) and place.field != "func"):
        yield ADDED, f"{text}.T"


def unsigned(place: Place, names: dict[str, Kind], negative: Collection[str]) -> Edits:
    """A missing `abs`: of a number that was seen to be negative, or of what a norm is taken of."""
    node, holder = place.node, place.holder
    if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", None), ast.Store):
        return
    text = ast.unparse(node)
    in_norm = isinstance(holder, ast.Call) and operators.callee(holder) in _NORMS
    is_signed = text in negative and names.get(text) == REAL
    if is_signed or (in_norm and is_term(place, names.get(text))):
        yield CHANGED, f"abs({text})"


def using_unread(place: Place, names: dict[str, Kind], unread: Collection[str]) -> Edits:
    """A quantity that is computed and never read may belong in another's place, or be a term."""
    reals = [name for name, kind in names.items() if kind.sort == "real" and "." not in name]
    forgotten = [name for name in reals if name in unread]
    is_read = isinstance(getattr(place.node, "ctx", None), ast.Load)
    if is_read and isinstance(place.node, ast.Subscript):  # a name has its own edits
        yield from ((EXCHANGED, name) for name in forgotten)
    if not (forgotten and isinstance(place.node, ast.BinOp) and place.field == "value"):
        return
    text = ast.unparse(place.node)
    for name in forgotten:
        for term in (name, *(f"{factor} * {name}" for factor in reals if factor != name)):
            yield from ((REMOVED, f"({text}) + {term}"), (REMOVED, f"({text}) - {term}"))


def _holds_slice(node: ast.expr) -> bool:
    return isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts)


def _of_number(place: Place, value: float, names: dict[str, Kind]) -> Edits:
    changed = [eval(edit.form, {"a": value}) for edit in operators.constant(value)]
    changed += [value - 1, -value, value * 2, type(value)(0), type(value)(1)]
    if isinstance(value, float) or value % 2 == 0:
        changed.append(type(value)(value / 2))
    elif isinstance(place.holder, ast.BinOp):
        changed.append(value / 2)
    if 0 < value < _SMALL:  # a tolerance or a guard
        changed += [float(f"{value * factor:.12g}") for factor in (1e-3, 1e-6, 1e-9)]
    if isinstance(value, int) and place.field == "args" and value > 1:  # a count of iterations
        changed += [value * 10, value * 100]
    for number in changed:
        if number != idle_number(place):
            yield CHANGED, repr(number)
    digits = repr(value)
    for position, (one, other) in enumerate(pairwise(digits)):
        if (one + other).isdigit() and "0" not in (one, other):
            yield EXCHANGED, digits[:position] + other + one + digits[position + 2 :]
    for name, kind in names.items():
        if kind in (REAL, WHOLE) and name.count(".") <= 1:
            yield REMOVED if isinstance(place.holder, ast.Compare) else ADDED, name
    if isinstance(value, float):
        for name in near(names, REAL):
            yield ADDED, f"{value!r} * {name}"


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


def _of_name(node: ast.expr, names: dict[str, Kind]) -> Edits:
    """Another name for a value of the same kind, or for a function that is often mistaken."""
    if not isinstance(node, ast.Name | ast.Attribute):
        return
    text = ast.unparse(node)
    owner, dot, last = text.rpartition(".")
    for group in _MISTAKEN:
        if last in group:
            yield from ((CHANGED, f"{owner}{dot}{other}") for other in group)
    kind = names.get(text)
    if kind is None:
        return
    for name, other in names.items():
        is_near = name.rpartition(".")[0] in ("", "self", owner)
        if is_near and other == kind:
            yield EXCHANGED, name


def _is_count(node: ast.expr, names: dict[str, Kind]) -> bool:
    """Such as `len(x)`, `x.size`, `x.shape[0]` or `cells[0]`."""
    match node:
        case ast.Call(func=ast.Name(id="len")) | ast.Attribute(attr="size"):
            return True
        case ast.Subscript(value=ast.Attribute(attr="shape"), slice=ast.Constant()):
            return True
        case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant()) if name in names:
            return names[name].sort == "whole" and len(names[name].shape) == 1
    return False


def _counts(place: Place, kind: Kind | None) -> bool:
    """Whether it is a whole number that picks or counts, and so may be off by one."""
    in_range = isinstance(place.holder, ast.Call) and operators.callee(place.holder) == "range"
    is_index = place.field in ("slice", "lower", "upper") and not isinstance(place.node, ast.Tuple)
    return kind == WHOLE or is_index or (in_range and place.field == "args")


def is_term(place: Place, kind: Kind | None) -> bool:
    """Whether it is a real quantity that stands whole: added, assigned, returned or passed on."""
    node, holder = place.node, place.holder
    if not (kind.sort == "real" if kind else operators.is_quantity(node)):
        return False
    if isinstance(holder, ast.BinOp):
        is_divisor = isinstance(holder.op, ast.Div) and place.field == "right"
        return isinstance(holder.op, ast.Add | ast.Sub) or is_divisor
    if isinstance(holder, ast.Expr | ast.Attribute | ast.Subscript):
        return False
    return place.field in ("value", "args", "elts", "elt", "left", "comparators", "body", "orelse")


def _of_term(text: str, kind: Kind | None, names: dict[str, Kind]) -> Edits:
    yield ADDED, operators.SIGN.form.replace("a", text)
    for form in ("0.5 * {}", "2 * {}", "abs({})", "{} ** 2", "{} ** 0.5"):
        yield ADDED, form.format(text)
    for name in near(names, REAL):
        yield ADDED, f"{name} * {text}"
        yield ADDED, f"{text} / {name}"
        if kind in (REAL, None):
            rank = ADDED if kind else ARRAY_ADDED
            for term in (f"+ {name}", f"- {name}", f"+ 0.5 * {name}"):
                yield rank, f"{text} {term}"
    rows = {each.shape[0] for each in names.values() if len(each.shape) > 1}
    for name, other in names.items():
        if other.sort != "real" or not other.shape or name.count(".") > 1:
            continue
        rank = FAR_FETCHED if "." in name.removeprefix("self.") else ARRAY_ADDED
        is_by_row = len(other.shape) == 1 and other.shape[0] in rows
        for factor in (name, f"{name}[:, None]") if is_by_row else (name,):
            yield rank, f"{factor} * {text}"
            yield rank, f"{text} / {factor}"
        if kind in (other, None):
            yield rank, f"{text} + {name}"
            yield rank, f"{text} - {name}"


def _is_kept(place: Place) -> bool:
    """Whether the value itself is stored or handed on, so that a later write could reach it."""
    stored = isinstance(place.holder, ast.Assign | ast.Return) and place.field == "value"
    return stored or place.field in ("elts", "args")
