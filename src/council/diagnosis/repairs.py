"""The edits that might mend a slip: the mutation seat's own, and those that undo other slips.

Text is edited only where it is a key or is compared, so no path can change.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from council.diagnosis.missing_forms import of_missing_form
from council.diagnosis.missing_parts import of_missing_part
from council.diagnosis.missing_statements import of_missing_statement
from council.diagnosis.ranks import ADDED, CHANGED, EXCHANGED, Edits
from council.diagnosis.scope import Scope, Scopes, words
from council.diagnosis.statement_edits import (
    MOVABLE,
    numbers_exchanged,
    of_lost_sum,
    of_order,
    of_statement,
    renamed,
)
from council.diagnosis.trees import Place, Repair
from council.diagnosis.value_edits import of_value
from council.diagnosis.values import Seen
from council.mutation import operators

# Working code seldom holds a value that it never reads. These conventions move an edit's rank.
USES_THE_FORGOTTEN = -2
LEAVES_A_NAME_UNREAD = 1
ADDS_TO_A_FETCH = 1  # in `g = scene.gravity`, a missing mass belongs where g is used

_LEFT_ALONE = ast.Raise | ast.Assert | ast.Import | ast.ImportFrom | ast.Global | ast.Nonlocal
_NOT_RUN = ("annotation", "returns", "decorator_list")


def repairs(file: str, places: list[Place], scopes: Scopes) -> Iterator[Repair]:
    """Of every place that the solver was seen to run."""
    keys = [place for place in places if _is_key(place)]
    for number, place in editable(file, places, scopes.seen):
        scope, own = scopes.at(file, place), ast.unparse(place.node)
        edits = _other_keys(place, keys, scopes.seen) if _is_key(place) else _of_place(place, scope)
        ranks: dict[str, int] = {}
        for rank, text in edits:
            ranks[text] = min(rank, ranks.get(text, rank))
        ranks.pop(own, None)
        for text, rank in ranks.items():
            moved = rank + _by_names(own, text, scope)
            if rank >= ADDED and _is_fetch(place):
                moved += ADDS_TO_A_FETCH
            yield Repair(file, number, text, max(moved, min(rank, CHANGED)))
        if isinstance(place.node, MOVABLE) and place.functions:
            for rank, statements, replaced in of_order(place):
                text = "\n".join(map(ast.unparse, statements))
                yield Repair(file, number, text, rank, replaced)


def _of_place(place: Place, scope: Scope) -> Edits:
    node = place.node
    if not isinstance(node, ast.stmt):
        missing = chain(of_missing_part(place, scope), of_missing_form(place, scope))
        return chain(of_value(place, scope), missing)
    edits = chain(
        of_statement(node), of_lost_sum(place), renamed(node, scope), numbers_exchanged(node)
    )
    if place.functions and isinstance(node, MOVABLE | ast.Return):
        return chain(edits, of_missing_statement(place, scope))
    return edits


def _by_names(old: str, new: str, scope: Scope) -> int:
    before, after = Counter(words(old)), Counter(words(new))
    if not scope.forgotten_words.isdisjoint(after - before):
        return USES_THE_FORGOTTEN
    for name, times in (before - after).items():
        if name in scope.names and 0 < scope.reads[name] <= times:
            return LEAVES_A_NAME_UNREAD
    return 0


def _is_fetch(place: Place) -> bool:
    """Whether it is an attribute or an entry that is given a name as it stands."""
    if not isinstance(place.statement, ast.Assign):
        return False
    value = place.statement.value
    is_whole = place.node is value or (place.holder is value and isinstance(value, ast.Tuple))
    match place.node:
        case ast.Attribute() | ast.Subscript(slice=ast.Constant(value=str())):
            return is_whole
    return False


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
