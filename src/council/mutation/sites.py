"""Where a syntax tree can be edited. One walk lists the sites, plants one, or switches them all."""

from __future__ import annotations

import ast
import copy
import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from council.mutation import operators
from council.mutation.operators import (
    DELETED_TERM,
    DELETED_UPDATE,
    SCALE,
    SIGN,
    UNCHANGED,
    WIDTH,
    ZERO,
    Choice,
    Edit,
    number,
)

# Such functions describe code for numba's compiler and are no part of the arithmetic.
_COMPILER_HOOKS = (
    "intrinsic",
    "lower_",
    "type_callable",
    "register_model",
    "typeof_impl",
    "box",
    "unbox",
)
_LONGEST_LINE = 100  # characters of a statement that a diff shows whole; a convention
_DIGEST_LENGTH = 8  # hex digits in a site's name. Stored ids hold them
_SKIPPED = ast.Raise | ast.Assert | ast.Import | ast.ImportFrom | ast.Match


@dataclass(frozen=True, eq=False)
class Site:
    name: str  # the function, and a digest of the statement's text and the place in it
    statement: ast.stmt
    node: ast.expr | None  # None where the site decides whether the statement runs
    choice: Choice

    def diff(self, edited: ast.expr) -> str:
        """One line: the statement before and after, or the expression alone if that is long."""
        before = _heading(self.statement)
        if self.node is None:
            return f"{before} → pass"
        if len(before) > _LONGEST_LINE:
            return f"{ast.unparse(self.node)} → {ast.unparse(edited)}"
        bare = copy.copy(self.statement)
        for part in ("body", "orelse"):
            if hasattr(bare, part):
                setattr(bare, part, [])
        # deepcopy takes what its memo holds for a node as that node's copy.
        after = copy.deepcopy(bare, {id(self.node): edited})
        return f"{before} → {_heading(after)}"


# Gives the expression that takes a site's place, or None to leave it as it is.
Visit = Callable[[Site], ast.expr | None]


class Walk:
    """Rewrites a tree in place. In a `compiled` parent, only the bodies of functions have sites.

    Sites are counted in the order of their visits, so that order is part of every mutant's id.
    `loop_head` is a statement to put first in every loop.
    """

    def __init__(self, visit: Visit, compiled: bool, loop_head: ast.stmt | None = None) -> None:
        self._visit = visit
        self._compiled = compiled
        self._loop_head = loop_head
        self._scope: list[str] = []
        self._seen: Counter[str] = Counter()
        self._function_depth = 0
        self._statement: ast.stmt = ast.Pass()
        self._text = ""

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [self._nested(node) for node in body]

    def _nested(self, node: ast.stmt) -> ast.stmt:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return self._definition(node)
        if isinstance(node, _SKIPPED) or _is_main_block(node):
            return node
        edited = node
        if self._function_depth or not self._compiled:
            edited = self._own(node)
        for holder in (node, *getattr(node, "handlers", ())):
            for part in ("body", "orelse", "finalbody"):
                body = getattr(holder, part, None)
                if body:
                    setattr(holder, part, self.block(body))
        if self._loop_head and isinstance(node, ast.For | ast.While):
            node.body.insert(0, copy.deepcopy(self._loop_head))
        return edited

    def _definition(self, node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
        decorators = _decorator_names(node)
        if any(name.startswith(_COMPILER_HOOKS) for name in decorators):
            return node
        self._scope.append(node.name)
        overloads = any(name.startswith("overload") for name in decorators)
        # An overload's own body picks among implementations while compiling; those are nested.
        if isinstance(node, ast.FunctionDef) and not overloads:
            self._function(node)
        else:
            node.body = self.block(node.body)
        self._scope.pop()
        return node

    def _function(self, node: ast.FunctionDef) -> None:
        gives_value = any(operators.yields_value(inner) for inner in ast.walk(node))
        self._function_depth += 1
        node.body = self.block(node.body)
        self._function_depth -= 1
        if not gives_value:
            self._begin(node)
            runs = self._guard("emptied")
            if runs:
                early_return = ast.If(ast.UnaryOp(ast.Not(), runs), [ast.Return()], [])
                node.body.insert(after_docstring(node), ast.copy_location(early_return, node))
        # In plain Python a call counts as an iteration, since a library may hold the loop.
        if self._loop_head and not self._compiled:
            node.body.insert(after_docstring(node), copy.deepcopy(self._loop_head))

    def _begin(self, node: ast.stmt) -> None:
        self._statement = node
        self._text = _heading(node)

    def _own(self, node: ast.stmt) -> ast.stmt:
        """Edit a statement's own expressions, and perhaps make the statement conditional."""
        self._begin(node)
        match node:
            case ast.Assign(targets=[target], value=value):
                old_value = operators.updated(target, value)
                node.targets = [self._expression(target)]
                if isinstance(target, ast.Tuple):
                    node.value = self._expression(value, whole=True)
                else:
                    node.value = self._result(value, WIDTH)
                if old_value:
                    choice = Choice((node.value, old_value), UNCHANGED, (DELETED_UPDATE,))
                    node.value = self._site(node.value, choice) or node.value
            case ast.AugAssign(target=target, value=value):
                node.target = self._expression(target)  # type: ignore[assignment]
                node.value = self._term(self._expression(value), SIGN, SCALE, WIDTH)
            case ast.AnnAssign(value=ast.expr() as value):
                node.value = self._result(value, WIDTH)
            case ast.Return(value=ast.expr() as value):
                node.value = self._result(value, ZERO)
            case ast.Expr(value=ast.Call() as value):
                node.value = self._expression(value)
            case ast.If(test=test) | ast.While(test=test):
                node.test = self._expression(test)
            case ast.For(iter=source):
                node.iter = self._expression(source)
        if operators.deletable(node):
            runs = self._guard("deleted")
            if runs:
                return ast.copy_location(ast.If(runs, [node], []), node)
        return node

    def _result(self, node: ast.expr, extra: Edit) -> ast.expr:
        """A value that is assigned or returned."""
        if not operators.is_quantity(node):
            return self._expression(node, whole=True)
        return self._term(self._expression(node), SIGN, SCALE, extra)

    def _expression(self, node: ast.expr, whole: bool = False, counting: bool = False) -> ast.expr:
        """`whole` marks a value that is a term in itself, and `counting` an index or a range."""
        value = number(node)
        if value is not None:
            return self._term(node, *operators.constant(value))
        is_arithmetic = isinstance(node, ast.BinOp) and operators.is_quantity(node)
        self._inside(node, counting)
        edited = node
        choice = operators.operation(node)
        if choice:
            edited = self._site(node, choice) or node
        if whole and is_arithmetic and not counting:
            return self._term(edited, SIGN, SCALE)
        return edited

    def _inside(self, node: ast.expr, counting: bool) -> None:
        """Visit the expressions that this one is made of."""
        match node:
            case ast.BinOp(op=ast.Pow(), right=power) if number(power) is not None:
                node.left = self._operand(node.left, counting=counting)
            case ast.BinOp(left=left, right=right):
                added = _is_sum(node) and not counting
                node.left = self._operand(left, added, counting)
                node.right = self._operand(right, added, counting)
            case ast.Compare(left=left, comparators=others):
                node.left = self._operand(left)
                node.comparators = [self._operand(other) for other in others]
            case ast.Subscript(value=array, slice=position):
                node.value = self._expression(array)
                if not operators.operation(node):  # which would edit a literal index itself
                    node.slice = self._index(position)
            case ast.Call():
                self._call(node, counting)
            case ast.JoinedStr() | ast.Constant():
                pass
            case _:
                self._children(node, counting)

    def _operand(self, node: ast.expr, added: bool = False, counting: bool = False) -> ast.expr:
        """`added` marks an operand of a sum."""
        if _is_named_constant(node):
            return self._term(node, *operators.constant(None))
        is_term = added and number(node) is None and not _is_sum(node)
        edited = self._expression(node, counting=counting)
        if is_term:
            return self._term(edited, SCALE, DELETED_TERM)
        return edited

    def _index(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Tuple):
            node.elts = [self._index(element) for element in node.elts]
            return node
        is_variable = isinstance(node, ast.Name) and not _is_named_constant(node)
        if is_variable or number(node) is not None:
            return self._term(node, *operators.index(number(node)))
        # numba slices a tuple only between literal bounds.
        if self._compiled and isinstance(node, ast.Slice):
            return node
        return self._expression(node, counting=True)

    def _call(self, node: ast.Call, counting: bool) -> None:
        name = operators.callee(node)
        counting = counting or name.endswith("range") or name.startswith(operators.ALLOCATORS)
        argument = partial(self._expression, whole=True, counting=counting)
        node.func = self._expression(node.func)
        node.args = [argument(each) for each in node.args]
        if name in operators.ROUNDERS and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self._term(node.args[0], *operators.ROUNDING)
        for keyword in node.keywords:
            if number(keyword.value) is None:
                keyword.value = argument(keyword.value)

    def _children(self, node: ast.AST, counting: bool) -> None:
        whole = not isinstance(node, ast.UnaryOp)

        def visited(child: object) -> object:
            if isinstance(child, ast.expr):
                return self._expression(child, whole, counting)
            if isinstance(child, ast.comprehension):
                self._children(child, counting)
            return child

        for field, value in ast.iter_fields(node):
            if isinstance(value, list):
                setattr(node, field, [visited(child) for child in value])
            else:
                setattr(node, field, visited(value))

    def _term(self, node: ast.expr, *edits: Edit) -> ast.expr:
        """A site whose edits change the value of the whole expression."""
        return self._site(node, Choice((node,), UNCHANGED, edits)) or node

    def _guard(self, family: str) -> ast.expr | None:
        """A site that says whether the present statement runs."""
        return self._site(None, Choice((), "True", (Edit(family, "False"),)))

    def _site(self, node: ast.expr | None, choice: Choice) -> ast.expr | None:
        function = ".".join(self._scope) or "module"
        place = f"{function}\n{self._text}"
        self._seen[place] += 1
        numbered = f"{place}\n{self._seen[place]}"
        digest = hashlib.sha256(numbered.encode()).hexdigest()[:_DIGEST_LENGTH]
        return self._visit(Site(f"{function}:{digest}", self._statement, node, choice))


def after_docstring(node: ast.FunctionDef | ast.Module) -> int:
    """The first position in the body at which a statement may be put."""
    return 0 if ast.get_docstring(node) is None else 1


def _decorator_names(node: ast.FunctionDef | ast.ClassDef) -> list[str]:
    """Each dotted part of each decorator, without the arguments."""
    called = [ast.unparse(each).partition("(")[0] for each in node.decorator_list]
    return ".".join(called).split(".")


def _is_main_block(node: ast.stmt) -> bool:
    return _heading(node).startswith("if __name__ ==")


def _is_named_constant(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id.isupper()


def _is_sum(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def _heading(node: ast.stmt) -> str:
    """A statement without its body, on one line."""
    match node:
        case ast.FunctionDef(name=name):
            return f"def {name}"
        case ast.If(test=test):
            return f"if {ast.unparse(test)}"
        case ast.While(test=test):
            return f"while {ast.unparse(test)}"
        case ast.For(target=target, iter=source):
            return f"for {ast.unparse(target)} in {ast.unparse(source)}"
    return "" if hasattr(node, "body") else ast.unparse(node)
