"""The statements of the parent that never ran, and the lines on which they stand."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Set
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from council.mutation.sources import Sources

if TYPE_CHECKING:
    from council.mutation.power import Unreached


class _Statement(NamedTuple):
    id: str  # the place of its first site
    file: str
    lines: tuple[int, int]
    sites: set[int]


def statements_among(sources: Sources, sites: Set[int]) -> list[str]:
    """The ids of the statements whose sites are all among these."""
    return [each.id for each in _statements(sources) if each.sites <= sites]


def with_lines(files: Iterable[Unreached], sources: Sources) -> list[Unreached]:
    """Each with its lines as they are now. Only a statement that ran parts two stretches."""
    statements = sorted(_statements(sources), key=lambda each: each.lines)
    found = []
    for code in files:
        own = [each for each in statements if each.file == code.file]
        never_ran = set(code.statements)
        lines = []
        for is_unreached, group in groupby(own, key=lambda each: each.id in never_ran):
            stretch = list(group)
            if is_unreached:
                lines.append((stretch[0].lines[0], stretch[-1].lines[1]))
        whole = len(never_ran) == len(own)
        found.append(code.model_copy(update={"lines": lines, "whole": whole}))
    return found


def _statements(sources: Sources) -> list[_Statement]:
    """Those that have a site."""
    by_node: dict[ast.stmt, _Statement] = {}
    for number, each in enumerate(sources.sites):
        node = each.site.statement
        if node not in by_node:
            by_node[node] = _Statement(each.place, each.file, _lines(node), set())
        by_node[node].sites.add(number)
    return list(by_node.values())


def _lines(node: ast.stmt) -> tuple[int, int]:
    """The statements within a branch or a loop speak for themselves."""
    if hasattr(node, "body"):
        return node.lineno, node.lineno
    return node.lineno, node.end_lineno or node.lineno
