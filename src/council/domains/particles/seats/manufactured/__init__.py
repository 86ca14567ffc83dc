"""Seat 1: choose a motion, derive the forcing that makes it exact, and refine the step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.check import Check, decisive
from council.contract.particles.card import ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Channels, Effort, Seat, Trial
from council.contract.transforms import carried
from council.domains.particles.seats.manufactured import closed_forms, plane
from council.domains.particles.seats.manufactured.backward_euler import as_backward_euler
from council.domains.particles.seats.manufactured.order import observed_order
from council.domains.particles.seats.manufactured.solution import (
    FIT_MARGIN,
    ExactSolution,
    driven,
    unforced,
)
from council.domains.particles.seats.manufactured.step_control import step_control
from council.seats.shared.bodies import calm, describe
from council.seats.shared.floor import Floor
from council.seats.shared.interpolant import between_steps, with_fitting_causes
from council.seats.shared.origins import by_convention
from council.seats.shared.refinement import Ladder, Refined, rounding_bounds, too_few_steps
from council.seats.shared.rigs import GRAVITY
from council.seats.shared.scales import SMOOTH, SceneScales

_LOST_ORDER = "a lost order (a reused stage, an input read at the wrong time) or a wrong term"
_WRONG_TERM = "a force term that is wrong, missing or undeclared in this scene"


def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
    scales = SceneScales(card.resolved, effort)
    return with_fitting_causes(scales, _all_trials(card, scales))


def _all_trials(card: ParticleCard, scales: SceneScales) -> Iterator[Trial]:
    # In singles, a high order meets rounding within two halvings of the usual coarsest step.
    steep = card.has_few_digits and card.order > 4
    ladder = Ladder.of(scales, rows=4, coarsest=1.2 if steep else 0.6)
    halved = ladder.halved_if_short()
    solutions = list(_solutions(scales, halved))
    for solution in solutions:
        yield from _trials(halved, solution)
    if not solutions:
        yield Trial.not_applicable("limit", "No declared force has a manufactured solution.")
    yield from _with_rigging(scales, ladder)
    if "plane" in card.features:
        yield from plane.on_the_plane(Floor(card, scales.effort))
    yield from as_backward_euler(card)
    if card.adaptive:
        yield between_steps(scales)
        yield from step_control(scales)


def _with_rigging(scales: SceneScales, ladder: Ladder) -> Iterator[Trial]:
    """Only the limit is asked of these: a scheme may well get a free fall exactly."""
    if scales.features & {"gravity", "pins"}:
        solution = closed_forms.falling(scales, ladder.times)
        id = "free-flight"
        cause = "gravity that is wrong, ignored or scaled by the mass, or a pin that does not hold"
        yield from _limit_alone(ladder, solution, id, describe(solution.scene), cause)
    if "links" in scales.features:
        cause = "a link that ignores the masses or the pins, or that pushes across its length"
        for name, solution in closed_forms.whirling(scales, ladder.times):
            linked = replace(ladder, scales=scales.for_scene(solution.scene))
            yield from _limit_alone(linked, solution, "linked-motion", name, cause)
            if scales.card.link_order > 1:
                yield from _orders_alone(linked, solution, name)


def _limit_alone(
    ladder: Ladder, solution: ExactSolution, id: str, name: str, cause: str
) -> Iterator[Trial]:
    for trial in _trials(ladder, solution):
        if trial.id == "limit":
            yield replace(trial, id=id, scene=name, cause=cause)


def _orders_alone(ladder: Ladder, solution: ExactSolution, name: str) -> Iterator[Trial]:
    for trial in _trials(ladder, solution):
        if trial.id != "limit":
            yield replace(trial, scene=name, cause="a lower order with links than `link_order`")


def _solutions(scales: SceneScales, ladder: Ladder) -> Iterator[ExactSolution]:
    """The simplest scenes come first, so that a finding names the fewest terms."""
    drivable = scales.features & {"force", "tethers"}
    if drivable:
        bodies = [calm(scales, 11, 1, {"tethers"})]
        if scales.full and "springs" in scales.features:
            bodies.append(calm(scales, 11, 2, {"tethers", "springs"}))
        if scales.full and scales.features >= {"cubic", "area"}:
            bodies.append(calm(scales, 11, 5, SMOOTH - {"area"}))
        for body in [*bodies, calm(scales, 11, 7, SMOOTH)]:
            # Near the origin a float's quanta are finest, which widens the window.
            yield driven(scales, carried(body, -body.position.mean(axis=0)), ladder.times)
    if "springs" in scales.features and not drivable:
        yield unforced(scales, ladder.times)
    if drivable and "gravity" in scales.features:
        body = calm(scales, 11, 2, {"tethers", "springs"})
        weight = GRAVITY * scales.speed * scales.frequency
        body = replace(body, gravity=scales.vectors(np.random.default_rng(11), 1, weight)[0])
        yield driven(scales, carried(body, -body.position.mean(axis=0)), ladder.times)
    if scales.features >= {"springs", "pins"}:
        yield closed_forms.hanging(scales, ladder.times)


def _trials(ladder: Ladder, solution: ExactSolution) -> Iterator[Trial]:
    card = ladder.scales.card
    runs = ladder.runs(solution.scene)
    exact = (solution.positions, solution.velocities)
    # An error in acceleration is integrated once into velocity and twice into position.
    misfit = FIT_MARGIN * solution.fit_error * np.array([ladder.duration**2 / 2, ladder.duration])

    def study(trajectories: Sequence[Trajectory], part: int) -> Refined:
        errors = np.array([trajectory[part] for trajectory in trajectories]) - exact[part]
        rounding = rounding_bounds(card, runs, trajectories)[part] + misfit[part]
        # A velocity that must stay constant is itself the effect under test.
        motion = float(np.ptp(exact[part], axis=0).max() or np.abs(exact[part]).max())
        return Refined(ladder, errors, rounding, ("m", "m/s")[part], motion)

    def limit(trajectories: Sequence[Trajectory]) -> Check:
        x, v = study(trajectories, 0), study(trajectories, 1)
        of_x = x.limit_is_zero("positions end up {} from the exact solution")
        of_v = v.limit_is_zero("velocities end up {} from the exact solution")
        check = decisive([of_x, of_v])
        if check.outcome == "pass":
            return check
        if check is of_x:
            return check.showing(x.figure("error in positions"))
        return check.showing(v.figure("error in velocities"))

    def tolerance(trajectories: Sequence[Trajectory]) -> Check:
        """Step control keeps the error small at any dt, so nothing is left to extrapolate."""
        x = study(trajectories, 0)
        what = "With its own step control, positions end up {} from the exact solution"
        if np.isnan(x.sizes[-1]):
            return too_few_steps()
        check = Check.against(x.sizes[-1], x.rounding[-1], "m", "derived", what, signal=x.signal)
        return x.with_cause(by_convention(check))

    def order(part: int, quantity: str, trajectories: Sequence[Trajectory]) -> Check:
        errors = study(trajectories, part)
        return errors.with_cause(observed_order(errors, quantity))

    name = describe(solution.scene)
    for part, quantity in enumerate(("positions", "velocities")):
        if card.adaptive:
            reason = "An adaptive solver chooses its own steps, so it shows no order."
            yield Trial.not_applicable(f"order-of-{quantity}", reason)
        else:
            judge = partial(order, part, quantity)
            yield Trial(f"order-of-{quantity}", name, runs, judge, _LOST_ORDER)
    yield Trial("limit", name, runs, limit, _WRONG_TERM)
    if card.adaptive:
        yield Trial("limit", name, runs, tolerance, "a looser tolerance than the card states")


SEAT = Seat(
    name="manufactured",
    question="Does it solve its own equations, at its declared order?",
    blind_spot="Equations that are wrong for the real thing, and contact, which is not smooth.",
    plan=plan,
    families=("parameter", "drag", "axis-bias", "wrong-frame"),
    features=("springs", "cubic", "tethers", "force", "area", "gravity", "pins", "links", "plane"),
    channels=Channels(
        lineage=("sympy",),
        tuning=("public fault reports", "textbook schemes", "tissue mutants"),
        substrate=("float64",),
        author=("council (model-written)",),
        fixtures=("crooked loops",),
    ),
)
