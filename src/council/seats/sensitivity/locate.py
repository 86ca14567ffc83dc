"""Which term is wrong: fit the error to the reference model's sensitivity to each multiplier.

Truncation error resembles a wrong term, so the fit is to what is left as the step goes to zero.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from council.contract.arrays import Array
from council.contract.examine import Reference
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Contact, Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run
from council.contract.transforms import with_drag
from council.seats.runner import NoFigure, Runner
from council.seats.sensitivity.result import Location, Term
from council.seats.sensitivity.terms import DRAG, scaled, terms_of
from council.seats.shared.bodies import lively
from council.seats.shared.refinement import Ladder
from council.seats.shared.richardson import Limit, extrapolate
from council.seats.shared.scales import SceneScales

NUDGE = 1e-5  # convention: of a multiplier, for its sensitivity
REFERENCE_ERROR = 2.0**-40  # a double's last bit over a reference run, of the largest coordinate
# Convention: a named term removes this share of the squared error, and halves the next best's.
EXPLAINS = 0.8


@dataclass(frozen=True)
class Locator:
    """One scene with every declared term. A state is (2, times, nodes, 3): x and v / ω, in m."""

    card: ParticleCard
    reference: Reference

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder.of(SceneScales(self.card, "short"), rows=6, coarsest=0.15, finest=0.0025)

    @cached_property
    def scene(self) -> Scene:
        """Its spheres are so wide that no contact opens, since a kink would spoil the limit."""
        scales = self.ladder.scales
        body = lively(scales, 50, 4, scales.features, self.ladder.duration)
        contact = body.contact
        wide = Contact(
            contact.stiffness / 64,
            4 * contact.radius,
            6 * contact.indenter_radius,
            contact.indenter,
        )
        return replace(body, contact=wide)

    @cached_property
    def exact(self) -> Array:
        return self._referred(self.scene)

    @cached_property
    def sensitivities(self) -> dict[str, Array]:
        return {
            term: (self._referred(scaled(self.scene, term, NUDGE)) - self.exact) / NUDGE
            for term in terms_of(self.ladder.scales.features, self.card.has_dampers)
        }

    def errors(
        self, runner: Runner, change: Callable[[Scene], Scene] = lambda scene: scene
    ) -> Array:
        """At each step of the ladder; NaN where the run gave no figure."""
        errors = np.full((len(self.ladder.dts), *self.exact.shape), np.nan)
        for level, run in enumerate(self.ladder.runs(change(self.scene))):
            with suppress(NoFigure):
                errors[level] = self._state(runner(run)) - self.exact
        return errors

    @cached_property
    def operating_bound(self) -> float:
        """The number format's bound at the operating step."""
        dt = self.ladder.scales.dt
        return self._rounding(Run(self.scene, dt, round(self.ladder.duration / dt)))

    def limit(self, errors: Array) -> Limit:
        """Rounding that grows with refinement shows between levels, so a random walk's will do."""
        runs = self.ladder.runs(self.scene)
        rounding = np.array([self._rounding(run) / math.sqrt(run.steps) for run in runs])
        # From the first order whatever the card says, since the fault may have cost the order too.
        limits = [extrapolate(errors, rounding, order) for order in {1, self.card.order}]
        value, uncertainty = min(limits, key=lambda limit: limit.uncertainty)
        steady = self.operating_bound + REFERENCE_ERROR * float(np.abs(self.exact).max())
        return Limit(value, uncertainty + steady)

    def fit(self, limit: Limit) -> tuple[str | None, list[Term]]:
        """The term to name, if any, and every term's own fit, the best first."""
        if not np.abs(limit.value).max() > limit.uncertainty:
            return None, []
        terms = []
        for name, shape in self.sensitivities.items():
            overlap = np.vdot(shape, limit.value)
            excess = overlap / np.vdot(shape, shape)
            explained = excess * overlap / np.vdot(limit.value, limit.value)
            terms.append(Term(name=name, excess=excess, explained=min(explained, 1.0)))
        terms.sort(key=lambda term: -term.explained)
        best, *others = terms
        next_best = others[0].explained if others else 0.0
        clear = best.explained >= max(EXPLAINS, (1 + next_best) / 2)
        return best.name if clear else None, terms

    def location(self, errors: Array) -> Location:
        limit = self.limit(errors)
        if math.isinf(limit.uncertainty):
            return Location(message="Too few step sizes gave a usable run to locate any error.")
        term, terms = self.fit(limit)
        level = int(np.isfinite(errors).all(axis=(1, 2, 3, 4)).argmax())
        stepping = errors[level] - limit.value
        shown = np.abs(limit.value if terms else stepping)
        found = Location(
            message="",
            term=term,
            error=np.abs(limit.value).max(),
            floor=limit.uncertainty,
            step_error=np.abs(stepping).max(),
            dt=self.ladder.dts[level],
            terms=terms,
            by_node=shown.max(axis=(0, 1, 3)).tolist(),
            times=self.ladder.times.tolist(),
            by_time=shown.max(axis=(0, 2, 3)).tolist(),
        )
        return found.model_copy(update={"message": _sentence(found)})

    def _rounding(self, run: Run) -> float:
        omega = self.ladder.scales.frequency
        bound = rounding_bound(self.card, run, Trajectory(self.exact[0], omega * self.exact[1]))
        return max(bound.position, bound.velocity / omega)

    def _referred(self, scene: Scene) -> Array:
        model = with_drag(scene, self.card.drag)
        ladder = self.ladder
        run = Run(model, ladder.interval / 2, 2 * ladder.rows, 2, engine="scipy")
        return self._state(self.reference(run))

    def _state(self, motion: Trajectory) -> Array:
        return np.stack([motion.positions, motion.velocities / self.ladder.scales.frequency])


def _sentence(found: Location) -> str:
    if not found.terms and (found.floor or 0) > (found.step_error or 0):
        return f"No error stands above the floor of {found.floor:.2g} m that rounding sets."
    if not found.terms:
        return (
            f"The error comes from the step alone: {found.step_error:.2g} m at dt = "
            f"{found.dt:.3g} s, and nothing above {found.floor:.2g} m is left as the step vanishes."
        )
    best = found.terms[0]
    left = f"An error of {found.error:.2g} m is left as the step goes to zero"
    if not found.term:
        return f"{left}. No one term explains it; {best.name} is nearest ({best.explained:.0%})."
    if best.name == DRAG:
        what = f"every node feels a drag of {best.excess:.2g} /s"
    else:
        sign = "+" if best.excess > 0 else "−"
        what = f"the {best.name} acts as if multiplied by 1 {sign} {abs(best.excess):.2g}"
    return f"{left}: {what}, which accounts for {best.explained:.1%} of it."
