"""One call of an integrator, and what comes back."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.run import BaseRun, Solution, Span
from council.domains.ode.system import Solved, System


@dataclass(frozen=True, eq=False)
class OdeSolution(Solution):
    y: Array  # (times, components); row 0 is the start
    calls: int = 0  # of f
    jacobians: int = 0  # calls of the Jacobian
    dfdts: int = 0
    # Each call of f as a row: its time, then its state. Empty unless the run records them.
    log: Array = field(default_factory=lambda: np.empty((0, 1)))
    failure: str = ""  # why `y` is NaN, where the run may fail
    held_step: float | None = None  # where it was stopped in steps that all had this length

    @property
    def arrays(self) -> tuple[Array]:
        return (self.y,)

    @property
    def parts(self) -> int:
        return self.y.shape[1]

    @property
    def motion(self) -> float:
        """The farthest that any component moved."""
        return float(np.ptp(self.y, axis=0).max())

    def copy(self) -> OdeSolution:
        return replace(self, y=self.y.copy(), log=self.log.copy())

    def spliced(self, other: OdeSolution, part: int) -> OdeSolution:
        return replace(self, y=np.where(np.arange(self.parts) == part, other.y, self.y))


@dataclass(frozen=True, eq=False, kw_only=True)
class OdeRun(BaseRun):
    DOMAIN: ClassVar = "ode"

    system: System
    y0: Array
    times: Array
    rtol: float
    atol: float
    steps: int  # those that an adaptive solver is expected to take
    most_calls: int  # of f, after which the solver is stopped
    adaptive: bool = False
    record: bool = False  # keep a log of the calls of f
    may_fail: bool = False  # the judge sees NaN where the solver raises, blows up or is stopped
    engine: str | None = None
    alone: bool = False

    @property
    def posed(self) -> System:
        return self.system

    @property
    def settings(self) -> Hashable:
        numbers = self.y0.tobytes(), self.times.tobytes(), self.rtol, self.atol
        return *numbers, self.most_calls, self.record, self.may_fail

    @property
    def step(self) -> float:
        return float(self.times[1] - self.times[0])

    @property
    def where(self) -> str:
        if self.adaptive:
            return f"at a tolerance of {self.rtol:.2g}"
        return f"at h = {self.step:.3g}"

    @property
    def details(self) -> dict[str, float]:
        return {"rtol": self.rtol} if self.adaptive else {"h": self.step}

    def error_of(self, solution: OdeSolution) -> float:
        """The largest, where the system has a closed form and the run starts on it."""
        assert isinstance(self.system, Solved)
        return float(np.abs(solution.y - self.system.exact(self.times)).max())

    def to_json(self) -> dict[str, Any]:
        arrays = {"y0": self.y0.tolist(), "times": self.times.tolist()}
        kept = ("rtol", "atol", "steps", "most_calls", "adaptive")
        settings = {name: getattr(self, name) for name in kept}
        return {"system": self.system.to_json()} | arrays | settings

    def blank(self) -> OdeSolution:
        return OdeSolution(np.full((len(self.times), len(self.y0)), np.nan))

    def flaw(self, solution: OdeSolution) -> Check | None:
        return None if self.may_fail else super().flaw(solution)

    def reach(self, solution: OdeSolution) -> dict[str, Span]:
        spans: dict[str, Span] = {
            "components": (len(self.y0), len(self.y0)),
            "t": (self.times.min(), self.times.max()),
        }
        if self.adaptive:
            return spans | {"rtol": (self.rtol, self.rtol)}
        return spans | {"steps": (self.steps, self.steps)}
