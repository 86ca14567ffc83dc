"""The cost of the card's own step, held to the limits that the card states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf

from council.contract.check import Check
from council.contract.particles.card import ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Trial
from council.seats.shared.own_step import OwnStep
from council.seats.shared.step_cost import GROWTH, Gauge, Kind, gauges, stability

_CAUSES: dict[Kind, str] = {
    "energy": "the scheme's own damping or growth at this step: shorten it, or take substeps",
    "period": "the scheme's own error at this step: shorten it, or take substeps",
    "stiffness": "too few iterations for this step and stiffness",
}
_NEEDS: dict[Kind, str] = {
    "energy": "It needs springs, tethers or links.",
    "period": "It needs springs or tethers.",
    "stiffness": "It needs springs or tethers, and a force or gravity and pins to load them.",
}


def within_step_limits(card: ParticleCard) -> Iterator[Trial]:
    own = OwnStep(card)
    for kind in _CAUSES:
        limit = getattr(card.step_limits, kind)
        if limit is None:
            continue
        trials = [_held(own, gauge, kind, limit) for gauge in gauges(own) if kind in gauge.kinds]
        yield from trials or [Trial.not_applicable(f"step-{kind}", _NEEDS[kind])]
    if card.step_limits.stable_step:
        yield _stable_at(own, card.step_limits.stable_step)


def _held(own: OwnStep, gauge: Gauge, kind: Kind, limit: float) -> Trial:
    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [cost] = (cost for cost in gauge.read(trajectories[0]) if cost.kind == kind)
        phrase = cost.phrase.replace("its period", "a swing's period")
        message = f"At its own step of {own.dt:.3g} s, {phrase}; the card allows {100 * limit:g}%."
        if cost.share is None:
            return Check(outcome="fail", limit_origin="user", message=message)
        outcome = "pass" if abs(cost.share) <= limit else "fail"
        if limit < cost.blur and not abs(cost.share) > limit + cost.blur:
            outcome = "inconclusive"
            message += " Rounding alone could explain that much."
        return Check(
            outcome=outcome,
            measured=100 * abs(cost.share),
            limit=100 * limit,
            unit="%",
            limit_origin="user",
            message=message,
        )

    return Trial(f"step-{kind}", gauge.name, [gauge.run], judge, _CAUSES[kind])


def _stable_at(own: OwnStep, dt: float) -> Trial:
    if not own.mounts:
        return Trial.not_applicable("step-stability", _NEEDS["period"])
    run, growth = stability(own, dt)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        what = f"At the card's `stable_step` of {dt:.3g} s, a swing grows to {{}} its size"
        measured = growth(trajectories[0])
        return Check.against(measured, GROWTH, "times", "convention", what, signal=inf)

    cause = "a step that is too long for the scheme at this stiffness"
    return Trial("step-stability", "one oscillator", [run], judge, cause)
