"""Make jobs, each keyed by the code and the data that are known before it runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from council.contract.card import Card
from council.contract.domain import module_name
from council.jobs.inputs.imports import ImportFinder
from council.jobs.inputs.sources import own_files, solver_files, unused_files
from council.jobs.store import Job, Launch, Store
from council.transports.load import bundled_card, card_file


@dataclass(frozen=True)
class SolverFiles:
    """A solver's files, as one job depends on them."""

    used: frozenset[Path]
    waived: frozenset[Path]  # it may import these, but by the card to no effect


class Keys:
    """The files in `environment` enter every key."""

    def __init__(self, environment: Iterable[Path] = ()) -> None:
        self.store = Store()
        self.digests = self.store.answers.digests
        self.imports = ImportFinder(self.digests)
        self._sources: dict[tuple[str, frozenset[str]], SolverFiles] = {}
        self._code: dict[str, frozenset[Path]] = {}
        self._common = self.code("council.jobs.runner") | set(environment)

    def code(self, module: str) -> frozenset[Path]:
        if module not in self._code:
            self._code[module] = self.imports.closure(self.imports.module(module))
        return self._code[module]

    def parts(self, domain: str, *names: str) -> frozenset[Path]:
        """The code of a domain's card and of those of its modules. They are loaded by name."""
        modules = [module_name(domain, name) for name in ("card", *names)]
        return frozenset().union(*map(self.code, modules))

    def sources(self, card: Card, without: Iterable[str] = ()) -> SolverFiles:
        """For a job whose scenes lack the features in `without`."""
        lacking = frozenset(without)
        asked = card.model_dump_json(), lacking
        if asked not in self._sources:
            waived = unused_files(card, lacking, self.imports)
            used = solver_files(card, self.imports) - waived
            self._sources[asked] = SolverFiles(used, waived)
        return self._sources[asked]

    def engines(self, *names: str) -> frozenset[Path]:
        """The cards and the code of bundled engines, which are loaded by name."""
        code = (self.sources(bundled_card(name)).used for name in names)
        return frozenset(map(card_file, names)).union(*code)

    def version(self, card: Card) -> str:
        """A short digest of the solver's own sources, the same in any store and environment."""
        own = own_files(self.sources(card).used) - self._common
        return self.store.fingerprint({path: self.digests.meaning(path) for path in own})[:8]

    def job(
        self,
        owner: str,
        step: str,
        function: str,
        arguments: Mapping[str, Any],
        *,
        files: Iterable[Path] = (),
        verbatim: Iterable[Path] = (),
        after: Iterable[Job] = (),
        launch: Launch | None = None,
    ) -> Job:
        """`function` lies in `steps`. In `verbatim` files, even a comment counts."""
        function = f"council.jobs.steps.{function}"
        code = self._common | self.code(function.partition(":")[0]) | set(files)
        keyed = {path: self.digests.meaning(path) for path in code}
        keyed |= {path: self.digests.raw(path) for path in verbatim}
        return Job(self.store, owner, step, function, arguments, keyed, tuple(after), launch)
