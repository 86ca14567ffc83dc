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
    original: str  # the form that changes nothing
    edits: tuple[Edit, ...]
    edits_text: bool = False  # the edits are made even where an operand is text or a path


OPERANDS = ("a", "b")  # their names in a form
UNCHANGED = "a"  # the original form where the whole expression is the one operand

SIGN = Edit("sign", "-a")
SCALE = Edit("scale", "scaled(a, e)")
WIDTH = Edit("width", "narrowed(a)")
ZERO = Edit("emptied", "a * 0")
DELETED_TERM = Edit("deleted", "a * 0")
DELETED_UPDATE = Edit("deleted", "b")  # where `b` is the old value
ROUNDING = Edit("rounding", "floor(a)"), Edit("rounding", "ceiling(a)")
ROUNDERS = {"round", "rint", "around", "floor", "ceil", "trunc", "int", "int32", "int64"}
_ARITHMETIC = ast.BinOp | ast.UnaryOp | ast.Subscript | ast.IfExp
_NOT_TERMS = {"len", "range", "zip", "list", "tuple", "dict", "set", "slice", "enumerate"}
ALLOCATORS = ("empty", "zeros", "ones", "full")

# For each operator: its original form, and then its edits.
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
_EDITED_ON_TEXT = ast.Eq | ast.NotEq | ast.LtE | ast.GtE


def number(node: ast.expr) -> int | float | None:
    """The value of a literal number, with its sign."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            size = number(operand)
            return None if size is None else -size
    return None


def operation(node: ast.expr) -> Choice | None:
    """The edits of a node's own operator. A literal power or index stays literal, for numba."""
    match node:
        case ast.BinOp(left=base, op=ast.Pow(), right=exponent):
            return _literal_power(base, number(exponent))
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _BINARY:
            return _binary(left, type(operator), right)
        case ast.UnaryOp(op=ast.USub(), operand=operand) if number(operand) is None:
            return _choice("sign", (operand,), "-a", "a")
        case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _COMPARISON:
            choice = _choice("comparison", (left, right), *_COMPARISON[type(test)])
            return choice._replace(edits_text=isinstance(test, _EDITED_ON_TEXT))
        case ast.Subscript(value=array, slice=position, ctx=ast.Load()):
            return _literal_index(array, number(position))
    return None


def _literal_power(base: ast.expr, power: int | float | None) -> Choice | None:
    if power is None:
        return None
    return _choice("constant", (base,), f"a ** {power}", f"a ** {power + 1}", "a")


def _binary(left: ast.expr, operator: type, right: ast.expr) -> Choice:
    choice = _choice("operator", (left, right), *_BINARY[operator])
    if operator not in _ROUNDED_UP:
        return choice
    rounded_up = Edit("rounding", _ROUNDED_UP[operator])
    return choice._replace(edits=(*choice.edits, rounded_up))


def _literal_index(array: ast.expr, position: int | float | None) -> Choice | None:
    if not isinstance(position, int):
        return None
    neighbour = 1 if position == 0 else position - 1
    return _choice("index", (array,), f"a[{position}]", f"a[{neighbour}]")


def constant(value: int | float | None) -> tuple[Edit, ...]:
    """The edits of a literal number, or of a named constant where the value is None."""
    if isinstance(value, float) and value != 0:
        return Edit("constant", "a + 1"), Edit("constant", "a * 2")
    return Edit("constant", "a + 1"), Edit("constant", "a - 1")


def index(value: int | float | None) -> tuple[Edit, ...]:
    """The edits of an index, literal or not, that mostly keep it in range."""
    if value is None:
        return Edit("index", "a - 1"), Edit("index", "a * 0")
    if value == 0:
        return (Edit("index", "a + 1"),)
    return (Edit("index", "a - 1"),)


def callee(node: ast.Call) -> str:
    return getattr(node.func, "id", None) or getattr(node.func, "attr", "")


def is_quantity(node: ast.expr) -> bool:
    """Whether an expression is likely to give numbers, as far as its syntax tells."""
    if isinstance(node, ast.Call):
        name = callee(node)
        is_class = name[:1].isupper()
        return not (name in _NOT_TERMS or name.startswith(ALLOCATORS) or is_class)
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
    if not isinstance(target, ast.Name):
        return None
    name = target.id
    inner = list(ast.walk(value))
    # Inside these, the same name may stand for something else.
    if any(isinstance(node, ast.Lambda | ast.comprehension) for node in inner):
        return None
    reads = any(isinstance(node, ast.Name) and node.id == name for node in inner)
    return ast.Name(name, ast.Load()) if reads else None


def _choice(family: str, operands: tuple[ast.expr, ...], original: str, *forms: str) -> Choice:
    return Choice(operands, original, tuple(Edit(family, form) for form in forms))
