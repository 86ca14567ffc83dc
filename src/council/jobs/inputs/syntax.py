"""What a Python file means and imports, read without running it."""

from __future__ import annotations

import ast
from typing import NamedTuple
from warnings import catch_warnings

from council.jobs.files import digest_bytes
from council.modules import imported_names, statements

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class Syntax(NamedTuple):
    digest: str  # blind to comments, docstrings, layout and the version of Python
    imports: list[tuple[int, str]]  # each with the number of its leading dots


def parse(content: bytes) -> Syntax:
    try:
        with catch_warnings(action="ignore"):
            tree = ast.parse(content)
        reads_docstrings = b"__doc__" in content or b"getdoc" in content
        if not reads_docstrings:
            _remove_docstrings(tree)
        digest = digest_bytes(ascii(_plain(tree)).encode())
        return Syntax(digest, imported_names(tree))
    except (SyntaxError, ValueError, RecursionError):  # the job that imports it will say why
        return Syntax(digest_bytes(content), [])


def _remove_docstrings(tree: ast.AST) -> None:
    for node in statements(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]


def _plain(value: object) -> object:
    """As `ast.dump`, less the empty fields, which each version of Python adds to."""
    if isinstance(value, ast.JoinedStr):
        return "JoinedStr", _plain(_pieces(value))
    if isinstance(value, ast.AST):
        fields = []
        for name, content in ast.iter_fields(value):
            if content is not None and content != []:
                fields.append((name, _plain(content)))
        return type(value).__name__, *fields
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value


def _pieces(node: ast.JoinedStr) -> list[str | ast.expr]:
    """Its fields and the text between them, which versions of Python cut up differently."""
    pieces: list[str | ast.expr] = []
    for part in node.values:
        if not isinstance(part, ast.Constant):
            pieces.append(part)
        elif pieces and isinstance(pieces[-1], str):
            pieces[-1] += str(part.value)
        elif part.value:
            pieces.append(str(part.value))
    return pieces
