"""A compiled solver, kept in step with its sources whatever their dates say."""

from __future__ import annotations

import json

from council.contract.card import Card
from council.jobs.files import STORE, digest_bytes, digest_file, locked, write_atomically
from council.jobs.imports import Imports
from council.jobs.sources import products, solver_files
from council.jobs.store import fingerprint
from council.solvers.build import build

BUILDS = STORE / ".builds"


def ensure_built(card: Card) -> None:
    """Build, unless this command made the present products from the present sources."""
    if not card.build:
        return
    stamp = BUILDS / digest_bytes(json.dumps([card.build, card.library, card.command]).encode())
    with locked(BUILDS):
        imports = Imports()
        sources = fingerprint({path: imports.raw(path) for path in solver_files(card, imports)})

        def state() -> bytes:
            return json.dumps([sources, *map(digest_file, products(card))]).encode()

        if not stamp.exists() or stamp.read_bytes() != state():
            stamp.unlink(missing_ok=True)
            print(build(card), end="")
            write_atomically(stamp, state())
