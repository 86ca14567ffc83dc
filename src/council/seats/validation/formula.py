"""Arithmetic on named quantities, as an experiment's scene states its numbers."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, FiniteFloat

LONGEST = 200  # characters

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


@cache
def _parse(text: str) -> ast.expr:
    advice = f"write numbers, names, brackets and + - * / ** in at most {LONGEST} characters"
    if len(text) > LONGEST:
        raise ValueError(f"the formula is too long; {advice}")
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        raise ValueError(f"cannot read the formula {text!r}; {advice}") from None
    for node in ast.walk(tree):
        number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
        if not (number or type(node) in (ast.BinOp, ast.UnaryOp, ast.Name, ast.Load, *_OPERATORS)):
            raise ValueError(f"cannot use the formula {text!r}; {advice}")
    return tree


def _checked(formula: float | str) -> float | str:
    _parse(str(formula))
    return formula


NumberOrFormula = Annotated[FiniteFloat | str, AfterValidator(_checked)]


def names(formula: float | str) -> set[str]:
    return {node.id for node in ast.walk(_parse(str(formula))) if isinstance(node, ast.Name)}


def evaluate(formula: float | str, values: Mapping[str, Any], one: Any) -> Any:
    """The formula's value. `one` is an array of ones, which gives every number its shape."""

    def value(node: Any) -> Any:
        if isinstance(node, ast.BinOp):
            return _OPERATORS[type(node.op)](value(node.left), value(node.right))
        if isinstance(node, ast.UnaryOp):
            return _OPERATORS[type(node.op)](value(node.operand))
        return one * (values[node.id] if isinstance(node, ast.Name) else float(node.value))

    return value(_parse(str(formula)))
