"""The edits that might mend a slip: the mutation seat's own, and those that undo other slips.

Text is edited only where it is a key or is compared, so no path can change.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from itertools import chain

from council.diagnosis.ranks import (
    EXCHANGED,
    Edits,
)
from council.diagnosis.statement_edits import (
    MOVABLE,
    numbers_exchanged,
    of_order,
    of_statement,
    renamed,
)
from council.diagnosis.trees import Place, Repair
from council.diagnosis.value_edits import of_value, unsigned, using_unread
from council.diagnosis.values import Seen
from council.mutation import operators

_LEFT_ALONE = ast.Raise | ast.Assert | ast.Import | ast.ImportFrom | ast.Global | ast.Nonlocal
_NOT_RUN = ("annotation", "returns", "decorator_list")


def repairs(file: str, places: list[Place], seen: Seen) -> Iterator[Repair]:
    """Of every place that the solver was seen to run."""
    keys = [place for place in places if _is_key(place)]
    unread = cache(_unread)
    for number, place in editable(file, places, seen):
        names = seen.in_scope(file, place.functions)
        node = place.node
        edits: Edits = chain(
            unsigned(place, names, seen.negative),
            of_value(place, names),
            using_unread(place, names, unread(place.top)),
        )
        if isinstance(node, ast.stmt):
            edits = chain(of_statement(node), renamed(node, names), numbers_exchanged(node))
        elif _is_key(place):
            edits = _other_keys(place, keys, seen)
        texts = {ast.unparse(node)}
        for rank, text in edits:
            if text not in texts:
                texts.add(text)
                yield Repair(file, number, text, rank)
        if isinstance(node, MOVABLE) and place.functions:
            for rank, statements, replaced in of_order(place, names):
                text = "\n".join(map(ast.unparse, statements))
                yield Repair(file, number, text, rank, replaced)


def editable(file: str, places: list[Place], seen: Seen) -> Iterator[tuple[int, Place]]:
    skipped: set[ast.AST] = set()
    for number, place in enumerate(places):
        node = place.node
        if isinstance(node, _LEFT_ALONE) or place.field in _NOT_RUN or _is_main_block(node):
            skipped.update(ast.walk(node))
        elif isinstance(node, ast.UnaryOp) and operators.number(node) is not None:
            skipped.add(node.operand)  # the sign is part of the number
        if node not in skipped and _was_run(file, place.statement, seen):
            yield number, place


def _unread(definition: ast.stmt) -> set[str]:
    """The names that a function or a class assigns, and never reads."""
    if not isinstance(definition, ast.FunctionDef | ast.ClassDef):
        return set()
    uses = [node for node in ast.walk(definition) if isinstance(node, ast.Name)]
    read = {use.id for use in uses if isinstance(use.ctx, ast.Load)}
    return {use.id for use in uses} - read - {"_"}


def _is_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test).startswith("__name__ ==")


def _was_run(file: str, statement: ast.stmt, seen: Seen) -> bool:
    lines = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
    return any((file, line) in seen.lines for line in lines)


def _is_key(place: Place) -> bool:
    is_text = isinstance(place.node, ast.Constant) and isinstance(place.node.value, str)
    return is_text and (place.field == "slice" or isinstance(place.holder, ast.Compare))


def _other_keys(place: Place, keys: list[Place], seen: Seen) -> Edits:
    """Those of the same dict, and those that the file uses in the same way."""
    for held in seen.keys:
        if place.node.value in held:
            yield from ((EXCHANGED, repr(key)) for key in held)
    for other in keys:
        if other.field == place.field:
            yield EXCHANGED, repr(other.node.value)
