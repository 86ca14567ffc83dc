"""The cost of the card's own step, as figures for the first screen. They fail nothing."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np

from council.contract.check import Check
from council.contract.particles.card import MOST_SUBSTEPS, STABLE_STEP
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import takes_velocities_from_positions
from council.contract.seat import Run
from council.contract.solver import Solver
from council.errors import Runaway, SolverError, Unsupported
from council.seats.shared.own_step import OwnStep
from council.seats.shared.step_cost import GROWTH, gauges, stability

# Conventions for the search of the largest stable step.
LONGEST_PHASE = 16  # ω·dt: far past the limit of any explicit scheme
PAST_ITS_OWN = 4  # times the card's step, where that is longer still
BISECTIONS = 4  # which find it to 4%
MOST_HALVINGS = 8  # for a scheme that is unstable even at a step that should be safe

Stability = Literal["stable", "unstable", "refused", "stopped"]


def step_cost(solver: Solver) -> Check:
    own = OwnStep(solver.card)
    phrases = []
    from_positions = False
    details: dict[str, float | None] = {}
    with np.errstate(all="ignore"):
        for gauge in gauges(own):
            motion = _answer(solver, gauge.run)
            if not isinstance(motion, Trajectory):
                phrases.append(f"{gauge.name} gives no figure, as the run was {motion}")
                continue
            from_positions |= takes_velocities_from_positions(own.card, gauge.run, motion)
            for cost in gauge.read(motion):
                phrases.append(cost.phrase)
                if cost.share is not None and math.isfinite(cost.share):
                    details.setdefault(cost.kind, cost.share)
        if not phrases:
            message = "Without springs, tethers or links, a step has no cost to show."
            return Check(id="step-cost", outcome="not-applicable", message=message)
        message = f"At its own step of {own.dt:.3g} s, {'; '.join(phrases)}."
        if own.mounts and not own.card.adaptive:
            details["stable_step"], sentence = _largest_stable_step(solver, own)
            message += f" {sentence}"
        if from_positions:
            message += f" {_lost_increments(own)}"
    return Check(
        id="step-cost",
        outcome="not-applicable",
        reason="reported",
        message=message,
        details=details,
    )


def _lost_increments(own: OwnStep) -> str:
    """A step adds a·dt² to a position, and under half of the last bit it adds nothing."""
    far = own.card.envelope.position
    least = float(np.spacing(np.float32(far))) / 2 / own.dt**2
    return (
        f"Its velocities are differences of singles, so {far:.3g} m from the origin rounding "
        f"loses any acceleration under {least:.2g} m/s²."
    )


def _answer(solver: Solver, run: Run) -> Trajectory | Stability:
    try:
        motion = solver.solve(run)
    except Unsupported:
        return "refused"
    except Runaway:
        return "stopped"
    except SolverError:
        return "unstable"
    if not motion.finite or motion.clamp_hits:
        return "unstable"
    return motion


def _stability(solver: Solver, own: OwnStep, dt: float) -> Stability:
    run, growth = stability(own, dt)
    motion = _answer(solver, run)
    if not isinstance(motion, Trajectory):
        return motion
    return "stable" if growth(motion) <= GROWTH else "unstable"


def _largest_stable_step(solver: Solver, own: OwnStep) -> tuple[float | None, str]:
    """The step is doubled until a swing grows, and the last interval is then bisected."""
    card, envelope = own.card, own.card.envelope
    subject = f"One {own.mounts[0].removesuffix('s')}"
    if own.point.damping:
        subject += f" with a damper of {own.point.damping:.3g} N·s/m"
    longest = max(LONGEST_PHASE / own.point.frequency, PAST_ITS_OWN * own.dt)
    if card.substep:
        longest = min(longest, max(own.dt, MOST_SUBSTEPS * card.substep))
    longest = min(longest, envelope.max_dt or math.inf)
    shortest = envelope.min_dt or 0.0
    good = min(max(STABLE_STEP / own.point.rate, shortest), longest)
    for _ in range(MOST_HALVINGS):
        found = _stability(solver, own, good)
        if found in ("stable", "stopped") or good / 2 < shortest:
            break
        good /= 2
    if found != "stable":
        return None, "No stable step was found."
    bad = good
    while found == "stable" and bad < longest:
        good, bad = bad, min(2 * bad, longest)
        found = _stability(solver, own, bad)
    if found == "stable":
        return bad, f"{subject} is stable at every step tried, up to {bad:.2g} s."
    if found != "unstable":
        return good, f"{subject} is stable up to {good:.2g} s; a longer step was {found}."
    for _ in range(BISECTIONS):
        middle = math.sqrt(good * bad)
        found = _stability(solver, own, middle)
        if found == "stopped":
            break
        if found == "stable":
            good = middle
        else:
            bad = middle
    return good, f"{subject} is stable up to a step of {good:.2g} s; a mesh may need less."
