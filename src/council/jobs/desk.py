"""What a running job has to hand: its folder, its solver, and a way to tell its progress."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from council.contract.card import Card
from council.contract.solver import Solver
from council.jobs.compiled import ensure_built
from council.jobs.files import FILES, PROGRESS
from council.solvers.build import source_files
from council.solvers.isolated import isolated


@dataclass
class Desk:
    folder: Path
    files_read: set[Path] = field(default_factory=set)  # by the solver
    variables_read: set[str] = field(default_factory=set)
    probes: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> Path:
        """The folder for what is published."""
        return self.folder / FILES

    def progress(self, share: float) -> None:
        (self.folder / PROGRESS).write_text(f"{min(share, 1):.3f}")

    @contextmanager
    def solver(self, card: Card) -> Iterator[Solver]:
        """The solver, built if need be, in a process of its own."""
        source_files(card)
        ensure_built(card)
        with isolated(card) as solver:
            yield solver
        self.files_read |= solver.files_read
        self.variables_read |= solver.variables_read
        self.probes = solver.probes | self.probes
