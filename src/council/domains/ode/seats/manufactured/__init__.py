"""Seat 1: problems whose solutions are known in closed form."""

from __future__ import annotations

from collections.abc import Iterator

from council.contract.seat import Effort, Seat, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import channels
from council.domains.ode.seats.manufactured import (
    absolute,
    conditions,
    control,
    dense,
    order,
    rejections,
    stiffness,
)


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    for part in (conditions, order, control, absolute, rejections, dense, stiffness):
        yield from part.plan(card, effort)


SEAT = Seat(
    name="manufactured",
    question="Does it reach known solutions, at its declared order or tolerance?",
    blind_spot="Large, singular or discontinuous problems.",
    plan=plan,
    families=("rate", "drag", "late-clock", "component-bias"),
    channels=channels("rooted trees"),
    domain="ode",
)
