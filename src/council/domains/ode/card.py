"""What an integrator claims."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from council.contract.card import Card, NonNegative
from council.contract.floats import EPSILON, Floats

Order = Annotated[int, Field(ge=1, le=16)]


class OdeCard(Card):
    FAMILIES: ClassVar = (
        "rate",
        "drag",
        "late-clock",
        "clock-origin",
        "component-bias",
        "coarse-numbers",
        "dead-zone",
        "leaked-state",
        "wrong-jacobian",
    )
    REFERENCES: ClassVar = ("ode-dop853", "ode-lsoda")

    domain: Literal["ode"] = "ode"
    order: Order | None = None  # None for an adaptive solver of variable order
    numbers: Floats = "float64"
    adaptive: bool = False  # the times are outputs only
    dense_order: Order | None = None  # of the interpolant
    estimate_order: Order | None = None  # of the embedded method; by default one under `order`
    hidden_state: bool = False  # a multistep method
    stability: Literal["stiff", "A", "L"] | None = None
    symplectic: bool = False  # on a general f
    backward: bool = False  # the times may decrease
    tolerance: NonNegative = 0.0  # a relative error a step that the problem's rtol does not govern

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.order is None and not self.adaptive:
            raise ValueError("give the `order`; only an adaptive solver may leave it out")
        for key in ("dense_order", "estimate_order"):
            if getattr(self, key) and not self.adaptive:
                raise ValueError(f"`{key}` is for a solver with `adaptive: true`; remove it")
        if self.symplectic and (self.adaptive or self.hidden_state):
            raise ValueError("`symplectic` can be tested only for a one-step method at fixed steps")
        return self

    @property
    def epsilon(self) -> float:
        return EPSILON.of(self.numbers)

    @property
    def one_step_order(self) -> int | None:
        """Its order, if it is a one-step method and has only one."""
        return None if self.hidden_state else self.order


CARD = OdeCard
