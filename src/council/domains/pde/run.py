"""One call of a PDE code, and what comes back."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.run import BaseRun, Solution, Span
from council.domains.pde.problem import Problem

PARTS = 4  # the slabs along the first axis, in one of which a fault may lie alone


class Samples(NamedTuple):
    """One field, at the solver's own points."""

    points: Array  # (axes, N)
    values: Array  # (N,)
    weights: Array | None = None


@dataclass(frozen=True, eq=False)
class PdeSolution(Solution):
    fields: dict[str, Samples]
    failure: str = ""  # why the values are NaN, where the run may fail
    refused: bool = False  # that failure was a refusal
    traceback: str = ""

    @property
    def arrays(self) -> tuple[Array, ...]:
        return tuple(samples.values for samples in self.fields.values())

    @property
    def parts(self) -> int:
        return PARTS

    def changed(self, change: Callable[[str, Samples], Array]) -> PdeSolution:
        """With other values at the same points."""
        fields = {}
        for field, samples in self.fields.items():
            fields[field] = samples._replace(values=change(field, samples))
        return replace(self, fields=fields)

    def copy(self) -> PdeSolution:
        return self.changed(lambda _, samples: samples.values.copy())

    def spliced(self, other: PdeSolution, part: int) -> PdeSolution:
        def splice(field: str, samples: Samples) -> Array:
            rank = samples.points[0].argsort().argsort()
            inside = rank * PARTS // len(rank) == part
            return np.where(inside, other.fields[field].values, samples.values)

        return self.changed(splice)


@dataclass(frozen=True, eq=False)
class PdeRun(BaseRun):
    DOMAIN: ClassVar = "pde"

    problem: Problem
    cells: tuple[int, ...]
    dt: float
    steps: int
    may_fail: bool = False  # the judge sees NaN where the solver raises, refuses or blows up
    # For planted faults: factors on what the solver is told of a parameter, an axis, or "t".
    misread: tuple[tuple[str, float], ...] = ()
    engine: str | None = None
    alone: bool = False

    @property
    def posed(self) -> Problem:
        return self.problem

    @property
    def settings(self) -> Hashable:
        return self.cells, self.dt, self.steps, self.may_fail, self.misread

    @property
    def end(self) -> float:
        return self.dt * self.steps

    @property
    def widths(self) -> Array:
        return self.problem.lengths / self.cells

    @property
    def grid(self) -> str:
        return "×".join(map(str, self.cells))

    @property
    def where(self) -> str:
        if self.dt:
            return f"on {self.grid} cells at dt = {self.dt:.3g}"
        return f"on {self.grid} cells"

    @property
    def details(self) -> dict[str, float]:
        return {"cells": math.prod(self.cells), "dt": self.dt}

    def to_json(self) -> dict[str, Any]:
        settings = {"cells": list(self.cells), "dt": self.dt, "steps": self.steps}
        return {"problem": self.problem.to_json()} | settings

    def blank(self) -> PdeSolution:
        nothing = Samples(self.problem.lows[:, None], np.full(1, np.nan))
        return PdeSolution(dict.fromkeys(self.problem.texts, nothing))

    def flaw(self, solution: PdeSolution) -> Check | None:
        return None if self.may_fail else super().flaw(solution)

    def reach(self, solution: PdeSolution) -> dict[str, Span]:
        if not solution.finite:
            return {}
        spans: dict[str, Span] = {
            "cells": (min(self.cells), max(self.cells)),
            "steps": (self.steps, self.steps),
        }
        for name, value in self.problem.parameters.items():
            spans[f"parameter {name}"] = value, value
        return spans
