"""The edits that are made to source code.

An edit replaces an expression by a form: an expression in the old one's operands `a` and `b`, and
the factor `e` of a ladder's rung. The same form serves the switch, a separate compile and the diff.
"""

from __future__ import annotations

import ast
from typing import NamedTuple


class Edit(NamedTuple):
    family: str
    form: str


class Choice(NamedTuple):
    """What can be done at one place."""

    operands: tuple[ast.expr, ...]
    original: str
    edits: tuple[Edit, ...]


SIGN, SCALE = Edit("sign", "-a"), Edit("scale", "scaled(a, e)")
WIDTH, ZERO = Edit("width", "narrowed(a)"), Edit("emptied", "a * 0")
ROUNDING = Edit("rounding", "floor(a)"), Edit("rounding", "ceiling(a)")
ROUNDERS = {"round", "rint", "around", "floor", "ceil", "trunc", "int", "int32", "int64"}
_ARITHMETIC = ast.BinOp | ast.UnaryOp | ast.Subscript | ast.IfExp
_NOT_TERMS = {"len", "range", "zip", "list", "tuple", "dict", "set", "slice", "enumerate"}
ALLOCATORS = ("empty", "zeros", "ones", "full")

_BINARY: dict[type, tuple[str, ...]] = {
    ast.Add: ("a + b", "a - b", "a * b"),
    ast.Sub: ("a - b", "a + b", "a * b"),
    ast.Mult: ("a * b", "a + b", "a"),
    ast.Div: ("a / b", "a * b", "a"),
    ast.FloorDiv: ("a // b", "a * b", "a"),
    ast.Mod: ("a % b", "a // b", "a"),
    ast.LShift: ("a << b", "a >> b", "a"),
    ast.RShift: ("a >> b", "a << b", "a"),
    ast.BitAnd: ("a & b", "a | b"),
    ast.BitOr: ("a | b", "a & b"),
    ast.BitXor: ("a ^ b", "a | b"),
}
_ROUNDED_UP: dict[type, str] = {ast.FloorDiv: "-(-a // b)", ast.RShift: "-(-a >> b)"}
_COMPARISON: dict[type, tuple[str, ...]] = {
    ast.Lt: ("a < b", "a <= b", "a >= b"),
    ast.LtE: ("a <= b", "a < b", "a > b"),
    ast.Gt: ("a > b", "a >= b", "a <= b"),
    ast.GtE: ("a >= b", "a > b", "a < b"),
    ast.Eq: ("a == b", "a != b"),
    ast.NotEq: ("a != b", "a == b"),
}


def number(node: ast.expr) -> int | float | None:
    """The value of a literal number, with its sign."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if (size := number(operand)) is not None:
            return -size
    return None


def operation(node: ast.expr) -> Choice | None:
    """The edits of a node's own operator. A literal power or index stays literal, for numba."""
    match node:
        case ast.BinOp(left=a, op=ast.Pow(), right=b) if (power := number(b)) is not None:
            return _choice("constant", (a,), f"a ** {power}", f"a ** {power + 1}", "a")
        case ast.BinOp(left=a, op=op, right=b) if type(op) in _BINARY:
            choice = _choice("operator", (a, b), *_BINARY[type(op)])
            up = [Edit("rounding", _ROUNDED_UP[type(op)])] if type(op) in _ROUNDED_UP else []
            return choice._replace(edits=(*choice.edits, *up))
        case ast.UnaryOp(op=ast.USub(), operand=a) if number(a) is None:
            return _choice("sign", (a,), "-a", "a")
        case ast.Compare(left=a, ops=[test], comparators=[b]) if type(test) in _COMPARISON:
            return _choice("comparison", (a, b), *_COMPARISON[type(test)])
        case ast.Subscript(value=a, slice=b, ctx=ast.Load()) if isinstance(at := number(b), int):
            return _choice("index", (a,), f"a[{at}]", f"a[{at - 1 if at else 1}]")
    return None


def constant(value: int | float | None) -> tuple[Edit, ...]:
    """The edits of a literal number, or of a named constant where the value is None."""
    last = "a * 2" if isinstance(value, float) and value else "a - 1"
    return Edit("constant", "a + 1"), Edit("constant", last)


def index(value: int | float | None) -> tuple[Edit, ...]:
    """The edits of an index, literal or not, that mostly keep it in range."""
    forms = ("a - 1", "a * 0") if value is None else ("a - 1" if value else "a + 1",)
    return tuple(Edit("index", form) for form in forms)


def callee(node: ast.Call) -> str:
    return getattr(node.func, "id", None) or getattr(node.func, "attr", "")


def is_quantity(node: ast.expr) -> bool:
    """Whether an expression is likely to give numbers, as far as its syntax tells."""
    if isinstance(node, ast.Call):
        name = callee(node)
        return not (name in _NOT_TERMS or name.startswith(ALLOCATORS) or name[:1].isupper())
    if isinstance(getattr(node, "op", None), ast.BitAnd | ast.BitOr | ast.Not | ast.Invert):
        return False
    return isinstance(node, _ARITHMETIC) and number(node) is None


def yields_value(node: ast.AST) -> bool:
    returns = isinstance(node, ast.Return) and node.value is not None
    return returns or isinstance(node, ast.Yield | ast.YieldFrom)


def deletable(node: ast.stmt) -> bool:
    """Whether leaving a statement out leaves every name defined."""
    match node:
        case ast.Assign(targets=[target]):
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            return all(isinstance(part, ast.Subscript) for part in parts)
        case ast.AugAssign() | ast.Expr(value=ast.Call()) | ast.Continue() | ast.Break():
            return True
    return False


def updated(target: ast.expr, value: ast.expr) -> ast.expr | None:
    """The old value of a name that is assigned from itself, as in `x = x + dt * v`."""
    name, inner = getattr(target, "id", None), list(ast.walk(value))
    if not name or any(isinstance(node, ast.Lambda | ast.comprehension) for node in inner):
        return None
    reads = any(isinstance(node, ast.Name) and node.id == name for node in inner)
    return ast.Name(name, ast.Load()) if reads else None


def _choice(family: str, operands: tuple[ast.expr, ...], original: str, *forms: str) -> Choice:
    return Choice(operands, original, tuple(Edit(family, form) for form in forms))
