"""A compiled solver, kept in step with its sources whatever their dates say."""

from __future__ import annotations

import json
import os
from pathlib import Path

from council.contract.card import Card
from council.jobs.files import (
    RESULTS,
    STORE,
    digest_bytes,
    digest_file,
    located,
    locked,
    portable,
    write_atomically,
)
from council.jobs.inputs import variables
from council.jobs.inputs.imports import Imports
from council.jobs.inputs.sources import build_variables, products, solver_files
from council.jobs.store import fingerprint
from council.solvers.build import build

_BUILDS = STORE / ".builds"


def ensure_built(card: Card) -> None:
    """Build, unless this command made the present products from the present sources."""
    if not card.build:
        return
    name = digest_bytes(json.dumps([card.build, card.library, card.command]).encode())
    stamp = _BUILDS / f"{name}.json"
    with locked(_BUILDS):
        imports = Imports()
        files = solver_files(card, imports)
        settings = variables.named(build_variables(card, files, imports))
        sources = fingerprint({path: imports.raw(path) for path in files}, settings)
        last = json.loads(stamp.read_bytes()) if stamp.exists() else {"made": {}}
        if last != _state(sources, set(map(located, last["made"]))):
            stamp.unlink(missing_ok=True)
            before = _libraries()
            print(build(card), end="")
            made = {path for path, _ in _libraries() - before} | set(products(card))
            write_atomically(stamp, json.dumps(_state(sources, made)).encode())


def built() -> set[Path]:
    """What builds have made. Their sources stand for them in the keys."""
    stamps = (json.loads(stamp.read_bytes()) for stamp in _BUILDS.glob("*.json"))
    return {located(name) for stamp in stamps for name in stamp["made"]}


def _state(sources: str, made: set[Path]) -> dict[str, object]:
    return {"sources": sources, "made": {portable(p.resolve()): digest_file(p) for p in made}}


def _libraries() -> set[tuple[Path, int]]:
    """The project's shared libraries and their change times: a Python adapter may load any."""
    found = set()
    for folder, folders, names in os.walk(Path.cwd()):
        folders[:] = [name for name in folders if name[0] != "." and name != RESULTS.name]
        paths = (Path(folder, name) for name in names if name.endswith((".so", ".dylib")))
        found |= {(path, path.lstat().st_ctime_ns) for path in paths}
    return found
