"""What one file of a program means, imports and says, read without running it."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import NamedTuple
from warnings import catch_warnings

from council.jobs.files import digest_bytes

C_FAMILY = {".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".hxx", ".inc"}

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_LONGEST_TEXT = 200
_SEARCHED_BYTES = 2**25
_NAME = re.compile(rb".*\w\.[A-Za-z]\w*|[A-Z][A-Z0-9_%]+")  # of a file, or of a variable


class Syntax(NamedTuple):
    digest: str  # blind to comments, docstrings, layout and the version of Python
    imports: list[tuple[int, str]]  # each with the number of its leading dots
    texts: list[str]  # an f-string has {} for each of its fields


def parse(content: bytes) -> Syntax:
    try:
        with catch_warnings(action="ignore"):
            tree = ast.parse(content)
        imports, texts = set(), set()
        for node in ast.walk(tree):
            if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
                del node.body[0]
            elif isinstance(node, ast.Import):
                imports |= {(0, alias.name) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                prefix = f"{node.module}." if node.module else ""
                imports |= {(node.level, prefix + alias.name) for alias in node.names}
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                texts.add(node.value)
            elif isinstance(node, ast.JoinedStr):
                texts.add("".join(p if isinstance(p, str) else "{}" for p in _pieces(node)))
        # A module may be loaded by its file's name.
        imports |= {(1, text[:-3]) for text in texts if re.fullmatch(r"\w+\.py", text)}
        short = sorted(text for text in texts if len(text) <= _LONGEST_TEXT and text.isprintable())
        return Syntax(digest_bytes(ascii(_plain(tree)).encode()), sorted(imports), short)
    except (SyntaxError, ValueError, RecursionError):  # the job that imports it will say why
        return Syntax(digest_bytes(content), [], [])


def words(path: Path) -> list[str]:
    """The names in a script, a compiled program, or the quoted text of a C file."""
    try:
        with path.open("rb") as file:
            content = file.read(_SEARCHED_BYTES)
    except OSError:  # the job that needs it will say why
        return []
    if path.suffix in C_FAMILY:
        content = b" ".join(re.findall(rb'"(?:\\.|[^"\\\n])*"', content))
    found = set(re.findall(rb"[\w./%%-]{3,%d}" % _LONGEST_TEXT, content))
    return sorted(word.decode() for word in found if _NAME.fullmatch(word))


def _plain(value: object) -> object:
    """As `ast.dump`, less the empty fields, which each version of Python adds to."""
    if isinstance(value, ast.JoinedStr):
        return "JoinedStr", _plain(_pieces(value))
    if isinstance(value, ast.AST):
        fields = ((name, v) for name, v in ast.iter_fields(value) if v is not None and v != [])
        return type(value).__name__, *((name, _plain(v)) for name, v in fields)
    return [_plain(item) for item in value] if isinstance(value, list) else value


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
