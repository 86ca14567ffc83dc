"""Make jobs, each with the digests of all the files and variables that can change its result."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from council.contract.card import Card, Feature
from council.jobs.compiled import built
from council.jobs.files import PACKAGE, STORE, portable, write_atomically
from council.jobs.inputs import ledger, variables
from council.jobs.inputs.imports import Imports
from council.jobs.inputs.mentions import mentioned
from council.jobs.inputs.sources import own_files, solver_files, solver_texts, unused_files
from council.jobs.store import Job, fingerprint
from council.solvers.load import bundled_card
from council.solvers.probes import ENVIRONMENT, answer

CARDS = PACKAGE / "solvers" / "cards"
_PLANNED = STORE / ".variables.json"

Named = tuple[set[Path], dict[str, str]]  # files, and the digests of variables


@dataclass(frozen=True)
class Sources:
    """A solver's files, as one job depends on them."""

    used: frozenset[Path]
    texts: frozenset[str]  # beside its Python's own, these may name files or variables
    waived: frozenset[Path]  # it may import these, but by the card to no effect


class Keys:
    """A cluster's node `follows` the plan: its keys take the variables of the run's own process."""

    def __init__(self, environment: Iterable[Path] = (), *, follows: bool = False) -> None:
        self.imports = Imports()
        self._settings = json.loads(_PLANNED.read_bytes()) if follows and _PLANNED.exists() else {}
        self._sources: dict[tuple[str, frozenset[Feature]], Sources] = {}
        self._code: dict[str, frozenset[Path]] = {}
        self._mentions: dict[tuple[frozenset[Path], frozenset[str]], Named] = {}
        self._answers = {ENVIRONMENT: self._settings.setdefault(ENVIRONMENT, variables.whole())}
        self._common = self.code("council.jobs.runner") | set(environment)

    def save(self) -> None:
        self.imports.save()
        write_atomically(_PLANNED, json.dumps(self._settings).encode())

    def code(self, module: str) -> frozenset[Path]:
        if module not in self._code:
            self._code[module] = self.imports.closure(self.imports.module(module))
        return self._code[module]

    def sources(self, card: Card, features: Iterable[Feature] = get_args(Feature)) -> Sources:
        if (asked := (card.model_dump_json(), frozenset(features))) not in self._sources:
            waived = unused_files(card, asked[1], self.imports)
            used = solver_files(card, self.imports) - waived
            self._sources[asked] = Sources(used, solver_texts(card, used, self.imports), waived)
        return self._sources[asked]

    def engines(self, *names: str) -> frozenset[Path]:
        """The cards and the code of bundled engines, which are loaded by name."""
        code = (self.sources(bundled_card(name)).used for name in names)
        return frozenset(CARDS / f"{name}.yaml" for name in names).union(*code)

    def version(self, card: Card) -> str:
        """A short digest of the solver's own sources, the same in any store and environment."""
        sources = self.sources(card)
        own = own_files(card, sources.used) | self._named(sources.used, sources.texts)[0]
        return fingerprint({path: self.imports.meaning(path) for path in own - self._common})[:8]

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
        """`function` lies in `steps`. In `verbatim` files, even a comment counts."""
        function = f"council.jobs.steps.{function}"
        code = self._common | self.code(function.partition(":")[0]) | set(files)
        code |= solver.used if solver else set()
        keyed = {path: self.imports.meaning(path) for path in code}
        keyed |= {path: self.imports.raw(path) for path in verbatim}
        waived = solver.waived if solver else frozenset()
        ledgers = [STORE / owner / step, *([STORE / owner] if solver else [])]
        seen = {path for folder in ledgers for path in ledger.files(folder)}
        for folder in ledgers:
            keyed = self._edited(folder) | keyed
        watched = {path: self.imports.raw(path) for path in keyed.keys() | seen | waived}
        # These are not watched, since the code may name a file in order to write it.
        named, settings = self._named(code, solver.texts if solver else frozenset())
        keyed = {path: self.imports.meaning(path) for path in named - waived} | keyed
        settings = settings | (ledger.changed_variables(STORE / owner) if solver else {})
        first = [entry for folder in ledgers for entry in ledger.probes(folder).items()]
        expected = {probe: self._answer(probe) for probe in [ENVIRONMENT, *dict(first)]}
        settings |= {probe: expected[probe] for probe, was in first if expected[probe] != was}
        settings = self._settings.setdefault(f"{owner}/{step}", settings)
        expected = self._settings.setdefault(f"{owner}/{step}/expected", expected)
        waits = tuple(after)
        return Job(owner, step, function, arguments, keyed, watched, waits, settings, expected)

    def _answer(self, probe: str) -> str:
        if probe not in self._answers:
            self._answers[probe] = answer(probe, Path.cwd())
        return self._answers[probe]

    def _named(self, code: Iterable[Path], more: frozenset[str]) -> Named:
        """What the texts of the user's Python name, and what `more` texts do."""
        users = frozenset(p for p in code if p.suffix == ".py" and not portable(p).startswith("@"))
        if (users, more) not in self._mentions:
            texts = more.union(*map(self.imports.texts, users))
            homes = {Path.cwd(), *(path.parent for path in users)}
            self._mentions[users, more] = mentioned(texts, homes) - built(), variables.named(texts)
        return self._mentions[users, more]

    def _edited(self, folder: Path) -> dict[Path, str]:
        first = ledger.files(folder)
        return {path: now for path in first if (now := self.imports.meaning(path)) != first[path]}
