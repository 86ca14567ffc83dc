"""Arithmetic on named quantities, as an experiment states its numbers."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any

import numpy as np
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
_FUNCTIONS: dict[str, np.ufunc] = {
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
}
_ADVICE = (
    f"write numbers, names, brackets, + - * / ** and {', '.join(_FUNCTIONS)} "
    f"in at most {LONGEST} characters"
)

Values = Mapping[str, Any]  # NumPy numbers, or arrays that broadcast
Function = Callable[[Values], Any]


@cache
def _parse(text: str) -> tuple[Function, frozenset[str]]:
    """The formula as a function, and the names that it reads. No text is run as Python."""
    if len(text) > LONGEST:
        raise ValueError(f"the formula is too long; {_ADVICE}")
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        raise ValueError(f"cannot read the formula {text!r}; {_ADVICE}") from None
    read = set()

    def build(node: ast.expr) -> Function:
        match node:
            case ast.Name(name):
                read.add(name)
                return operator.itemgetter(name)
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                number = np.float64(value)
                return lambda values: number
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _applied(_OPERATORS[type(sign)], build(operand))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _applied(_OPERATORS[type(sign)], build(left), build(right))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                if len(arguments) == _FUNCTIONS[name].nin:
                    return _applied(_FUNCTIONS[name], *map(build, arguments))
        raise ValueError(f"cannot use the formula {text!r}; {_ADVICE}")

    return build(tree), frozenset(read)


def _applied(
    operation: Callable[..., Any], first: Function, second: Function | None = None
) -> Function:
    if second is None:
        return lambda values: operation(first(values))
    return lambda values: operation(first(values), second(values))


def _checked(formula: float | str) -> float | str:
    _parse(str(formula))
    return formula


NumberOrFormula = Annotated[FiniteFloat | str, AfterValidator(_checked)]
Formula = Annotated[str, AfterValidator(_checked)]


def names(formulas: object) -> set[str]:
    """Those that a formula reads, or all the formulas in nested tuples and dicts."""
    if isinstance(formulas, str):
        return set(_parse(formulas)[1])
    if isinstance(formulas, dict):
        formulas = tuple(formulas.values())
    found: set[str] = set()
    if isinstance(formulas, tuple):
        for part in formulas:
            found |= names(part)
    return found


def evaluate(formula: float | str, values: Values, one: Any = 1.0) -> Any:
    """The formula's value. `one` is an array of ones, which gives a constant its shape."""
    return one * _parse(str(formula))[0](values)
