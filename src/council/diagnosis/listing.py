"""Show each lead on the lines of its file as it now is, changing no more of them than it must."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from importlib.util import decode_source

from council.contract.card import Card
from council.diagnosis.records import Lead, Suspect
from council.diagnosis.trees import Place, following, parsed, places, replaced
from council.mutation.sources import Sources

_TOKEN = re.compile(r"#[^\n]*|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|\*\*|//|[-+*/<>=!]=|\S")


def suspects(card: Card, leads: Sequence[Lead]) -> list[Suspect]:
    """One for each line."""
    if not leads:
        return []
    sources = Sources(card)
    by_line: dict[tuple[str, int], Suspect] = {}
    for lead in leads:
        suspect = listed(decode_source(sources.text[sources.files[lead.file]]), lead)
        by_line.setdefault((suspect.file, suspect.line), suspect)
    return list(by_line.values())


def listed(source: str, lead: Lead) -> Suspect:
    tree = ast.parse(source)
    place = places(tree)[lead.node]
    before = source.split("\n")
    line, edit = place.node.lineno, None
    if lead.text is not None:
        after = _edited(source, tree, place, lead).split("\n")
        start = _common(before, after)
        end = _common(before[start:][::-1], after[start:][::-1])
        gone, come = before[start : len(before) - end], after[start : len(after) - end]
        edit = "\n".join([*(f"-{text}" for text in gone), *(f"+{text}" for text in come)])
        line = start + 1 if gone else start  # a new line is known by the one before it
    code = before[line - 1].strip()
    return Suspect(file=lead.file, line=line, code=code, edit=edit, evidence=lead.evidence)


def _edited(source: str, tree: ast.Module, place: Place, lead: Lead) -> str:
    """The first way of writing the edit that means exactly what was tested."""
    nodes = parsed(place, lead.text or "")
    with replaced(place, nodes, lead.statements):
        tested = ast.unparse(tree)
    meanings = {_meaning(tested)}
    for written in _ways(source, place, nodes):
        if _meaning(written) in meanings:
            return written
    return tested


def _meaning(source: str) -> str | None:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list):
                block[:] = [each for each in block if not isinstance(each, ast.Pass)]
    return ast.dump(tree)


def _ways(source: str, place: Place, nodes: list[ast.AST]) -> Iterator[str]:
    lines = source.split("\n")
    node = place.node
    if isinstance(node, ast.stmt):
        yield from ("\n".join(each) for each in _rearranged(lines, place, nodes))
    if isinstance(nodes[0], ast.Pass):
        yield "\n".join([*lines[: node.lineno - 1], *lines[node.end_lineno :]])
    start = _offset(lines, node.lineno, node.col_offset)
    end = _offset(lines, node.end_lineno, node.end_col_offset)
    head, old, tail = source[:start], source[start:end], source[end:]
    new = ast.unparse(nodes[0])
    texts = [_least_change(old, ast.unparse(node), new), new, f"({new})"]
    if isinstance(nodes[0], ast.Tuple) and not old.startswith("("):
        texts.insert(0, new[1:-1])
    yield from (head + text + tail for text in texts)


def _rearranged(lines: list[str], place: Place, nodes: list[ast.AST]) -> Iterator[list[str]]:
    """The lines with a statement added, moved, or indented otherwise."""
    node, after = place.node, following(place)
    start, end = node.lineno - 1, node.end_lineno
    margin = lines[start][: node.col_offset]
    yield [*lines[:end], margin + ast.unparse(nodes[-1]), *lines[end:]]
    yield [*lines[:start], margin + ast.unparse(nodes[0]), *lines[start:]]
    if after:
        second, rest = lines[after.lineno - 1 : after.end_lineno], lines[after.end_lineno :]
        between = lines[end : after.lineno - 1]
        yield [*lines[:start], *second, *between, *lines[start:end], *rest]
    if hasattr(node, "body"):
        inner = node.body[-1]
        inner_margin = lines[inner.lineno - 1][: inner.col_offset]
        yield _shifted(lines, inner, inner_margin, margin)
        if after:
            yield _shifted(lines, after, margin, inner_margin)


def _shifted(lines: list[str], statement: ast.stmt, old: str, new: str) -> list[str]:
    start, end = statement.lineno - 1, statement.end_lineno
    moved = [new + text.removeprefix(old) for text in lines[start:end]]
    return [*lines[:start], *moved, *lines[end:]]


def _least_change(written: str, old: str, new: str) -> str:
    """`old` is `written` in Python's own layout. What it shares with `new` is left as written."""
    if old in new and len(old) < len(new):
        return new.replace(old, written, 1)
    own, olds, news = (_tokens(text) for text in (written, old, new))
    words, new_words = [token[0] for token in olds], [token[0] for token in news]
    start = _common(words, new_words)
    end = _common(words[start:][::-1], new_words[start:][::-1])
    if start + end == min(len(words), len(new_words)):  # nothing goes, or nothing comes
        start, end = (start - 1, end) if start else (start, max(end - 1, 0))
    changed, come = own[start : len(own) - end], news[start : len(news) - end]
    if len(own) != len(olds) or not (changed and come):
        return new
    middle = new[come[0].start() : come[-1].end()]
    return written[: changed[0].start()] + middle + written[changed[-1].end() :]


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token[0].startswith("#")]


def _offset(lines: list[str], line: int, column: int) -> int:
    """Python counts columns in bytes."""
    before = sum(len(text) + 1 for text in lines[: line - 1])
    return before + len(lines[line - 1].encode()[:column].decode())


def _common(one: Sequence[str], other: Sequence[str]) -> int:
    """How many entries both begin with."""
    length = 0
    while length < min(len(one), len(other)) and one[length] == other[length]:
        length += 1
    return length
