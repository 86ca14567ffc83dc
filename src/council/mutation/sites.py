"""Where a syntax tree can be edited. One walk lists the sites, plants one, or switches them all."""

from __future__ import annotations

import ast
import copy
import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from council.mutation import operators
from council.mutation.operators import SCALE, SIGN, WIDTH, ZERO, Choice, Edit, number

# Such functions describe code for numba's compiler and are no part of the arithmetic.
_COMPILER_HOOKS = ("intrinsic", "lower_", "type_callable", "register_model", "typeof_impl", "box")
_LONGEST_LINE = 100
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
        shell = copy.copy(self.statement)
        vars(shell).update({part: [] for part in ("body", "orelse") if hasattr(shell, part)})
        return f"{before} → {_heading(copy.deepcopy(shell, {id(self.node): edited}))}"


# Gives the expression that takes a site's place, or None to leave it as it is.
Visit = Callable[[Site], ast.expr | None]


class Walk:
    """Rewrites a tree in place. In a `compiled` solver, only the bodies of functions have sites."""

    def __init__(self, visit: Visit, compiled: bool, loop_head: ast.stmt | None = None) -> None:
        self._visit, self._compiled, self._loop_head = visit, compiled, loop_head
        self._scope: list[str] = []
        self._seen: Counter[str] = Counter()
        self._functions = 0
        self._statement: ast.stmt = ast.Pass()
        self._text = ""

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [self._nested(node) for node in body]

    def _nested(self, node: ast.stmt) -> ast.stmt:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return self._definition(node)
        if isinstance(node, _SKIPPED) or _heading(node).startswith("if __name__ =="):
            return node
        edited = self._own(node) if self._functions or not self._compiled else node
        for holder in (node, *getattr(node, "handlers", ())):
            for part in ("body", "orelse", "finalbody"):
                if body := getattr(holder, part, None):
                    setattr(holder, part, self.block(body))
        if self._loop_head and isinstance(node, ast.For | ast.While):
            node.body.insert(0, copy.deepcopy(self._loop_head))
        return edited

    def _definition(self, node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
        decorators = " ".join(ast.unparse(d).partition("(")[0] for d in node.decorator_list)
        if any(hook in decorators for hook in _COMPILER_HOOKS):
            return node
        # An overload's own body picks among implementations while compiling; those are nested.
        counts = isinstance(node, ast.FunctionDef) and "overload" not in decorators
        self._scope.append(node.name)
        self._functions += counts
        procedure = counts and not any(operators.yields_value(inner) for inner in ast.walk(node))
        node.body = self.block(node.body)
        if procedure:
            self._begin(node)
            if test := self._guard("emptied"):
                skip = ast.If(ast.UnaryOp(ast.Not(), test), [ast.Return()], [])
                node.body.insert(ast.get_docstring(node) is not None, ast.copy_location(skip, node))
        if counts and self._loop_head and not self._compiled:  # a library's loop may call it
            node.body.insert(ast.get_docstring(node) is not None, copy.deepcopy(self._loop_head))
        self._functions -= counts
        self._scope.pop()
        return node

    def _begin(self, node: ast.stmt) -> None:
        self._statement, self._text = node, _heading(node)

    def _own(self, node: ast.stmt) -> ast.stmt:
        """Edit a statement's own expressions, and perhaps make the statement conditional."""
        self._begin(node)
        match node:
            case ast.Assign(targets=[target], value=value):
                updated = operators.updated(target, value)
                node.targets = [self._expression(target)]
                node.value = self._result(value, not isinstance(target, ast.Tuple), WIDTH)
                if updated:
                    choice = Choice((node.value, updated), "a", (Edit("deleted", "b"),))
                    node.value = self._site(node.value, choice) or node.value
            case ast.AugAssign(target=target, value=value):
                node.target = self._expression(target)  # type: ignore[assignment]
                node.value = self._term(self._expression(value), SIGN, SCALE, WIDTH)
            case ast.AnnAssign(value=ast.expr() as value):
                node.value = self._result(value, True, WIDTH)
            case ast.Return(value=ast.expr() as value):
                node.value = self._result(value, True, ZERO)
            case ast.Expr(value=ast.Call() as value):
                node.value = self._expression(value)
            case ast.If(test=test) | ast.While(test=test):
                node.test = self._expression(test)
            case ast.For(iter=source):
                node.iter = self._expression(source)
        if operators.deletable(node) and (runs := self._guard("deleted")):
            return ast.copy_location(ast.If(runs, [node], []), node)
        return node

    def _result(self, node: ast.expr, single: bool, extra: Edit) -> ast.expr:
        if not (single and operators.is_quantity(node)):
            return self._expression(node, whole=True)
        return self._term(self._expression(node), SIGN, SCALE, extra)

    def _expression(self, node: ast.expr, whole: bool = False, counting: bool = False) -> ast.expr:
        """`whole` marks a value that is a term in itself, and `counting` an index or a range."""
        term = (
            whole and not counting and isinstance(node, ast.BinOp) and operators.is_quantity(node)
        )
        if (value := number(node)) is not None:
            return self._term(node, *operators.constant(value))
        match node:
            case ast.BinOp(op=ast.Pow(), right=power) if number(power) is not None:
                node.left = self._operand(node.left, False, counting)
            case ast.BinOp(left=left, op=op, right=right):
                added = isinstance(op, ast.Add | ast.Sub) and not counting
                node.left, node.right = (self._operand(n, added, counting) for n in (left, right))
            case ast.Compare(left=left, comparators=others):
                node.left, *node.comparators = (self._operand(n) for n in (left, *others))
            case ast.Subscript(value=array, slice=at):
                node.value = self._expression(array)
                node.slice = at if operators.operation(node) else self._index(at)
            case ast.Call():
                self._call(node, counting)
            case ast.JoinedStr() | ast.Constant():
                pass
            case _:
                self._children(node, counting)
        choice = operators.operation(node)
        edited = (choice and self._site(node, choice)) or node
        return self._term(edited, SIGN, SCALE) if term else edited

    def _operand(self, node: ast.expr, added: bool = False, counting: bool = False) -> ast.expr:
        if isinstance(node, ast.Name) and node.id.isupper():
            return self._term(node, *operators.constant(None))
        is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
        term = added and number(node) is None and not is_sum
        edited = self._expression(node, counting=counting)
        return self._term(edited, SCALE, Edit("deleted", "a * 0")) if term else edited

    def _index(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Tuple):
            node.elts = [self._index(element) for element in node.elts]
            return node
        if number(node) is not None or (isinstance(node, ast.Name) and not node.id.isupper()):
            return self._term(node, *operators.index(number(node)))
        # numba slices a tuple only between literal bounds.
        literal = self._compiled and isinstance(node, ast.Slice)
        return node if literal else self._expression(node, counting=True)

    def _call(self, node: ast.Call, counting: bool) -> None:
        name = operators.callee(node)
        counting = counting or name.endswith("range") or name.startswith(operators.ALLOCATORS)
        node.func = self._expression(node.func)
        node.args = [self._expression(argument, True, counting) for argument in node.args]
        if name in operators.ROUNDERS and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self._term(node.args[0], *operators.ROUNDING)
        for keyword in node.keywords:
            if number(keyword.value) is None:
                keyword.value = self._expression(keyword.value, True, counting)

    def _children(self, node: ast.AST, counting: bool) -> None:
        def child(value: object) -> object:
            if isinstance(value, ast.comprehension):
                self._children(value, counting)
            whole = not isinstance(node, ast.UnaryOp)
            return (
                self._expression(value, whole, counting) if isinstance(value, ast.expr) else value
            )

        for field, value in ast.iter_fields(node):
            setattr(node, field, [*map(child, value)] if isinstance(value, list) else child(value))

    def _term(self, node: ast.expr, *edits: Edit) -> ast.expr:
        return self._site(node, Choice((node,), "a", edits)) or node

    def _guard(self, family: str) -> ast.expr | None:
        return self._site(None, Choice((), "True", (Edit(family, "False"),)))

    def _site(self, node: ast.expr | None, choice: Choice) -> ast.expr | None:
        function = ".".join(self._scope) or "module"
        place = f"{function}\n{self._text}"
        self._seen[place] += 1
        digest = hashlib.sha256(f"{place}\n{self._seen[place]}".encode()).hexdigest()[:8]
        return self._visit(Site(f"{function}:{digest}", self._statement, node, choice))


def _heading(node: ast.stmt) -> str:
    """A statement without its body, on one line."""
    match node:
        case ast.FunctionDef(name=name):
            return f"def {name}"
        case ast.If(test=test) | ast.While(test=test):
            return f"{type(node).__name__.lower()} {ast.unparse(test)}"
        case ast.For(target=target, iter=source):
            return f"for {ast.unparse(target)} in {ast.unparse(source)}"
    return "" if hasattr(node, "body") else ast.unparse(node)
