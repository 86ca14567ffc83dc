"""Expressions as graphs of nodes, with their derivatives and their values.

Equal expressions are one object, so a derivative stays small and a shared part is computed once.
Every process reads a card, and importing sympy would take each of them longer than its runs.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np


class Jet(NamedTuple):
    """A field, or one of its derivatives."""

    field: str
    by: tuple[str, ...] = ()  # the variables, sorted

    @property
    def in_space(self) -> tuple[str, ...]:
        return tuple(variable for variable in self.by if variable != "t")

    def __str__(self) -> str:
        text = self.field
        for variable in self.by:
            text = f"d{variable}({text})"
        return text


Symbol = str | Jet  # a parameter, a coordinate or the time; or a jet


@dataclass(frozen=True, eq=False)
class Node:
    kind: str  # "number", "symbol", or an operation
    arguments: tuple[Node, ...]
    leaf: Any  # the number or the symbol


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
    "abs": np.abs,
}
_OPERATIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "+": operator.add,
    "*": operator.mul,
    "**": operator.pow,
    "sign": np.sign,
    "min": np.minimum,
    "max": np.maximum,
}


@cache
def _node(kind: str, arguments: tuple[Node, ...], leaf: Any) -> Node:
    return Node(kind, arguments, leaf)


def number(value: float) -> Node:
    return _node("number", (), np.float64(value))


def symbol(name: Symbol) -> Node:
    return _node("symbol", (), name)


def apply(kind: str, *arguments: Node) -> Node:
    return _node(kind, arguments, None)


ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)


def add(first: Node, second: Node) -> Node:
    if first is ZERO:
        return second
    if second is ZERO:
        return first
    if first.kind == second.kind == "number":
        return number(first.leaf + second.leaf)
    return apply("+", first, second)


def multiply(first: Node, second: Node) -> Node:
    if ZERO in (first, second):
        return ZERO
    if first is ONE:
        return second
    if second is ONE:
        return first
    return apply("*", first, second)


def power(base: Node, exponent: Node) -> Node:
    if exponent is ZERO:
        return ONE
    if exponent is ONE:
        return base
    return apply("**", base, exponent)


def negate(node: Node) -> Node:
    if node.kind == "number":
        return number(-node.leaf)
    return multiply(MINUS_ONE, node)


def subtract(first: Node, second: Node) -> Node:
    return add(first, negate(second))


def divide(first: Node, second: Node) -> Node:
    return multiply(first, power(second, MINUS_ONE))


# Each function's derivative, from its argument.
_SLOPES: dict[str, Callable[[Node], Node]] = {
    "sin": lambda x: apply("cos", x),
    "cos": lambda x: negate(apply("sin", x)),
    "exp": lambda x: apply("exp", x),
    "log": lambda x: divide(ONE, x),
    "sqrt": lambda x: divide(number(0.5), apply("sqrt", x)),
    "tanh": lambda x: subtract(ONE, power(apply("tanh", x), number(2))),
    "abs": lambda x: apply("sign", x),
    "sign": lambda x: ZERO,
}


@cache
def derivative(node: Node, variable: str) -> Node:
    if isinstance(node.leaf, Jet):
        return symbol(Jet(node.leaf.field, tuple(sorted([*node.leaf.by, variable]))))
    if not node.arguments:
        return ONE if node is symbol(variable) else ZERO
    rates = [derivative(argument, variable) for argument in node.arguments]
    if node.kind in _SLOPES:
        return multiply(_SLOPES[node.kind](*node.arguments), rates[0])
    if node.kind == "+":
        return add(*rates)
    first, second = node.arguments
    if node.kind == "*":
        return add(multiply(rates[0], second), multiply(first, rates[1]))
    by_base = multiply(second, power(first, subtract(second, ONE)))
    by_exponent = multiply(node, apply("log", first))
    return add(multiply(by_base, rates[0]), multiply(by_exponent, rates[1]))


@cache
def ordered(root: Node) -> tuple[Node, ...]:
    """All its nodes, each after its arguments."""
    found: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in found:
            for argument in node.arguments:
                visit(argument)
            found[node] = None

    visit(root)
    return tuple(found)


@cache
def jets(root: Node) -> tuple[Jet, ...]:
    return tuple(sorted(node.leaf for node in ordered(root) if isinstance(node.leaf, Jet)))


def names(root: Node) -> set[str]:
    """The parameters and variables that stand in it outside any field."""
    return {node.leaf for node in ordered(root) if isinstance(node.leaf, str)}


def evaluate(root: Node, values: Mapping[Any, Any]) -> Any:
    """`values` holds a NumPy number or array for each symbol. They broadcast."""
    known: dict[Node, Any] = {}
    for node in ordered(root):
        if node.arguments:
            known[node] = _OPERATIONS[node.kind](*map(known.get, node.arguments))
        elif node.kind == "symbol":
            known[node] = values[node.leaf]
        else:
            known[node] = node.leaf
    return known[root]
