"""The text of a column's cells, in little more memory than it takes in the file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain


@dataclass
class PackedColumn:
    """A string for each cell would take ten times as much, so a run of cells shares one."""

    runs: list[str] = field(default_factory=list)

    def extend(self, cells: Sequence[str]) -> None:
        if cells:
            self.runs.append(json.dumps(cells, ensure_ascii=False, separators=(",", ":")))

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(json.loads, self.runs))

    def first(self) -> str:
        return next(iter(self))

    def last(self) -> str:
        return str(json.loads(self.runs[-1])[-1])

    def without_first(self) -> PackedColumn:
        rest = PackedColumn()
        rest.extend(json.loads(self.runs[0])[1:])
        rest.runs += self.runs[1:]
        return rest

    def without_last(self) -> PackedColumn:
        rest = PackedColumn(self.runs[:-1])
        rest.extend(json.loads(self.runs[-1])[:-1])
        return rest
