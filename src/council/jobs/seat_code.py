"""What the referee must know of a seat's source: its digest, and whether it holds a solver."""

from __future__ import annotations

import ast
from pathlib import Path

from council.audit.referee.records import Code
from council.contract.card import Card
from council.jobs.files import PACKAGE, digest_bytes
from council.jobs.inputs.digests import Digests
from council.jobs.inputs.imports import ImportFinder
from council.jobs.inputs.sources import solver_files
from council.modules import bundled_folder


def seat_code(path: Path, card: Card, imports: ImportFinder | None = None) -> Code:
    """Comments, layout, places and installed libraries do not move the digest."""
    imports = imports or ImportFinder(Digests())
    closure = imports.closure([path.resolve()], [path.resolve().parent, Path.cwd()])
    own = {file for file in closure if file.suffix == ".py"}
    users = {file for file in own if PACKAGE not in file.parents}
    held = {file.name for file in users & solver_files(card, imports)}
    if any(bundled_folder(file) for file in own):
        held.add("council.solvers")
    if any(PACKAGE / "transports" in file.parents for file in own):
        held.add("council.transports")
    if any(_names(file, "load_solver") for file in users):
        held.add("load_solver")
    meanings = " ".join(sorted(imports.digests.meaning(file) for file in own))
    return Code(digest=digest_bytes(meanings.encode())[:16], solver_code=tuple(sorted(held)))


def _names(file: Path, name: str) -> bool:
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (OSError, SyntaxError, ValueError):  # the job that imports it will say why
        return False
    for node in nodes:
        if isinstance(node, ast.alias) and node.name == name:
            return True
        if isinstance(node, ast.Attribute) and node.attr == name:
            return True
    return False
