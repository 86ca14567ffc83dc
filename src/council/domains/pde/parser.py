"""From the text of an equation or a step rule to an expression. No text is ever run as Python."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, partial, reduce
from typing import NamedTuple

from council.domains.pde import expressions
from council.domains.pde.expressions import FUNCTIONS, Jet, Node
from council.errors import InputError

# The limits on an equation. Compressible Navier–Stokes in 3-D takes under half of each.
MOST_CHARACTERS = 2000
MOST_NODES = 2000  # once its derivatives are written out
MOST_DERIVATIVES = 4  # in space, one within another

_BINARY = {
    ast.Add: expressions.add,
    ast.Sub: expressions.subtract,
    ast.Mult: expressions.multiply,
    ast.Div: expressions.divide,
    ast.Pow: expressions.power,
}
_TOO_LARGE = "it is too large; name a recurring part as a parameter, or as a field of its own"


class Term(NamedTuple):
    text: str
    node: Node  # with its sign


class Equation(NamedTuple):
    """The left side. It equals the source."""

    node: Node
    terms: tuple[Term, ...]

    @property
    def jets(self) -> tuple[Jet, ...]:
        return expressions.jets(self.node)

    @property
    def evolves(self) -> bool:
        return any("t" in jet.by for jet in self.jets)


@cache
def read_equation(
    text: str, fields: tuple[str, ...], axes: tuple[str, ...], parameters: tuple[str, ...]
) -> Equation:
    parser = _Parser(fields, axes, (*parameters, *axes, "t"))
    try:
        terms = tuple(parser.terms(_tree(text), negative=False))
        whole = reduce(expressions.add, [term.node for term in terms])
        size = len(expressions.ordered(whole))
    except RecursionError:
        raise InputError(_TOO_LARGE) from None
    if size > MOST_NODES:
        raise InputError(f"with over {MOST_NODES:,} operations {_TOO_LARGE}")
    if not expressions.jets(whole):
        raise InputError(f"it holds no field; write it in {', '.join(fields)}")
    return Equation(whole, terms)


@cache
def read_rule(text: str, parameters: tuple[str, ...]) -> Node:
    """`max_dt`, in the parameters and h."""
    try:
        return _Parser((), (), (*parameters, "h")).node(_tree(text))
    except RecursionError:
        raise InputError(_TOO_LARGE) from None


def _tree(text: str) -> ast.expr:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"with over {MOST_CHARACTERS:,} characters {_TOO_LARGE}")
    if "=" in text:
        raise InputError("it holds `=`; move every term to the left, and write that side alone")
    if "^" in text:
        raise InputError("it holds `^`; write a power as `**`")
    try:
        return ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError, MemoryError) as error:
        why = getattr(error, "msg", "too deeply nested")
        raise InputError(
            f"it cannot be read ({why}); check its brackets, and write each product with `*`"
        ) from None


@dataclass(frozen=True)
class _Parser:
    fields: tuple[str, ...]
    axes: tuple[str, ...]  # a step rule has none
    names: tuple[str, ...]

    def terms(self, tree: ast.expr, negative: bool) -> Iterator[Term]:
        if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub):
            yield from self.terms(tree.left, negative)
            yield from self.terms(tree.right, negative != isinstance(tree.op, ast.Sub))
            return
        node = self.node(tree)
        text = ast.unparse(tree).replace(" * ", "*").replace(" / ", "/").replace(" ** ", "**")
        yield Term(text, expressions.negate(node) if negative else node)

    def node(self, tree: ast.expr, within: str = "") -> Node:
        """`within` has a letter for each derivative around it: t for time, and s for space."""
        match tree:
            case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
                return expressions.number(value)
            case ast.Name(id=name):
                return self._name(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return expressions.negate(self.node(operand, within))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.node(operand, within)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
                return _BINARY[type(op)](self.node(left, within), self.node(right, within))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, arguments, within)
        raise InputError(
            f"`{ast.unparse(tree)[:60]}` is no formula; use numbers, names, calls and + - * / **"
        )

    def _name(self, name: str) -> Node:
        if name in self.fields:
            return expressions.symbol(Jet(name))
        if name in self.names:
            return expressions.symbol(name)
        if name == "pi":
            return expressions.number(math.pi)
        known = [*self.fields, *self.names, "pi"]
        raise InputError(
            f"`{name}` is unknown{_guess(name, known)} Declare it under `parameters`, "
            f"or use {', '.join(known)}"
        )

    def _call(self, name: str, arguments: list[ast.expr], within: str) -> Node:
        derivatives = {f"d{variable}": variable for variable in ("t", *self.axes)}
        special = [*derivatives, "laplacian"] if self.axes else ["min", "max"]
        known = [*special, *FUNCTIONS]
        if name not in known:
            raise InputError(f"`{name}` is no function{_guess(name, known)} Use {', '.join(known)}")
        if name in ("min", "max") and arguments:
            return reduce(partial(expressions.apply, name), map(self.node, arguments))
        if len(arguments) != 1:
            raise InputError(f"`{name}` takes one argument; for a higher derivative, nest it")
        if name in FUNCTIONS:
            return expressions.apply(name, self.node(arguments[0], within))
        within += {"dt": "t", "laplacian": "ss"}.get(name, "s")
        _require_few(within)
        inner = self.node(arguments[0], within)
        if name in derivatives:
            return expressions.derivative(inner, derivatives[name])
        total = expressions.ZERO
        for axis in self.axes:
            slope = expressions.derivative(inner, axis)
            total = expressions.add(total, expressions.derivative(slope, axis))
        return total


def _require_few(within: str) -> None:
    if within.count("t") > 1:
        raise InputError(
            "it has a second time derivative; add a field for the first, "
            'as in {u: "dt(u) - v", v: "dt(v) - laplacian(u)"}'
        )
    if within.count("s") > MOST_DERIVATIVES:
        raise InputError(
            f"it has over {MOST_DERIVATIVES} derivatives in space within one another; "
            "add a field for one of them"
        )


def _guess(name: str, known: list[str]) -> str:
    by_lower_case = {each.lower(): each for each in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    return f"; did you mean `{by_lower_case[close[0]]}`?" if close else "."
