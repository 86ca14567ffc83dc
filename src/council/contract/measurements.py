"""One solver as a laboratory: what it measures on problems whose answers are known."""

from __future__ import annotations

from council.contract.check import Figure
from council.contract.record import Record

REPLICATES = 5  # perturbed copies of each scene


class Measurand(Record):
    name: str
    unit: str
    plotted: bool = False  # in Mandel's and Youden's plots, which have room for two


class Reading(Record):
    """One scene. Both are keyed by the quantity's name."""

    reference: dict[str, float]  # the mean over the replicates
    errors: dict[str, list[float]]  # each replicate, less its own reference value


class Measurements(Record):
    engine: str
    lineage: list[str]  # its scheme among them
    dt: float
    conditions: str  # that all engines share, as in "at dt = 0.1 s"
    quantities: list[Measurand]  # four of them
    scenes: dict[str, Reading]  # the first two make a Youden pair
    skipped: dict[str, str]  # why, by the kind of scene
    figures: list[Figure] = []  # each engine's curves join those of the others
