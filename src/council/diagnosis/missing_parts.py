"""Edits of one expression that lacks something: a factor, a term, a copy, a mask or an offset."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import combinations

from council.diagnosis.ranks import (
    ADDED,
    ARRAY_ADDED,
    CHANGED,
    EXCHANGED,
    FAR_FETCHED,
    REMOVED,
    Edits,
)
from council.diagnosis.scope import Scope
from council.diagnosis.trees import Place
from council.diagnosis.value_edits import is_read
from council.diagnosis.values import REAL, WHOLE, Kind
from council.mutation import operators

_NORMS = ("max", "amax", "sum", "mean")
_WHOLE_FIELDS = ("value", "args", "elts", "elt", "left", "comparators", "body", "orelse")


def of_missing_part(place: Place, scope: Scope) -> Edits:
    node = place.node
    if not is_read(place) or isinstance(place.holder, ast.Expr) or place.field == "func":
        return
    if operators.number(node) is not None:
        return
    text, kind = f"({ast.unparse(node)})", scope.kind(node)
    if _counts(place, kind):
        yield from ((REMOVED, f"{text} + 1"), (REMOVED, f"{text} - 1"))
    if kind and kind.sort == "truth" and kind.shape:
        yield REMOVED, f"~{text}"
    if kind is None or kind.sort != "real":
        return
    if _lacks_abs(place, scope, kind):
        yield CHANGED, f"abs({text})"
    may_be_shared = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
    if kind.shape and may_be_shared and _is_kept(place):
        yield CHANGED if isinstance(place.holder, ast.Assign) else EXCHANGED, f"{text}.copy()"
    if kind.shape and may_be_shared:
        yield ARRAY_ADDED, f"{text}[::-1]"
    if len(kind.shape) == 2 and kind.shape[0] == kind.shape[1]:
        yield ADDED, f"{text}.T"
    if not isinstance(place.holder, ast.Attribute | ast.Subscript):
        yield from _with_forgotten(place, text, kind, scope)
        yield from _with_partner(place, text, kind, scope)
    if is_term(place, kind):
        yield from _with_number(place, text, kind, scope)
        yield from _with_array(place, text, kind, scope)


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
    return place.field in _WHOLE_FIELDS


def _counts(place: Place, kind: Kind | None) -> bool:
    """Whether it is a whole number that picks or counts, and so may be off by one."""
    if kind is None:
        return place.field in ("slice", "lower", "upper") and not isinstance(place.node, ast.Tuple)
    return kind.sort == "whole" and (kind == WHOLE or isinstance(place.node, ast.Call))


def _lacks_abs(place: Place, scope: Scope, kind: Kind) -> bool:
    """A number that was seen to be negative may, and so may what a norm is taken of."""
    holder = place.holder
    if isinstance(holder, ast.Call) and operators.callee(holder) in _NORMS:
        return True
    if isinstance(holder, ast.Attribute) and holder.attr in _NORMS:
        return True
    return kind == REAL and ast.unparse(place.node) in scope.negative


def _is_kept(place: Place) -> bool:
    """Whether the value itself is stored or handed on, so that a later write could reach it."""
    stored = isinstance(place.holder, ast.Assign | ast.Return) and place.field == "value"
    return stored or place.field in ("elts", "args")


def _with_number(place: Place, text: str, kind: Kind, scope: Scope) -> Edits:
    yield ADDED, operators.SIGN.form.replace("a", text)
    is_offset = kind == REAL and isinstance(place.holder, ast.BinOp) and place.field == "right"
    yield CHANGED if is_offset else ADDED, f"0.5 * {text}"  # as in `t + dt`
    for form in ("2 * {}", "abs({})", "{} ** 2", "{} ** 0.5"):
        yield ADDED, form.format(text)
    if isinstance(place.node, ast.Call) and operators.callee(place.node) == "arange":
        yield ADDED, f"{text} + 0.5"
    for name in scope.near(REAL):
        if text == f"({name})":
            continue
        yield from ((ADDED, f"{name} * {text}"), (ADDED, f"{text} / {name}"))
        for term in (f"+ {name}", f"- {name}", f"+ 0.5 * {name}"):
            yield ADDED if kind == REAL else FAR_FETCHED, f"{text} {term}"
    if kind == REAL and place.field == "args":  # a stage's time, as in `t + c * h`
        for one, other in combinations(scope.near(REAL), 2):
            yield ARRAY_ADDED, f"{text} + {one} * {other}"


def _with_array(place: Place, text: str, kind: Kind, scope: Scope) -> Edits:
    for rank, operand, other in _operands(place, scope):
        for factor in _fitted_to(kind, operand, other):
            yield from ((rank, f"{factor} * {text}"), (rank, f"{text} / {factor}"))
        if other == kind and text != f"({operand})":
            yield from ((rank, f"{text} + {operand}"), (rank, f"{text} - {operand}"))
    for name in scope.near(kind):
        yield FAR_FETCHED, f"2 * {text} - {name}"  # as a ghost cell mirrors
        yield FAR_FETCHED, f"0.5 * ({text} + {name})"


def _operands(place: Place, scope: Scope) -> Iterator[tuple[int, str, Kind]]:
    """The real quantities at hand, but for the plain names of numbers."""
    indices = _indices(place, scope)
    for name, kind in scope.names.items():
        is_plain = "." not in name.removeprefix("self.")
        if kind.sort != "real" or (is_plain and kind == REAL):
            continue
        if is_plain or name.count(".") == 1 or name in scope.expressions:
            rank = ARRAY_ADDED if is_plain or name in scope.expressions else FAR_FETCHED
            yield rank, name, kind
            if len(kind.shape) == 1:
                yield from ((rank, f"{name}[{index}]", REAL) for index in indices)
    for text, node in scope.nodes.items():
        if isinstance(node, ast.Subscript) and scope.expressions[text].sort == "real":
            yield ARRAY_ADDED, text, scope.expressions[text]


def _indices(place: Place, scope: Scope) -> list[str]:
    """The whole numbers that its statement picks with, and its loop counts with."""
    found: list[ast.expr] = []
    for node in ast.walk(place.statement):
        if isinstance(node, ast.Subscript):
            found += node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if isinstance(place.loop, ast.For):
        found.append(place.loop.target)
    return sorted({ast.unparse(each) for each in found if scope.kind(each) == WHOLE})


def _forgotten(place: Place, scope: Scope) -> Iterator[tuple[str, Kind]]:
    """An array comes whole, and by the row."""
    for name, kind in scope.forgotten.items():
        yield name, kind
        if kind.shape and kind.sort == "real":
            for index in _indices(place, scope):
                yield f"{name}[{index}]", Kind(kind.sort, kind.shape[1:])


def _fitted_to(kind: Kind, operand: str, other: Kind) -> Iterator[str]:
    """The ways in which the operand can multiply a value of that kind, and leave its shape."""
    pairs = zip(reversed(other.shape), reversed(kind.shape), strict=False)
    if len(other.shape) <= len(kind.shape) and all(own in (1, its) for own, its in pairs):
        yield operand
    is_row = len(other.shape) == 1 and len(kind.shape) == 2
    is_shared = len(other.shape) == 1 and kind.shape == (3,)  # one vector for all nodes
    if (is_row and other.shape[0] == kind.shape[0]) or is_shared:
        yield f"{operand}[:, None]"


def _with_forgotten(place: Place, text: str, kind: Kind, scope: Scope) -> Edits:
    """The rank of an edit that uses what was forgotten is lowered later."""
    is_whole = isinstance(place.holder, ast.stmt) or (place.field == "args" and kind == REAL)
    for name, other in _forgotten(place, scope):
        ways = list(_fitted_to(kind, name, other))
        if other.sort == "truth" and other.shape and is_term(place, kind):
            for mask in ways:
                yield from ((ADDED, f"{text} * {mask}"), (ADDED, f"{text} * ~{mask}"))
        if other.sort != "real":
            continue
        if other == kind:
            yield ADDED, name
        for way in ways:
            yield from ((ADDED, f"{text} + {way}"), (ADDED, f"{text} - {way}"))
            if is_term(place, kind):
                yield from ((ADDED, f"{way} * {text}"), (ADDED, f"{text} / {way}"))
            if is_whole:
                yield from _with_product(text, way, kind, scope)


def _with_product(text: str, forgotten: str, kind: Kind, scope: Scope) -> Edits:
    for name, other in scope.names.items():
        if other.sort == "real" and ("." not in name or name in scope.expressions):
            for factor in _fitted_to(kind, name, other):
                yield ARRAY_ADDED, f"{text} + {factor} * {forgotten}"
                yield ARRAY_ADDED, f"{text} - {factor} * {forgotten}"


def _with_partner(place: Place, text: str, kind: Kind, scope: Scope) -> Edits:
    """One end of a pair where both count: `v[j]` for `v[j] - v[i]`, or `2 * r[i]` for a sum."""
    node, doubled = place.node, False
    if isinstance(node, ast.BinOp) and operators.number(node.left) == 2:
        node, doubled = node.right, True
    if not isinstance(node, ast.Subscript):
        return
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    index = scope.kind(parts[0]) if isinstance(parts[0], ast.Name) else None
    if index is None or index.sort != "whole":
        return
    own = ast.unparse(node)
    for name in scope.near(index):
        partner = ast.unparse(ast.Subscript(node.value, _index([ast.Name(name), *parts[1:]])))
        if partner == own:
            continue
        if doubled:
            yield ADDED, f"{own} + {partner}"
        else:
            yield from ((ARRAY_ADDED, f"{own} - {partner}"), (ARRAY_ADDED, f"{partner} - {own}"))
            yield FAR_FETCHED, f"0.5 * ({own} + {partner})"


def _index(parts: list[ast.expr]) -> ast.expr:
    return ast.Tuple(parts) if len(parts) > 1 else parts[0]
