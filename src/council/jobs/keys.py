"""Make jobs, each with the digests of all the files that can change its result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from council.contract.card import Card, Feature
from council.jobs import ledger
from council.jobs.compiled import built
from council.jobs.files import PACKAGE, STORE, portable
from council.jobs.imports import Imports
from council.jobs.mentions import mentioned, texts_in
from council.jobs.sources import solver_files, unused_files
from council.jobs.store import Job, fingerprint
from council.solvers.load import bundled_card

CARDS = PACKAGE / "solvers" / "cards"


@dataclass(frozen=True)
class Sources:
    """A solver's files, as one job depends on them."""

    used: frozenset[Path]
    options: frozenset[str]  # the texts that the card hands to the adapter
    waived: frozenset[Path]  # it may import these, but by the card to no effect


class Keys:
    def __init__(self, environment: Iterable[Path] = ()) -> None:
        self.imports = Imports()
        self._code: dict[str, frozenset[Path]] = {}
        self._solvers: dict[str, frozenset[Path]] = {}
        self._mentions: dict[tuple[frozenset[Path], frozenset[str]], set[Path]] = {}
        self._common = self.code("council.jobs.runner") | set(environment)

    def code(self, module: str) -> frozenset[Path]:
        if module not in self._code:
            self._code[module] = self.imports.closure(self.imports.module(module))
        return self._code[module]

    def sources(self, card: Card, features: Iterable[Feature] = get_args(Feature)) -> Sources:
        if (name := card.model_dump_json()) not in self._solvers:
            self._solvers[name] = solver_files(card, self.imports)
        waived = unused_files(card, features, self.imports)
        return Sources(self._solvers[name] - waived, frozenset(texts_in(card.options)), waived)

    def engines(self, *names: str) -> frozenset[Path]:
        """The cards and the code of bundled engines, which are loaded by name."""
        code = (self.sources(bundled_card(name)).used for name in names)
        return frozenset(CARDS / f"{name}.yaml" for name in names).union(*code)

    def version(self, owner: str, card: Card) -> str:
        """A short digest of the solver's own sources, without the libraries that they import."""
        sources = self.sources(card)
        own = (sources.used | self._mentioned(sources.used, sources.options)) - self._common
        files = [path for path in own if not path.parent.name.endswith("-info")]
        meanings = {path: self.imports.meaning(path) for path in files}
        return fingerprint(meanings | self._edited(STORE / owner))[:8]

    def job(
        self,
        owner: str,
        step: str,
        function: str,
        arguments: Mapping[str, Any],
        *,
        solver: Sources | None = None,
        files: Iterable[Path] = (),
        verbatim: Iterable[Path] = (),
        after: Iterable[Job] = (),
    ) -> Job:
        """`function` lies in this package. In `verbatim` files, even a comment counts."""
        function = f"council.jobs.{function}"
        code = self._common | self.code(function.partition(":")[0]) | set(files)
        code |= solver.used if solver else set()
        keyed = {path: self.imports.meaning(path) for path in code}
        keyed |= {path: self.imports.raw(path) for path in verbatim}
        waived = solver.waived if solver else frozenset()
        ledgers = [STORE / owner / step, *([STORE / owner] if solver else [])]
        seen = {path for folder in ledgers for path in ledger.entries(folder)}
        for folder in ledgers:
            keyed = self._edited(folder) | keyed
        watched = {path: self.imports.raw(path) for path in keyed.keys() | seen | waived}
        # These are not watched, since the code may name a file in order to write it.
        named = self._mentioned(code, solver.options if solver else frozenset()) - waived
        keyed = {path: self.imports.meaning(path) for path in named} | keyed
        return Job(owner, step, function, arguments, keyed, watched, tuple(after))

    def _mentioned(self, code: Iterable[Path], options: frozenset[str]) -> set[Path]:
        users = frozenset(p for p in code if p.suffix == ".py" and not portable(p).startswith("@"))
        if (users, options) not in self._mentions:
            texts = options.union(*map(self.imports.texts, users))
            homes = {Path.cwd(), *(path.parent for path in users)}
            self._mentions[users, options] = mentioned(texts, homes) - built()
        return self._mentions[users, options]

    def _edited(self, folder: Path) -> dict[Path, str]:
        first = ledger.entries(folder)
        return {path: now for path in first if (now := self.imports.meaning(path)) != first[path]}
