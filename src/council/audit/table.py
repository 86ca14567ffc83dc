"""The analysis of one of the user's own tables."""

from __future__ import annotations

from council.contract.record import Record
from council.stats.bland_altman import BlandAltman
from council.stats.convergence import Convergence
from council.stats.mandel import Material
from council.stats.panel import Panel
from council.stats.youden import Youden


class TableResult(Record):
    """Only the field that `kind` names is set."""

    kind: str
    unit: str = ""  # of the values
    step_unit: str = ""  # of h
    notes: list[str] = []  # how the file was read, and what was left out
    agreement: list[BlandAltman] | None = None
    mandel: list[Material] | None = None
    youden: Youden | None = None
    panel: Panel | None = None
    convergence: dict[str, Convergence] | None = None  # by series

    def misses_order(self) -> bool:
        studies = self.convergence or {}
        return any(study.meets_order is False for study in studies.values())
